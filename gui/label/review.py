"""What deserves a look next, and why. Each of `FINDERS` adds its items to the one list on the Label step."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...engine.base.arrays import Ints, Mask
from ...engine.import_options import Role
from ...engine.labeling import explain, patches
from ...engine.labeling.drifted import batch_wanting_labels
from ...engine.labeling.queues import SURE, Queue
from ...engine.validation.specimens import with_replicates
from ..session import Session
from ..views import entry_for

# How many items of each reason are listed at a time. Few of those worth labeling, so that the next ones are chosen with
# these labels known.
MOST_SUSPECTS, MOST_UNFAMILIAR, MOST_STARTERS, MOST_WORTH_LABELING = 30, 3, 20, 6
# Fewer unfamiliar pixels or events than this are noise, which a filter of the table still lists.
SMALLEST_GROUP = 5
# An unsure region reaches this share of the scene's longer side from its center.
REGION_REACH = 0.03
# The core of a cluster that is offered before any run, as a share of all rows and at most.
CORE_SHARE, LARGEST_CORE = 0.002, 50


@dataclass(frozen=True, eq=False)
class ReviewItem:
    """One row, or a region or cluster of them. `queue` is the list of `session.queues` that it came from, if any."""

    rows: Ints
    title: str
    why: str
    queue: Queue | None = None
    urgent: bool = False


# Given the session and a mask of the rows that may still be offered.
Finder = Callable[[Session, Mask], list[ReviewItem]]


def _suspects(session: Session, offered: Mask) -> list[ReviewItem]:
    rows, status, grid = _queued(session, Queue.SUSPECT, offered), session.status, session.dataset.layout
    if grid:
        groups = patches.largest_regions(grid, rows, status.label, MOST_SUSPECTS)
    elif _is_clustered(session):
        mistakes = status.label[rows] * len(status.classes) + status.suggestion[rows]
        groups = patches.largest_groups(rows, mistakes, MOST_SUSPECTS)
    else:
        groups = list(rows[:MOST_SUSPECTS, None])
    why = "Your label looks wrong"
    return [ReviewItem(group, title_of(session, group), why, Queue.SUSPECT, urgent=True) for group in groups]


def _unfamiliar(session: Session, offered: Mask) -> list[ReviewItem]:
    rows, status, grid = _queued(session, Queue.UNFAMILIAR, offered), session.status, session.dataset.layout
    if grid:
        groups = patches.largest_regions(grid, rows, status.label, MOST_UNFAMILIAR)
    elif _is_clustered(session):
        groups = patches.clusters_apart(session.geometry.points, rows, np.flatnonzero(status.own), MOST_UNFAMILIAR)
    else:
        groups = list(rows[:MOST_UNFAMILIAR, None])
    if is_reviewed_in_groups(session):
        groups = [group for group in groups if len(group) >= SMALLEST_GROUP]
    why = "Unlike anything you labeled"
    return [ReviewItem(group, title_of(session, group), why, Queue.UNFAMILIAR) for group in groups]


def _from_drifted_batch(session: Session, offered: Mask) -> list[ReviewItem]:
    if (wanting := batch_wanting_labels(session.dataset, session.labeling, session.result)) is None:
        return []
    batch, count = wanting
    rows = _queued(session, Queue.NEXT, offered)
    groups = rows[np.isin(rows, batch.rows)][:count, None]
    return [ReviewItem(group, title_of(session, group), f"{batch.name} has drifted", Queue.NEXT) for group in groups]


def _starters(session: Session, offered: Mask) -> list[ReviewItem]:
    if session.result and session.result.predictions:
        return []
    rows, grid = _queued(session, Queue.NEXT, offered)[:MOST_STARTERS], session.dataset.layout
    unlabeled = offered & ~session.status.own
    if grid:
        groups = [patches.region_around(grid, row, unlabeled, radius=1) for row in rows]
    elif _is_clustered(session):
        size = int(np.clip(CORE_SHARE * len(offered), 1, LARGEST_CORE))
        groups = list(patches.cores_around(session.geometry.points, rows, np.flatnonzero(unlabeled), size))
    else:
        groups = list(rows[:, None])
    return [ReviewItem(group, title_of(session, group), "Typical of many others", Queue.NEXT) for group in groups]


def _worth_labeling(session: Session, offered: Mask) -> list[ReviewItem]:
    if not (session.result and session.result.predictions):
        return []
    rows, status, grid = _queued(session, Queue.NEXT, offered), session.status, session.dataset.layout
    unsure = offered & (status.confidence < SURE)
    groups: list[Ints] = []
    if grid:
        radius, free = max(2, round(REGION_REACH * max(grid.shape))), offered.copy()
        for row in rows.tolist():
            if free[row] and len(groups) < MOST_WORTH_LABELING:
                alike = free & unsure & (status.label == status.label[row])
                groups.append(patches.region_around(grid, row, alike, radius))
                free[groups[-1]] = False
    elif _is_clustered(session) and unsure.any() and status.run_probabilities is not None:
        return _between_classes(session, _queued(session, Queue.UNSURE, offered))
    else:
        groups = list(rows[:MOST_WORTH_LABELING, None])
    return [ReviewItem(group, title_of(session, group), "Would teach the most", Queue.NEXT) for group in groups]


def _between_classes(session: Session, rows: Ints) -> list[ReviewItem]:
    """The unsure rows, by the class that each has and the one that it might have."""
    status = session.status
    others = explain.runners_up(status, rows)
    groups = patches.largest_groups(
        np.arange(len(rows)), status.label[rows] * len(status.classes) + others, MOST_WORTH_LABELING
    )
    return [
        ReviewItem(
            rows[places],
            title_of(session, rows[places]),
            f"{status.classes[status.label[rows[places[0]]]]} or {status.classes[others[places[0]]]}?",
            Queue.NEXT,
        )
        for places in groups
    ]


FINDERS: tuple[Finder, ...] = (_from_drifted_batch, _suspects, _unfamiliar, _starters, _worth_labeling)


def review_items(session: Session, passed: Ints) -> list[ReviewItem]:
    """The most urgent first, with no row twice and none of those `passed` over."""
    offered = np.ones(session.dataset.n_rows, dtype=bool)
    offered[passed] = False
    items = []
    for find in FINDERS:
        for item in find(session, offered):
            items.append(item)
            offered[item.rows] = False
    return items


def title_of(session: Session, rows: Ints) -> str:
    """A region is named by its place, and a specimen stands for all its rows."""
    dataset = session.dataset
    if grid := dataset.layout:
        # A count of sampled pixels would say little of the region's size.
        what = dataset.nouns.counted(len(rows)) if grid.step == 1 else "Region" if len(rows) > 1 else "Spot"
        return f"{what}, {patches.place_in_words(grid, rows)}"
    if len(rows) > 1:
        return f"Cluster of {dataset.nouns.counted(len(rows))}"
    row, count = int(rows[0]), len(with_replicates(rows, session.status.specimens))
    if count == 1:
        return dataset.row_name(row)
    names = [dataset.table.cell(row, index) for index in dataset.with_role(Role.SPECIMEN)]
    return f"{' '.join(names) or dataset.row_name(row)} ({count} replicates)"


def is_reviewed_in_groups(session: Session) -> bool:
    return session.dataset.layout is not None or _is_clustered(session)


def _queued(session: Session, queue: Queue, offered: Mask) -> Ints:
    rows = session.queues[queue]
    return rows[offered[rows]]


def _is_clustered(session: Session) -> bool:
    entry = entry_for(session.dataset)
    return entry is not None and entry.clustered
