"""From files to rasters: the reader for each file, and the bands of one scene put together."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ....base.problems import Refusal
from ....base.progress import Meter
from ....import_options import ImportOptions
from ...tables.formats.grid import refusing_damage
from .files import HEADER, MATLAB, TIFFS, band_name, band_sets, scene_name
from .raster import RGB, Raster, check_size

# A map this small is a tile of a picture collection, such as a land-use benchmark's.
LARGEST_TILE = 256 * 256
# More than a microscope has channels.
CUBE_BANDS = 16
MOST_FILES = 30


def are_scenes(files: Sequence[Path], alone: bool) -> bool:
    """A picture `alone` is a scene. Several are each a row, unless they are bands, or a few maps or cubes."""
    suffix = files[0].suffix.lower()
    if suffix == HEADER or (alone and suffix != MATLAB):
        return True
    try:
        with _reading(files[0]):
            if suffix == MATLAB:
                from .matlab import holds_cube

                return any(map(holds_cube, files))
            from . import picture, tiff

            first = (tiff if suffix in TIFFS else picture).outline(files[0])
            if first.bands == 1 and band_sets(files) == [list(files)]:
                return True
            is_map, is_cube = first.on_a_map and first.pixels > LARGEST_TILE, first.bands >= CUBE_BANDS
            return len(files) <= MOST_FILES and (is_map or is_cube)
    except Refusal:
        # Whichever source takes the files will name the damaged one.
        return band_sets(files) == [list(files)]


def read_scenes(
    files: Sequence[Path], options: ImportOptions, meter: Meter, stack: bool = True
) -> Iterator[tuple[str, Raster]]:
    """Each scene's name and pixels. To `stack` files of one band makes them a scene, or one per name they share."""
    meter.at(0)
    first = read_file(files[0], options)
    if len(files) == 1 or first.values.shape[2] > 1 or not stack:
        yield files[0].name, first
        del first
        yield from ((file.name, read_file(file, options)) for file in meter.over(files[1:]))
        return
    sets = band_sets(files)
    if sum(map(len, sets)) < len(files):
        yield files[0].resolve().parent.name, _stacked(files, options, meter)
        return
    for place, bands in enumerate(sets):
        yield scene_name(bands[0]), _stacked(bands, options, meter.part(place / len(sets), (place + 1) / len(sets)))


def read_file(path: Path, options: ImportOptions, colors: bool = True) -> Raster:
    """Without `colors`, a file with a palette gives its numbers."""
    suffix = path.suffix.lower()
    with _reading(path):
        if suffix == HEADER:
            from . import envi

            return envi.read(path)
        if suffix == MATLAB:
            from . import matlab

            return matlab.read(path, options.sheet, options.transposed)
        if suffix in TIFFS:
            from . import tiff

            return tiff.read(path, options.transposed, colors)
        from . import picture

        return picture.read(path, colors)


def read_matlab_classes(path: Path, height: int, width: int) -> Raster:
    from .matlab import read_classes

    with _reading(path):
        return Raster(read_classes(path, height, width)[..., None])


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong names the file."""
    try:
        path.open("rb").close()
    except FileNotFoundError as error:
        raise Refusal(f"There is no file {path}. Check its name and folder.") from error
    except OSError as error:
        raise Refusal(f"Could not open {path.name}: {error.strerror}.") from error
    kinds = {HEADER: "header of an ENVI scene", MATLAB: "MATLAB file"} | dict.fromkeys(TIFFS, "TIFF file")
    try:
        with refusing_damage(kinds.get(path.suffix.lower(), "picture")):
            yield
    except Refusal as refusal:
        raise Refusal(f"{path.name}: {refusal}") from refusal


def _stacked(files: Sequence[Path], options: ImportOptions, meter: Meter) -> Raster:
    first = read_file(files[0], options)
    height, width, _ = first.values.shape
    try:
        check_size(height, width, len(files))
    except Refusal as refusal:
        raise Refusal(f"The scene of {files[0].name}: {refusal}") from refusal
    values = np.empty((height, width, len(files)), dtype=np.float32)
    for place, file in enumerate(meter.over(files)):
        band = read_file(file, options) if place else first
        if band.values.shape != first.values.shape:
            found, wanted = (" × ".join(map(str, one.values.shape)) for one in (band, first))
            raise Refusal(
                f"{file.name} is {found} and {files[0].name} is {wanted}, so they cannot be bands of one scene. "
                "Choose only bands of one size, or resample them to one grid."
            )
        if _place(band) != _place(first):
            raise Refusal(
                f"{file.name} and {files[0].name} lie in different places, so they cannot be bands of one scene. "
                "Open one of them, and label the other as a new batch."
            )
        values[..., place] = band.values[..., 0]
        values[band.missing[..., 0], place] = np.nan
    names = tuple(map(band_name, files))
    in_nm = all(name.lower().endswith("nm") for name in names)
    wavelengths = tuple(float(name[:-2].strip(" _")) for name in names) if in_nm else ()
    lower = [name.lower() for name in names]
    shown = tuple(map(lower.index, RGB)) if set(RGB) <= set(lower) else ()
    return Raster(values, () if in_nm else names, wavelengths, "nm" * in_nm, shown, georeference=first.georeference)


def _place(raster: Raster) -> tuple[float, ...]:
    found = raster.georeference
    return (*found.tie_points, *found.transformation) if found else ()
