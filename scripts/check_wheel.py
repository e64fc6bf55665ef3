"""Build the wheel, install it with nothing but its dependencies, and use it from outside the clone."""

import csv
import random
import sys
import tempfile
import zipfile
from pathlib import Path

from environment import ROOT, build_wheel, install_wheel, run

SHIPPED = ("engine/**/*.py", "gui/**/*.py", "resources/*.svg", "resources/*.txt", "docs/*.md", "docs/images/*")
CENTERS = {"ash": 0, "birch": 20}
ROWS, LABELED = 100, 12


def check_contents(wheel: Path) -> None:
    files = {f"fewlabel/{path.relative_to(ROOT).as_posix()}" for pattern in SHIPPED for path in ROOT.glob(pattern)}
    with zipfile.ZipFile(wheel) as archive:
        if missing := files - set(archive.namelist()):
            sys.exit(f"The wheel lacks {', '.join(sorted(missing))}.")


def check_labeling(command: Path, folder: Path) -> None:
    """Two classes so far apart that every row must come back right."""
    noise = random.Random(0)
    truth = noise.sample(list(CENTERS) * (ROWS // 2), ROWS)
    with (folder / "trees.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["height", "girth", "class"])
        for row, name in enumerate(truth):
            writer.writerow([noise.gauss(CENTERS[name]), noise.gauss(CENTERS[name]), name if row < LABELED else ""])
    run(command, "label", "trees.csv", "-o", "labeled.csv", cwd=folder)
    with (folder / "labeled.csv").open(newline="", encoding="utf-8-sig") as file:
        if [row["fewlabel_label"] for row in csv.DictReader(file)] != truth:
            sys.exit("The installed wheel gave wrong labels.")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wheel = build_wheel(folder)
        check_contents(wheel)
        python = install_wheel(folder / "venv", wheel)
        run(python, "-c", "import fewlabel.gui.app, fewlabel.gui.background.tasks", cwd=folder)
        check_labeling(python.with_name("fewlabel"), folder)
    print("The wheel installs and labels.")


if __name__ == "__main__":
    main()
