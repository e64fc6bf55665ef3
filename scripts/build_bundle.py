"""Build a self-contained folder for computers with no Python, on the system that it is for."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from environment import DIST, ROOT, add_model, build_wheel, install_wheel, run

PARTS = ROOT / "scripts" / "bundle"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # An environment of its own, or PyInstaller would take in whatever a dependency can optionally import.
        python = install_wheel(scratch / "venv", build_wheel(scratch), "bundle")
        add_model(scratch / "model")
        # This plugin would bring in the building computer's GTK, which fails against another desktop's settings.
        for plugin in scratch.glob("venv/lib/*/site-packages/PySide6/Qt/plugins/platformthemes/libqgtk3.so"):
            plugin.unlink()
        options = ["--noconfirm", "--log-level=WARN", "--distpath", DIST]
        run(python, "-m", "PyInstaller", *options, PARTS / "fewlabel.spec", cwd=scratch)
    if sys.platform == "linux":
        shutil.copy(PARTS / "add-to-menu.sh", DIST / "Fewlabel")
    result = DIST / ("Fewlabel.app" if sys.platform == "darwin" else "Fewlabel")
    print(f"Copy {result} to the other computer. Its fewlabel-window opens the app.")


if __name__ == "__main__":
    main()
