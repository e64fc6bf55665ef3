"""ENVI: a header of text beside a file of raw values."""

import math
import warnings
from collections.abc import Mapping
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from spectral.io import envi

from ....base.problems import Notice, Refusal
from ..georeference import Georeference, from_map_info
from .files import envi_data_file
from .raster import Raster, check_size

LONGEST_HEADER = 5_000_000
# The order of the axes in the file: (l)ines, (s)amples and (b)ands.
AXES = {"bsq": "bls", "bil": "lbs", "bip": "lsb"}
UNITS = {"nanometers": "nm", "micrometers": "µm", "microns": "µm", "um": "µm", "wavenumber": "1/cm", "unknown": ""}


def read(path: Path) -> Raster:
    header = _header(path)
    layout, order = envi.gen_params(header), AXES.get(header["interleave"].lower())
    if order is None:
        raise Refusal(f"Its interleave is “{header['interleave']}”, and must be bsq, bil or bip.")
    sizes = {"l": layout.nrows, "s": layout.ncols, "b": layout.nbands}
    check_size(*sizes.values())
    data, count = envi_data_file(path), math.prod(sizes.values())
    if data is None:
        raise Refusal(f"Its values are missing. Put {path.stem}.raw, .img or .dat in the same folder.")
    needed, found = layout.offset + count * np.dtype(layout.dtype).itemsize, data.stat().st_size
    if found < needed:
        raise Refusal(
            f"{data.name} is cut short: it has {found:,} bytes of the {needed:,} that it should. Copy it again."
        )
    values = np.fromfile(data, layout.dtype, count, offset=layout.offset).reshape([sizes[axis] for axis in order])

    def per_band(key: str) -> list[str]:
        listed = [item for item in header.get(key, ()) if item]
        return listed if len(listed) == layout.nbands else []

    unit = unescape(header.get("wavelength units", ""))
    shown = [int(float(band)) - 1 for band in header.get("default bands", ())]
    georeference, notices = _georeference(header)
    return Raster(
        values.transpose([order.index(axis) for axis in "lsb"]),
        band_names=tuple(map(unescape, per_band("band names"))),
        wavelengths=tuple(map(float, per_band("wavelength"))),
        unit=UNITS.get(unit.lower(), unit),
        shown=tuple(shown) if len(shown) == 3 and 0 <= min(shown) <= max(shown) < layout.nbands else (),
        bad_bands=tuple(band for band, good in enumerate(per_band("bbl")) if not float(good)),
        no_data=float(header["data ignore value"]) if "data ignore value" in header else None,
        georeference=georeference,
        class_names=tuple(map(unescape, header.get("class names", ()))),
        notices=notices,
    )


def _header(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        text = file.read(LONGEST_HEADER).decode("utf-8-sig", "replace")
    if not text.lstrip().startswith("ENVI"):
        raise Refusal("It is not an ENVI header, which starts with the word ENVI. Save the scene as ENVI or TIFF.")
    # The reader takes only a path, in the system's encoding, so it gets ASCII. Instruments write µm in their own.
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        copy = Path(folder, "scene.hdr")
        copy.write_bytes(text.lstrip().replace("\ufffdm", "µm").encode("ascii", "xmlcharrefreplace"))
        header = {"byte order": "0", **envi.read_envi_header(str(copy))}
    if "spectral library" in header.get("file type", "").lower():
        raise Refusal("It is an ENVI spectral library, not a scene. Export its spectra as a table.")
    if missing := [key for key in ("lines", "samples", "bands", "data type", "interleave") if key not in header]:
        raise Refusal(f"Its header does not give the {' or the '.join(missing)}. Save the scene again.")
    envi.check_compatibility(header)
    return header


def _georeference(header: Mapping[str, Any]) -> tuple[Georeference | None, tuple[Notice, ...]]:
    if "map info" not in header:
        return None, ()
    georeference = from_map_info(header["map info"])
    if georeference and georeference.keys:
        return georeference, ()
    text = "An exported map will not carry this scene's map projection. To keep it, convert the scene to GeoTIFF."
    return georeference, (Notice("projection", text),)
