"""FCS and .h5ad files, written by hand as their standards describe them."""

import h5py
import numpy as np
from scipy import sparse

from fewlabel.engine.sources.cytometry.sample import CHANNELS, POPULATIONS, SPILLOVER_TEXT, made_up_events

NAMES = np.array(list(POPULATIONS))
DETECTORS, MARKERS = [one.detector for one in CHANNELS], [one.marker for one in CHANNELS]


def fcs_bytes(values, detectors, markers=(), dtype="<f4", version="3.1", keywords=None):
    stored = np.asarray(values).astype(dtype)
    start, end = 4096, 4096 + stored.nbytes - 1
    text = {
        "$MODE": "L",
        "$DATATYPE": {"f4": "F", "f8": "D"}.get(dtype[1:], "I"),
        "$BYTEORD": "1,2,3,4" if dtype[0] == "<" else "4,3,2,1",
        "$PAR": len(detectors),
        "$TOT": len(stored),
        "$NEXTDATA": 0,
    }
    if version != "2.0":
        text |= {"$BEGINDATA": start, "$ENDDATA": end}
    for n, detector in enumerate(detectors, 1):
        text |= {f"$P{n}N": detector, f"$P{n}B": 8 * stored.itemsize, f"$P{n}E": "0,0"}
        text[f"$P{n}R"] = 1024 if stored.itemsize == 2 else 262144
    text |= {f"$P{n}S": marker for n, marker in enumerate(markers, 1) if marker} | (keywords or {})
    body = ("|" + "".join(f"{key}|{value}|" for key, value in text.items())).encode()
    header = f"FCS{version}    " + "".join(f"{offset:8}" for offset in (58, 57 + len(body), start, end, 0, 0))
    return (header.encode() + body).ljust(start) + stored.tobytes()


def write_tube(path, count=600, seed=0, change=None, markers=MARKERS, **keywords):
    """Return the values and each event's true class."""
    values, truth = made_up_events(count, np.random.default_rng(seed))
    values = change(values) if change else values
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(fcs_bytes(values, DETECTORS, markers, keywords={"SPILL": SPILLOVER_TEXT} | keywords))
    return values, NAMES[truth]


def few_labels(truth, each=4):
    kept = np.concatenate([np.flatnonzero(truth == name)[:each] for name in np.unique(truth)])
    return np.where(np.isin(np.arange(len(truth)), kept), truth, "?")


def made_up_counts(cells=240, genes=300, seed=0):
    """Three types, each with its own 15 raised genes, in cells that were sequenced to very different depths."""
    rng = np.random.default_rng(seed)
    truth = np.arange(cells) % 3
    rates = np.random.default_rng(0).lognormal(-0.5, 0.7, genes) * np.where(
        np.arange(genes) // 15 == truth[:, None], 6, 1
    )
    return rng.poisson(rates * rng.lognormal(0, 0.8, (cells, 1))).astype(np.float32), np.array(["B", "NK", "T"])[truth]


def write_h5ad(path, X, layout="csr", obs=None, genes=None, raw=None):
    """A column of `obs` that holds text is written as categories, with "?" for none."""
    genes = genes or [f"G{number}" for number in range(X.shape[1])]
    with h5py.File(path, "w") as file:
        _frame(file, "obs", [f"{path.stem}-{number}" for number in range(len(X))], obs or {})
        for prefix, values in (("", X), ("raw/", raw)):
            if values is not None:
                _matrix(file, f"{prefix}X", values, layout)
                _frame(file, f"{prefix}var", genes, {})
    return path


def _matrix(file, name, X, layout):
    if layout == "dense":
        file[name] = X
        return
    stored, group = getattr(sparse, f"{layout}_array")(X), file.create_group(name)
    group.attrs.update({"encoding-type": f"{layout}_matrix", "shape": X.shape})
    for part in ("data", "indices", "indptr"):
        group[part] = getattr(stored, part)


def _frame(file, name, index, columns):
    group = file.create_group(name)
    group.attrs.update({"_index": "_index", "column-order": np.array(list(columns), dtype=h5py.string_dtype())})
    group["_index"] = index
    for title, values in columns.items():
        if np.asarray(values).dtype.kind == "U":
            categories = sorted(set(map(str, values)) - {"?"})
            group[f"{title}/categories"] = categories
            group[f"{title}/codes"] = np.array([categories.index(one) if one != "?" else -1 for one in values], "i1")
        else:
            group[title] = values
