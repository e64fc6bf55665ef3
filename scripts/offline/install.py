"""Install Fewlabel from the wheels beside this script, with no network: `python install.py [FOLDER]`."""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
WHEELS = HERE / "wheels"


def check_computer() -> None:
    target = json.loads((HERE / "target.json").read_text())
    system, python = platform.system(), f"{sys.version_info.major}.{sys.version_info.minor}"
    if (system, python) != (target["system"], target["python"]):
        sys.exit(
            f"This folder is for Python {target['python']} on {target['system']}, and this is Python {python} on "
            f"{system}. Run the script with that Python, or build a folder for this one."
        )


def install(folder: Path) -> Path:
    """Make an environment in `folder`, or update the one there. Return the folder of its commands."""
    venv.create(folder, symlinks=os.name != "nt")
    commands = folder / ("Scripts" if os.name == "nt" else "bin")
    [pip], [fewlabel] = WHEELS.glob("pip-*.whl"), WHEELS.glob("fewlabel-*.whl")
    offline = ["--isolated", "--disable-pip-version-check", "install", "--no-index", "--find-links", str(WHEELS)]
    wanted = ["--requirement", str(HERE / "requirements.txt"), "--force-reinstall", str(fewlabel)]
    if subprocess.run([commands / "python", pip / "pip", *offline, *wanted]).returncode:
        sys.exit("The install failed: pip's message is above.")
    shutil.copytree(HERE / "model", folder / "share" / "fewlabel", dirs_exist_ok=True)
    return commands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    # Not beside this script, which may be on a memory stick.
    parser.add_argument("folder", nargs="?", type=Path, default=Path.home() / "fewlabel-app", help="%(default)s")
    folder = parser.parse_args().folder.resolve()
    check_computer()
    try:
        commands = install(folder)
    except OSError as error:
        sys.exit(f"Could not install into {folder}: {error.strerror}. Name another: python install.py FOLDER")
    print(f"\nFewlabel is installed. Start it with {commands / 'fewlabel-window'}")


if __name__ == "__main__":
    main()
