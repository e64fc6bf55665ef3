"""Measure the engine's time and memory, each fit in a fresh process, and print Markdown tables. Linux or macOS.

python benchmarks/speed.py letter.csv contests scaling shapes million approximations
"""

import argparse
import multiprocessing
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import speed_cases as cases
from speed_cases import Table

from fewlabel.engine.catalog import METHODS

Rows = Iterator[list[str]]
KNN_ONLY = {"classifiers": ["knn"]}
DRAWS = 3  # self-training magnifies any small change, so one draw says little


def isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def named(method: str, settings: dict[str, Any]) -> str:
    return f"`{method}`" + "".join(f" with `{name}`" for name in settings.get("classifiers", ()))


def contests(path: Path, clock: str) -> Rows:
    yield ["Method", "Table", "Baseline", "Seconds", "Baseline's", "Speed-up", "Accuracy", "Baseline's", "MB"]
    real, large = (Table(path), path.name.partition(".")[0]), (Table(rows=200_000), "200,000 × 30")
    stock, spreading = (cases.stock_knn_vote, "stock parts"), (cases.label_spreading, "LabelSpreading")
    for method, settings, (table, title), (baseline, rival) in (
        ("knn-vote", {}, real, stock),
        ("st-dp-cew", KNN_ONLY, real, spreading),
        ("auto", {}, real, spreading),
        ("auto", {}, large, spreading),
    ):
        ours, theirs = isolated(cases.fewlabel, table, method, settings), isolated(baseline, table)
        times = [f"{ours[clock]:.1f}", f"{theirs[clock]:.1f}", f"{theirs[clock] / ours[clock]:.2f}×"]
        accuracies = [f"{side['accuracy']:.1f}" for side in (ours, theirs)]
        yield [named(method, settings), title, rival, *times, *accuracies, f"{ours['MB']:.0f}"]


def scaling(_: Path, clock: str) -> Rows:
    yield ["Method", "Seconds, 20,000 rows", "200,000", "Ratio", "MB, 20,000 rows", "200,000", "Ratio"]
    for method, settings in (
        ("auto", {}),
        ("knn-vote", {}),
        ("st-dp-cew", KNN_ONLY),
        ("st-dp-cew", {}),
        ("combined", {}),
    ):
        small, large = (isolated(cases.fewlabel, Table(rows=rows), method, settings) for rows in (20_000, 200_000))
        times = [f"{small[clock]:.1f}", f"{large[clock]:.1f}", f"{large[clock] / small[clock]:.1f}×"]
        memory = [f"{small['MB']:.0f}", f"{large['MB']:.0f}", f"{large['MB'] / small['MB']:.1f}×"]
        yield [named(method, settings), *times, *memory]


def shapes(_: Path, clock: str) -> Rows:
    yield ["Job", "Seconds", "MB"]
    for method in METHODS:
        figures = isolated(cases.fewlabel, Table(rows=200, columns=12_600, labels="5"), method, {})
        yield [f"`{method}`, 200 × 12,600", f"{figures[clock]:.1f}", f"{figures['MB']:.0f}"]
    figures = isolated(cases.check_labels, Table(rows=100_000, labels="all"))
    yield ["`auto`, checking 100,000 labeled rows", f"{figures[clock]:.1f}", f"{figures['MB']:.0f}"]


def million(_: Path, clock: str) -> Rows:
    yield ["Job", "Seconds", "MB"]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "million.csv")
        isolated(cases.write_csv, Table(rows=1_000_000), source)
        figures = isolated(cases.label_csv, source, Path(folder, "labeled.csv"))
    yield ["`fewlabel label`, 1,000,000 × 30, CSV to CSV", f"{figures[clock]:.0f}", f"{figures['MB']:.0f}"]


def approximations(path: Path, _: str) -> Rows:
    yield ["Method", "Table", "Accuracy", "With exact steps", "Difference", "Its range"]
    name, every_shortcut = path.name.partition(".")[0], cases.SHORTCUTS + cases.MATRIX_SHORTCUTS
    for method, settings, table, title, lifted in (
        ("st-dp-cew", KNN_ONLY, Table(path, 6_000), f"6,000 rows of {name}", every_shortcut),
        ("combined", {}, Table(path, 6_000), f"6,000 rows of {name}", every_shortcut),
        ("knn-vote", {}, Table(path), name, cases.SHORTCUTS),
        ("combined", {}, Table(path), name, cases.SHORTCUTS),
        ("supervised", {}, Table(path, labels="80%"), f"{name}, 80% labeled", cases.SHORTCUTS),
        ("st-dp-cew", KNN_ONLY, Table(rows=80_000), "80,000 × 30", cases.SHORTCUTS),
        ("label-spreading", {}, Table(rows=80_000), "80,000 × 30", cases.SHORTCUTS),
    ):
        draws = [replace(table, seed=seed) for seed in range(DRAWS)]
        quick, exact = (
            np.array([isolated(cases.fewlabel, draw, method, settings, off)["accuracy"] for draw in draws])
            for off in ((), lifted)
        )
        gaps = quick - exact
        means = [f"{quick.mean():.1f}", f"{exact.mean():.1f}", f"{gaps.mean():+.1f}"]
        yield [named(method, settings), title, *means, f"{gaps.min():+.1f} to {gaps.max():+.1f}"]


def main() -> None:
    parts = {part.__name__: part for part in (contests, scaling, shapes, million, approximations)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path, help="a fully labeled CSV of numbers, with the class in its last column")
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--cpu", action="store_true", help="count processor time, which a busy machine disturbs less")
    arguments = parser.parse_args()
    for name in arguments.parts:
        rows = parts[name](arguments.table, "cpu" if arguments.cpu else "seconds")
        header = next(rows)
        print(f"\n## {name}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
        for row in rows:
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
