"""Run the Windows build under Wine: the command line, the window, Compare with no console, and the tests.

It needs Linux with Wine, Xvfb, micromamba and MinGW's binutils, and a Python with the `package` extra.
Options that it does not know go to pytest; with none, all the tests run.
"""

import argparse
import csv
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

from environment import LOCK, ROOT, run
from wine.prefix import PYTHON_VERSION, Wine, running_wine

HELPERS = Path(__file__).resolve().parent / "wine"
TOOLS = ("wine", "wineserver", "Xvfb", "micromamba", "x86_64-w64-mingw32-ld")
STEPS = ("label", "compare", "window", "tests")
STEP_SECONDS = 900
TESTS_SECONDS = 4 * 3600


def install(wine: Wine) -> Path:
    """Bring the environment up to date with the clone. Return the folder of its commands."""
    app = wine.drive / "fewlabel-app"
    if not (app / "Scripts" / "python.exe").exists():
        wine.run(wine.python, "-m", "venv", "--without-pip", app)
    # uv unpacks Windows wheels far faster from outside Wine, and leaves alone those that are there.
    uv = [sys.executable, "-m", "uv", "--quiet", "--native-tls"]
    target = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON_VERSION]
    wanted = ["--requirement", "pyproject.toml", "--extra", "test", "pip", "--constraint", LOCK.name]
    where = ["--target", app / "Lib" / "site-packages", "--link-mode", "copy", "--python", sys.executable]
    run(*uv, "pip", "install", *target, *wanted, *where)
    # Wine aborts in CopyFile2, and Python copies files without it if it is absent.
    (app / "Lib" / "site-packages" / "wine.pth").write_text("import _winapi; vars(_winapi).pop('CopyFile2', None)\n")
    with tempfile.TemporaryDirectory() as scratch:
        run(*uv, "build", "--python", sys.executable, "--out-dir", scratch)
        [wheel] = Path(scratch).glob("*.whl")
        # Only Windows' own pip makes the .exe of each command.
        options = ["--quiet", "--no-index", "--no-deps", "--no-compile", "--force-reinstall"]
        wine.run(app / "Scripts" / "python.exe", "-m", "pip", "--isolated", "install", *options, wheel)
    return app / "Scripts"


def write_table(path: Path, labeled: int) -> None:
    """90 rows in three classes that lie well apart. The first `labeled` have their class."""
    noise = random.Random(path.name)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["width", "depth", "class"])
        for row in range(90):
            label = "abc"[row % 3] if row < labeled else ""
            writer.writerow([f"{noise.gauss(8 * (row % 3), 1):.3f}", f"{noise.gauss(0, 1):.3f}", label])


def check(wine: Wine, commands: Path, folder: Path, steps: list[str], pytest_options: list[str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, labeled in (("few.csv", 15), ("full-1.csv", 90), ("full-2.csv", 90)):
        write_table(folder / name, labeled)
    no_console = [wine.python, HELPERS / "no_console.py"]
    compare = ["compare", "full-*.csv", "-o", "compared", "--methods", "supervised,auto", "--repeats", "2"]
    plans: dict[str, tuple[list[Path | str], str]] = {
        "label": ([commands / "fewlabel.exe", "label", "few.csv", "-o", "labeled.xlsx"], "labeled.xlsx"),
        "compare": (
            [*no_console, commands / "fewlabel-window.exe", *compare, "--workers", "1"],
            "compared/report.html",
        ),
        "window": ([*no_console, commands / "pythonw.exe", HELPERS / "drive_window.py", "few.csv"], "compare.png"),
    }
    for step in steps:
        print(f"== {step}", flush=True)
        if step == "tests":
            pytest: list[Path | str] = [
                commands / "python.exe",
                "-m",
                "pytest",
                "-p",
                "no:cacheprovider",
                *pytest_options,
            ]
            wine.run(*pytest, cwd=ROOT, seconds=TESTS_SECONDS)
            continue
        command, product = plans[step]
        try:
            wine.run(*command, cwd=folder, seconds=STEP_SECONDS)
        finally:
            if step == "window" and (log := folder / "window.txt").exists():
                print(log.read_text(encoding="utf-8"))
        if not (folder / product).exists():
            sys.exit(f"The step ended without writing {product}.")
    print(f"Passed: {', '.join(steps)}. What was written, with pictures of the window, is in {folder}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "wine", help="Kept for reuse: %(default)s.")
    parser.add_argument("--steps", default=",".join(STEPS), help="Default: %(default)s.")
    options, pytest_options = parser.parse_known_args()
    steps = [step for step in options.steps.split(",") if step]
    if unknown := set(steps) - set(STEPS):
        parser.error(f"Unknown steps: {', '.join(sorted(unknown))}.")
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        sys.exit(f"These programs are missing: {', '.join(missing)}. See docs/install.md.")
    # It would put the clone, or this system's packages, before the installed build.
    os.environ.pop("PYTHONPATH", None)
    # Many tests start a Python of their own, and time out if each compiles the libraries again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    folder = options.folder.resolve()
    with running_wine(folder) as wine:
        check(wine, install(wine), folder / "results", steps, pytest_options)


if __name__ == "__main__":
    main()
