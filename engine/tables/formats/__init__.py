"""The readers. A format is told by its content, since files are often misnamed."""

from . import delimited
from .grid import Grid, Source


def read_grid(source: Source) -> Grid:
    return delimited.read(source)
