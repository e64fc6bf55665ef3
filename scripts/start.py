"""Set up `.venv` if need be, then start Fewlabel.

python scripts/start.py [FILE]         open the window
python scripts/start.py label ...      run any subcommand of `fewlabel`
python scripts/start.py --test [...]   run the tests; further arguments go to pytest
"""

import os
import signal
import subprocess
import sys

if sys.version_info < (3, 11):  # noqa: UP036 - any Python may be the one that starts this script
    sys.exit("Fewlabel needs Python 3.11 or later, and this is Python " + sys.version.split()[0] + ".")

from environment import ROOT, set_up

LOAD_QT = "from fewlabel.gui.preflight import load_qt; load_qt()"
ON_ALL_CORES = ["--numprocesses", "auto", "--maxprocesses", "4", "--dist", "worksteal"]


def run_tests(options: list[str]) -> int:
    python = set_up("test", "cluster")
    # Without this, a missing system library would show as a traceback from pytest's Qt plugin.
    refused = subprocess.run([python, "-c", LOAD_QT], env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}).returncode
    return refused or subprocess.run([python, "-m", "pytest", *(options or ON_ALL_CORES)], cwd=ROOT).returncode


def run_app(arguments: list[str]) -> int:
    python = set_up()
    # Ctrl-C is the app's to answer; here it would kill the app in the middle of a write.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.run([python, ROOT / "main.py", *arguments]).returncode


if __name__ == "__main__":
    sys.exit(run_tests(sys.argv[2:]) if sys.argv[1:2] == ["--test"] else run_app(sys.argv[1:]))
