"""Scripted users, through the window's own Session: does reviewing only help, and do the stated intervals hold?

    python benchmarks/users.py TABLE.csv... [--users fixes_errors ...] [--seeds 3]

Each table is a CSV file (or .csv.gz) with a header, and the class of every row in its last column. Every user starts
with ten random labels a class and a run. "Change" is in points of accuracy since that run: of all the table's labels,
and of those rows alone that the user never touched. An interval that is withheld is left out.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from quality_trials import Table, per_class

from fewlabel.engine.answers.drawing import draw_check
from fewlabel.engine.answers.evidence import labeled_rows
from fewlabel.engine.base.arrays import UNLABELED, Ints
from fewlabel.engine.import_options import ImportOptions, Role
from fewlabel.engine.labeling.checks import CheckDraw, answer_edit
from fewlabel.engine.labeling.trust import figure_of
from fewlabel.engine.prepare.prepared import prepare
from fewlabel.engine.project.project import Project
from fewlabel.engine.quantification.contrasts import difference
from fewlabel.engine.quantification.estimates import shares_among
from fewlabel.engine.quantification.shares import Shares, estimate_shares
from fewlabel.engine.runs.run import run
from fewlabel.engine.settings import Settings
from fewlabel.engine.sources.tables.opening import paste_dataset
from fewlabel.gui import editing
from fewlabel.gui.session import Opened, Session

ROWS, SMALLEST_CLASS, LABELS, LOOKED_AT, SAMPLES = 1_000, 40, 10, 200, 8


class User:
    """Knows every row's class. The first half of the samples is one arm, and the second half the other."""

    def __init__(self, table: Table, seed: int, samples: Ints | None = None) -> None:
        self.truth, self.rng = table.classes, np.random.default_rng(seed)
        self.samples = np.zeros(len(self.truth), dtype=np.intp) if samples is None else samples
        self.names = [f"class {code:02}" for code in range(self.truth.max() + 1)]
        frame = pd.DataFrame(table.X).rename(columns=lambda place: f"measure {place}a")
        roles = {**dict.fromkeys(frame.columns, Role.NUMBER), "sample": Role.IGNORED, "class": Role.LABEL}
        frame.insert(0, "sample", self.samples)
        frame["class"] = np.array([*self.names, ""])[table.keep(per_class(LABELS), seed)]
        dataset = paste_dataset(frame.to_csv(sep="\t", index=False), ImportOptions(roles=roles))
        settings = Settings(seed=seed)
        self.session = Session(settings)
        self.session.open(Opened(Project(dataset, settings), prepare(dataset.measurements, settings)))
        self.run()
        self.first = self.session.status.label == self.truth

    def run(self) -> None:
        session = self.session
        session.keep(run(session.source.prepared, session.project.request(session.labeling)))

    def review(self, count: int, confirming: bool) -> None:
        for row in self.rng.permutation(np.flatnonzero(self.session.status.inferred))[:count]:
            self.session.select([row])
            if self.session.status.label[row] != self.truth[row]:
                editing.label_by_name(self.session, self.names[self.truth[row]])
            elif confirming:
                editing.accept(self.session)

    def check(self, count: int, by: tuple[str, ...] = ()) -> None:
        session = self.session
        session.edit([draw_check(session.project, count, by)])
        draw = session.status.check.draws[-1]
        assert isinstance(draw, CheckDraw)
        for row in session.status.check.pending:
            session.edit([answer_edit(session.labeling, draw, np.array([row]), self.names[self.truth[row]])])

    def judged(self) -> dict[str, float]:
        status, result = self.session.status, self.session.result
        assert result is not None
        right, untouched = status.label == self.truth, status.check.known == UNLABELED
        figures = {"change": right.mean() - self.first.mean()}
        if untouched.any():
            figures["change, untouched"] = right[untouched].mean() - self.first[untouched].mean()
            if stated := figure_of(result, status).range:
                figures["accuracy holds"] = stated.low <= right[untouched].mean() <= stated.high
        shares = estimate_shares(labeled_rows(self.session.project), self.samples, self.samples.max() + 1)
        # Without "none of these", which comes last.
        shares = Shares(*(one[:, : len(self.names)] if one.ndim == 2 else one for one in vars(shares).values()))
        true = pd.crosstab(self.samples, self.truth, normalize="index").to_numpy()
        if np.isfinite(shares.low).all():
            holds = (shares.low - 1e-9 <= true) & (true <= shares.high + 1e-9)
            figures |= {"shares hold": holds.mean(), "the rarest holds": holds[:, true.mean(axis=0).argmin()].mean()}
        arms = np.array_split(np.arange(len(true)), 2)
        if len(true) > 1 and np.isfinite((gap := difference(shares_among(shares), arms[1], arms[0])).low).all():
            real = true[arms[1]].mean(axis=0) - true[arms[0]].mean(axis=0)
            figures["differences hold"] = ((gap.low <= real) & (real <= gap.high)).mean()
        return figures


Stages = Iterator[tuple[str, User]]


def fixes_errors(table: Table, seed: int) -> Stages:
    (user := User(table, seed)).review(LOOKED_AT, confirming=False)
    user.run()
    yield f"Fixes only the errors among {LOOKED_AT}", user


def confirms(table: Table, seed: int) -> Stages:
    (user := User(table, seed)).review(LOOKED_AT, confirming=True)
    user.run()
    yield f"Confirms or fixes {LOOKED_AT}", user
    user.review(ROWS, confirming=True)
    yield "Confirms or fixes all", user


def accepts_in_bulk(table: Table, seed: int) -> Stages:
    confidence = (user := User(table, seed)).session.status.confidence
    user.session.select(np.flatnonzero(confidence >= np.nanmedian(confidence)))
    editing.accept(user.session)
    user.run()
    yield "Accepts the surer half in bulk", user
    user.check(60)
    user.run()
    yield "Accepts, checks 60 and runs", user


def checks(table: Table, seed: int) -> Stages:
    (user := User(table, seed)).check(60)
    yield "Checks 60", user
    user.run()
    yield "Checks 60 and runs", user
    user.review(LOOKED_AT, confirming=False)
    user.check(40)
    user.run()
    yield "Checks, fixes errors, checks 40 more and runs", user


def rare_class(table: Table, seed: int) -> Stages:
    rare = table.classes == np.bincount(table.classes).argmin()
    kept = ~rare | (np.cumsum(rare) <= max(4, round((~rare).sum() / 99)))
    yield "A class at 1%", (user := User(Table(table.name, table.X[kept], table.classes[kept]), seed))
    user.check(60)
    user.run()
    yield "A class at 1%, checked", user


def absent_class(table: Table, seed: int) -> Stages:
    samples = np.random.default_rng(seed).integers(SAMPLES, size=len(table.classes))
    samples[table.classes == np.bincount(table.classes).argmin()] %= SAMPLES // 2
    yield "A class absent from one arm", (user := User(table, seed, samples))
    user.check(20, ("sample",))
    user.run()
    yield "A class absent from one arm, checked", user


USERS: dict[str, Callable[[Table, int], Stages]] = {
    user.__name__: user for user in (fixes_errors, confirms, accepts_in_bulk, checks, rare_class, absent_class)
}


def read(path: Path) -> Table:
    """At most ROWS rows, of the classes that are common among them."""
    table = Table.read(path)
    rows = np.random.default_rng(0).permutation(len(table.classes))[:ROWS]
    rows = rows[np.bincount(table.classes[rows])[table.classes[rows]] >= SMALLEST_CLASS]
    return Table(table.name, table.X[rows], np.unique(table.classes[rows], return_inverse=True)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--users", nargs="+", choices=USERS, default=USERS)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    runs = [
        {"user": stage, **user.judged()}
        for table in map(read, options.tables)
        for name in options.users
        for seed in range(options.seeds)
        for stage, user in USERS[name](table, seed)
    ]
    by_user = (100 * pd.DataFrame(runs).set_index("user").astype(float)).groupby("user", sort=False)
    worst = by_user[["change", "change, untouched"]].min().add_prefix("worst ")
    print(by_user.mean().join(worst).assign(runs=by_user.size()).round(1).to_string())


if __name__ == "__main__":
    main()
