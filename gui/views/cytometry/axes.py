"""What can stand on an axis, and where each event lies on it."""

from dataclasses import dataclass, replace

import numpy as np

from ....engine.base.arrays import Floats, Ints
from ....engine.data.blocks import Genes
from ....engine.data.dataset import Dataset
from ....engine.labeling.explain import thinned
from ....engine.labeling.gates import GateAxis
from ....engine.prepare.columns import sample
from ....engine.prepare.prepared import Prepared
from ....engine.prepare.steps.cytometry.channels import is_linear
from ....engine.prepare.steps.cytometry.genes import OTHER_GENES, cell_factors, log_normalized
from ....engine.sources.cytometry.gating import channel_places
from ....engine.sources.tables.array_table import ArrayTable, TextColumn
from ....engine.sources.tables.infer.reasons import Reason

# As in cytometry software, the few events beyond an axis are drawn, and gated, on its end.
OFF_SCALE = 0.0005
SAMPLED_EVENTS = 50_000
# A power of ten is named if it lies this share of the view from zero, and has room.
CLEAR_OF_ZERO = 0.09
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Ticks = list[list[tuple[float, str]]]


@dataclass(frozen=True, eq=False)
class ChannelAxis:
    """`places` has one for each event, or NaN, on its `scale`."""

    title: str
    places: Floats
    scale: GateAxis

    def ticks(self, low: float, high: float) -> Ticks | None:
        """In the instrument's units. None leaves them to the plot."""
        if (cofactor := self.scale.cofactor) is None:
            return None
        named, plain = [(0.0, "0")], []
        first = int(np.ceil(np.log10(cofactor) - 0.5))
        for power in range(first, first + 8):
            for sign, factor in ((sign, factor) for sign in (1, -1) for factor in range(1, 10)):
                place = float(np.arcsinh(sign * factor * 10.0**power / cofactor))
                if factor == 1 and abs(place) > CLEAR_OF_ZERO * (high - low):
                    number = f"{10.0**power:g}" if abs(power) < 2 else f"10{str(power).translate(_RAISED)}"
                    named.append((place, "−" * (sign < 0) + number))
                else:
                    plain.append((place, ""))
        return [named, plain]


def axis_names(dataset: Dataset, prepared: Prepared) -> list[str]:
    """What a run learns from, then the other numbers, such as Time, then the genes."""
    table, learned = dataset.table, [name for name in dataset.feature_names if name != OTHER_GENES]
    if isinstance(table, ArrayTable):
        others = [name for name, one in zip(table.names, table.columns, strict=True) if not isinstance(one, TextColumn)]
    else:
        others = [column.name for column in dataset.columns if column.reason == Reason.BOOKKEEPING]
    features = set(dataset.feature_names)
    others = [name for name in others if name not in features]
    if not dataset.block(Genes):
        return learned + others
    derived = [name for name in prepared.values.feature_names if name not in features]
    others.sort(key=lambda name: not name.startswith(("umap ", "tsne ")))
    return [*others, *derived, *sorted(learned, key=str.casefold)]


def first_axes(dataset: Dataset, prepared: Prepared) -> list[str]:
    """A file's own map, or the two markers that are spread widest."""
    names, values = axis_names(dataset, prepared), prepared.values
    if names[0].startswith(("umap ", "tsne ")):
        return names[:2]
    X = sample(values.X, 1_000)
    spreads = np.where(list(map(is_linear, values.feature_names)), 0, np.nan_to_num(X).std(axis=0))
    widest = [values.feature_names[index] for index in np.sort(np.argsort(-spreads, kind="stable")[:2])]
    return [*widest, *widest][:2]


def telling_axes(prepared: Prepared, rows: Ints, peers: Ints) -> list[str]:
    """The marker that sets `rows` farthest from their `peers`, and the one that sets those farthest from all events."""
    X = prepared.values.X
    own, usual, everyone = (np.nan_to_num(X[thinned(some)]) for some in (rows, peers, np.arange(len(X))))
    center, spread = np.median(usual, axis=0), np.maximum(usual.std(axis=0), 1e-9)
    across = int(np.argmax(np.abs(np.median(own, axis=0) - center) / spread))
    apart = np.abs(everyone.mean(axis=0) - center) / spread
    apart[across] = -1
    return [prepared.values.feature_names[index] for index in (across, int(apart.argmax()))]


def scale_of(name: str, dataset: Dataset, prepared: Prepared) -> GateAxis:
    """Without its ends."""
    arcsinh, features = prepared.recipe.options_of("arcsinh"), dataset.feature_names
    if name in features:
        is_scaled = arcsinh and features.index(name) in arcsinh["columns"]
    else:
        is_scaled = name in dataset.table.names and _is_marker(name, dataset)
    cofactor = arcsinh["cofactor"] if arcsinh and is_scaled else None
    return GateAxis(name, 0, 0, cofactor, "compensation" in prepared.pipeline.steps)


def axis_of(scale: GateAxis, places: Floats, dataset: Dataset, prepared: Prepared) -> ChannelAxis:
    name, features = scale.name, dataset.feature_names
    known = sample(places[:, None], SAMPLED_EVENTS)
    known = known[~np.isnan(known)]
    low, high = np.quantile(known, [OFF_SCALE, 1 - OFF_SCALE], method="nearest") if len(known) else (0, 0)
    low, high = (low, high) if low < high else (known.min(initial=low) - 0.5, known.max(initial=high) + 0.5)
    title = f"{name}, log-normalized" if name in features and "counts" in prepared.pipeline.steps else name
    scale = replace(scale, low=float(low), high=float(high))
    return ChannelAxis(title, np.clip(places, low, high).astype(np.float32), scale)


def places_on(name: str, cofactor: float | None, corrected: bool, dataset: Dataset, prepared: Prepared) -> Floats:
    """Only what the data lacks, such as a principal component, is taken from its preparation."""
    derived = prepared.values
    if name in derived.feature_names and name not in (*dataset.feature_names, *dataset.table.names):
        return derived.X[:, derived.feature_names.index(name)]
    places = channel_places(dataset, name, cofactor, corrected)
    if name in dataset.feature_names and "counts" in prepared.pipeline.steps:
        return log_normalized(places, cell_factors(dataset.X))
    return places


def _is_marker(name: str, dataset: Dataset) -> bool:
    column = dataset.table.names.index(name)
    reason = dataset.columns[column].reason
    return (
        column in dataset.record.channels
        and not is_linear(name)
        and reason not in (Reason.BOOKKEEPING, Reason.OTHER_LABELS)
    )
