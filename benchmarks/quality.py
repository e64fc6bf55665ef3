"""Measure the quality of Fewlabel's labels, flags and advice beside other tools, on a folder of labeled tables.

Each table is a CSV file (or .csv.gz) with a header, and the class of every row in its last column.
"""

import argparse
import sys
import warnings
from itertools import product
from pathlib import Path

import pandas as pd
from quality_trials import TRIALS, Answer, Table, Tools

from fewlabel.engine import make_labeler
from fewlabel.engine.base.arrays import Floats, Ints, Mask
from fewlabel.engine.catalog import METHODS
from fewlabel.engine.methods.auto.screening import FLAG_ABOVE

OURS = "Fewlabel"


def fewlabel(method: str) -> Tools:
    def label(X: Floats, given: Ints, seed: int) -> Answer:
        model = make_labeler(method, random_state=seed).fit(X, given)
        # Declining to estimate counts as the widest interval.
        low, _, high = model.accuracy_estimate_ or (0, 0, 1)
        return Answer(model.transduction_, model.label_distributions_.max(axis=1), (low, high))

    def find(X: Floats, given: Ints, seed: int) -> tuple[Floats, Mask]:
        suspicion = make_labeler(method, random_state=seed).fit(X, given).suspicion_
        return suspicion, suspicion > FLAG_ABOVE

    def ask(X: Floats, given: Ints, seed: int, count: int) -> tuple[Ints, Ints]:
        model = make_labeler(method, random_state=seed).fit(X, given)
        return model.transduction_, model.suggest(count)

    return Tools({OURS: label}, {OURS: find}, {OURS: ask})


def peers() -> Tools:
    try:
        from quality_peers import PEERS
    except ModuleNotFoundError as missing:
        sys.exit(f"{missing.name} is not installed. Run: pip install -e '.[peers]', or pass --only fewlabel.")
    return PEERS


def measure(paths: list[Path], trials: list[str], contestants: list[Tools], splits: int | None) -> pd.DataFrame:
    """One row per table, trial, tool and split."""
    runs = []
    for table in map(Table.read, paths):
        print(table.name, file=sys.stderr)
        for trial, usual in map(TRIALS.__getitem__, trials):
            for seed, tools in product(range(splits or usual), contestants):
                runs += [{"table": table.name, "split": seed, **run} for run in trial(table, tools, seed)]
    return pd.DataFrame(runs)


def summary(runs: pd.DataFrame) -> str:
    """For one trial: every tool on every table, best tool first, and whether Fewlabel's stated trust held."""
    scores = runs.pivot_table(index="table", columns="tool", values="score")
    scores = scores[scores.mean().sort_values(ascending=False).index]
    others = scores.drop(columns=OURS, errors="ignore")
    if not others.empty:
        scores["best peer per table"] = others.max(axis=1)
    lines = [pd.concat([scores, scores.mean().to_frame("MEAN").T]).round(1).to_string()]
    supervised = others.filter(like="supervised")
    if OURS in scores and not supervised.empty:
        lines.append(f"Least lead over the supervised mean: {(scores[OURS] - supervised.mean(axis=1)).min():.1f}")
    if "covered" in runs and runs["covered"].notna().any():
        sure, right, hidden = (runs[column].sum() for column in ("sure", "sure and right", "hidden"))
        covered, too_high, width = (runs[column].mean() for column in ("covered", "too high", "width"))
        lines.append(f"Interval: covers {covered:.1%}, too high in {too_high:.1%}, {100 * width:.1f} points wide")
        lines.append(f"Confidence 0.9 or more: {sure / hidden:.1%} of rows, {right / max(1, sure):.1%} of them right")
    if "flagged" in runs and runs["flagged"].notna().any():
        for tool, own in runs.groupby("tool"):
            hits, flagged, wrong = (own[column].sum() for column in ("flagged and wrong", "flagged", "wrong"))
            lines.append(f"Flags of {tool}: precision {hits / (flagged or 1):.1%}, recall {hits / wrong:.1%}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--method", choices=METHODS, default="auto")
    parser.add_argument("--splits", type=int, help="random splits per table, in place of each trial's usual number")
    parser.add_argument("--only", choices=("fewlabel", "peers"))
    parser.add_argument("--save", type=Path, help="a CSV file for every run's score")
    options = parser.parse_args()
    paths = sorted([*options.folder.glob("*.csv"), *options.folder.glob("*.csv.gz")])
    if not paths:
        parser.error(f"{options.folder} holds no .csv or .csv.gz file")
    contestants = [] if options.only == "peers" else [fewlabel(options.method)]
    if options.only != "fewlabel":
        contestants.append(peers())
    # The peers warn at length about classes with few labels.
    warnings.simplefilter("ignore")
    runs = measure(paths, options.trials, contestants, options.splits)
    if options.save:
        runs.to_csv(options.save, index=False)
    for trial, group in runs.groupby("trial", sort=False):
        print(f"\n{trial}\n{summary(group)}")


if __name__ == "__main__":
    main()
