"""Where each row stands now: a run, overlaid with the edits made since. Table, map and export all read this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..base.arrays import UNLABELED, Floats, Ints, Mask
from ..base.colors import Rgb
from ..checking.check import Check
from ..model.training import LabelOrigin
from ..runs.result import Round, RunResult
from ..validation.specimens import with_replicates
from .checks import check_of
from .colors import class_colors
from .edits import Labeling


class _Worded(IntEnum):
    @property
    def word(self) -> str:
        return self.name.lower() if self.value else ""


class LabelSource(_Worded):
    NONE = 0
    GIVEN = 1
    EDITED = 2
    AUGMENTED = 3
    PREDICTED = 4
    ACCEPTED = 5


class Flag(_Worded):
    NONE = 0
    SUSPECT = 1
    RELABELED = 2
    REJECTED = 3
    UNFAMILIAR = 4
    # A replicate that, taken alone, would get another class than its specimen.
    DISAGREES = 5


@dataclass(frozen=True, eq=False)
class RowStatus:
    """One value per row. Blank is UNLABELED for `label` and `suggestion`, NaN for `confidence`, and 0 otherwise.

    `merged_into` has the present code of each of `classes`, and `colors` its color.
    `run_probabilities` is in the run's own codes.
    """

    classes: tuple[str, ...]
    label: Ints
    source: Ints
    confidence: Floats
    round: Ints
    flag: Ints
    suggestion: Ints
    check: Check
    specimens: Ints | None = None
    merged_into: Ints | None = None
    run_probabilities: Floats | None = None
    colors: tuple[Rgb, ...] = ()

    @cached_property
    def inferred(self) -> Mask:
        return (self.source == LabelSource.AUGMENTED) | (self.source == LabelSource.PREDICTED)

    @cached_property
    def own(self) -> Mask:
        """The rows whose label the user gave or accepted."""
        return (self.source == LabelSource.GIVEN) | (self.source == LabelSource.EDITED) | self.accepted

    @cached_property
    def accepted(self) -> Mask:
        return self.source == LabelSource.ACCEPTED

    @property
    def listed(self) -> Ints:
        """The codes of the classes that were neither merged away nor undone."""
        codes = np.arange(len(self.classes))
        return codes if self.merged_into is None else codes[self.merged_into == codes]

    @cached_property
    def probabilities(self) -> Floats:
        """Rows × `classes`: one-hot for `own` rows, and NaN where no finished run gave any. Only `listed` are used."""
        table = np.zeros((len(self.label), len(self.classes)), dtype=np.float32)
        inferred, own = self.inferred & (self.run_probabilities is not None), self.own
        if self.run_probabilities is not None and self.merged_into is not None:
            for column, code in zip(self.run_probabilities.T, self.merged_into, strict=False):
                if code != UNLABELED:
                    table[inferred, code] += column[inferred]
            table[inferred] /= table[inferred].sum(axis=1, keepdims=True)
        table[own, self.label[own]] = 1
        table[~own & ~inferred] = np.nan
        return table


def row_status(labeling: Labeling, result: RunResult | None) -> RowStatus:
    label = labeling.codes
    own = label != UNLABELED
    source = np.full(len(label), LabelSource.GIVEN, dtype=np.int8)
    _put(source, labeling.edited, LabelSource.EDITED)
    _put(source, labeling.origins == LabelOrigin.ACCEPTED, LabelSource.ACCEPTED)
    _put(source, ~own, LabelSource.NONE)
    confidence = np.full(len(label), np.nan, dtype=np.float32)
    admitted = np.zeros(len(label), dtype=np.int32)
    flag = np.zeros(len(label), dtype=np.int8)
    suggestion = np.full(len(label), UNLABELED, dtype=np.int32)
    classes, merged_into = tuple(labeling.names), labeling.current(np.arange(len(labeling.names)))
    check = check_of(labeling)
    status = RowStatus(
        classes,
        label,
        source,
        confidence,
        admitted,
        flag,
        suggestion,
        check,
        labeling.specimens,
        merged_into,
        colors=class_colors(labeling),
    )
    if result is None:
        return status

    # A label that a trial hid counts as inferred until the user touches it.
    untouched = (label == labeling.current(result.request.known)) & ~labeling.confirmed
    inferred = (result.given == UNLABELED) & (~own | untouched)
    _, rounds, tested = replay(result.given, result.rounds)
    _put(label, inferred, labeling.current(result.labels))
    _put(flag, inferred, tested)
    _put(source, inferred, LabelSource.NONE)
    inferred &= label != UNLABELED
    _put(source, inferred, LabelSource.PREDICTED)
    _put(source, inferred & (rounds > 0), LabelSource.AUGMENTED)
    _put(admitted, inferred, rounds)
    if found := result.predictions:
        np.putmask(confidence, inferred, found.confidence)
        if found.dissent is not None:
            alone = labeling.current(found.dissent)
            disagrees = (inferred | untouched) & (alone != UNLABELED) & (alone != label)
            flag[disagrees], suggestion[disagrees] = Flag.DISAGREES, alone[disagrees]
        flag[inferred & (found.unfamiliarity > 1)] = Flag.UNFAMILIAR
        if found.set_aside is not None:
            aside = inferred & found.set_aside
            source[aside], admitted[aside] = LabelSource.PREDICTED, 0
            flag[aside], suggestion[aside] = Flag.UNFAMILIAR, UNLABELED
        likelier = labeling.current(found.suspects.suggestion)
        suspect = found.suspects.flagged & untouched & (likelier != label) & (likelier != UNLABELED) & own
        # Asking again only where the model disagrees would bend a check toward it.
        suspect[with_replicates(check.asked, labeling.specimens)] = False
        flag[suspect], suggestion[suspect] = Flag.SUSPECT, likelier[suspect]
    return replace(status, run_probabilities=found.probabilities if found else None)


def _put(values: Ints, where: Mask, new: Ints | int) -> None:
    """`values[where] = new[where]` by arithmetic, which is several times faster on a scattered mask."""
    values += (np.asarray(new, dtype=values.dtype) - values) * where


def replay(given: Ints, rounds: Sequence[Round]) -> tuple[Ints, Ints, Ints]:
    """Each row's label, the round that admitted it, and what the cut-edge test last did to it."""
    labels = given.copy()
    admitted = np.zeros(len(given), dtype=np.int32)
    flags = np.zeros(len(given), dtype=np.int8)
    for one in rounds:
        labels[one.rows] = one.labels
        admitted[one.rows] = one.number
        flags[one.rejected] = Flag.REJECTED
        flags[one.rows] = Flag.NONE
        flags[one.relabeled] = Flag.RELABELED
    return labels, admitted, flags
