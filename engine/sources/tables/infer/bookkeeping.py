"""Columns that image analysis programs write beside their measurements: counters, places, parents and file names."""

import re
from collections.abc import Sequence

_CELLPROFILER = (
    r"(.*[_ ])?(ImageNumber|ObjectNumber|TableNumber|Metadata_.+|Location_.+|Parent_.+|Number_Object_Number|"
    r"(File|Path)Name_.+|(URL|MD5Digest|ExecutionTime|ModuleError|ImageSet)_.+|Group_(Index|Number|Length)|"
    r"AreaShape_(Center|BoundingBoxM(in|ax)imum)_[XYZ]|Neighbors_.+ObjectNumber.*|TrackObjects_(Label|Parent).*)"
)
_TRACKMATE = r"POSITION_[XYZT]|FRAME|TRACK_[XYZ]_LOCATION|TRACK_(INDEX|START|STOP)|MANUAL_\w+_COLOR|VISIBILITY"
_QUPATH = r"Centroid [XYZ] (µm|μm|um|px)|Parent|Object type"
_SCIKIT_IMAGE = r"(weighted_)?centroid(_weighted)?-\d|bbox-\d"
_ANYWHERE = re.compile(f"{_CELLPROFILER}|{_TRACKMATE}|{_QUPATH}|{_SCIKIT_IMAGE}")
# These may be measurements in another table, so they count only among ImageJ's other names.
_IMAGEJ_PLACES = {"X", "Y", "XM", "YM", "BX", "BY", "FeretX", "FeretY", "XStart", "YStart", "Slice", "Frame", "Ch"}
_IMAGEJ_NAMES = {"Area", "Mean", "StdDev", "Perim.", "Circ.", "IntDen", "RawIntDen", "Feret", "%Area", "Solidity"}


def bookkeeping_columns(names: Sequence[str]) -> set[int]:
    places = _IMAGEJ_PLACES if len(_IMAGEJ_NAMES.intersection(names)) > 1 else set()
    return {index for index, name in enumerate(names) if name in places or _ANYWHERE.fullmatch(name)}
