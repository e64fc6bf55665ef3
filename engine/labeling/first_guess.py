"""A quick guess at what the run that follows a large edit will find. It is only ever drawn, never kept or scored."""

import numpy as np

from ..base.arrays import UNLABELED, Floats, Ints, present_codes
from ..base.problems import Cancel
from ..base.threads import even_pieces, in_parallel
from ..geometry.neighbors import nearest
from ..learners.network import Network
from .queues import SURE
from .status import RowStatus

# Time limits, which make it a quarter of a second on a million rows.
SAMPLE_ROWS, LABELS_PER_CLASS, STEPS, UNITS, PIECE_ROWS = 4_000, 500, 150, 32, 100_000
NEIGHBORS = 10


def first_guess(points: Floats, status: RowStatus, earlier: Ints, cancel: Cancel) -> Ints:
    """A class for every row, after edits to a run that gave the `earlier` ones.

    A small network learns the user's labels, and those of the run's sure predictions that no label nearby contradicts.
    """
    rng, labels = np.random.default_rng(0), status.label
    sample = rng.choice(len(points), min(SAMPLE_ROWS, len(points)), replace=False)
    contradicts = (status.own & (labels != earlier))[sample]
    doubted = contradicts[nearest(points[sample], points[sample], NEIGHBORS, cancel)[1]].any(axis=1)
    # "None of these" has no confidence, and stands.
    standing = sample[status.inferred[sample] & ~(status.confidence[sample] < SURE) & ~doubted]
    own = np.where(status.own, labels, UNLABELED)
    drawn = [rng.choice(np.flatnonzero(own == code), LABELS_PER_CLASS) for code in present_codes(own)]
    taught = np.concatenate([standing, *drawn])
    codes = present_codes(labels[taught])
    network = Network(points[taught], labels[taught, None] == codes, steps=STEPS, units=UNITS)

    def guess(piece: slice) -> Ints:
        cancel.check()
        return codes[network.predict_proba(points[piece]).argmax(axis=1)]

    return np.where(status.own, labels, np.concatenate(in_parallel(guess, even_pieces(len(points), PIECE_ROWS))))
