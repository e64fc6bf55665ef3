"""The files that a dataset's rows came from. Light to import."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Ints, present_codes
from ..data.dataset import Dataset

FILE, BATCH = "file", "batch"


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    rows: Ints


def parts_of(dataset: Dataset) -> list[Part]:
    """A part for each table, FCS file or scene. Where each row is a file, as a picture is, one for each batch."""
    from .tables.table import Table

    table, batches = dataset.table, dataset.grouping.batches
    codes: Ints | None
    if isinstance(table, Table):
        names, sizes = [one.name for one in table.inputs], [one.n_rows for one in table.inputs]
        codes = np.repeat(np.arange(len(sizes)), sizes) if sizes else None
    elif FILE in table.names and len((levels := table.levels(table.names.index(FILE)))[0]) < dataset.n_rows:
        names, files = levels
        # Two batches may each have a file of one name.
        paired = files if batches is None else batches * len(names) + files
        codes = np.searchsorted(pairs := present_codes(paired), paired)
        names = [names[pair % len(names)] for pair in pairs.tolist()]
    elif batches is not None and BATCH in table.names:
        codes, firsts = batches, np.unique(batches, return_index=True)[1].tolist()
        names = [table.cell(row, table.names.index(BATCH)) for row in firsts]
    else:
        codes = batches
        names = [] if batches is None else [dataset.name, *(f"batch {n + 2}" for n in range(batches.max()))]
    if codes is None:
        return [Part(dataset.name, np.arange(dataset.n_rows))]
    order = np.argsort(codes, kind="stable")
    return list(map(Part, names, np.split(order, np.cumsum(np.bincount(codes))[:-1])))
