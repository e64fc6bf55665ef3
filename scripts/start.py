"""Set up `.venv` if need be, then start Fewlabel.

python scripts/start.py [FILE]         open the window
python scripts/start.py label ...      run any subcommand of `fewlabel`
python scripts/start.py --test [...]   run the tests; further arguments go to pytest
"""

import subprocess
import sys

if sys.version_info < (3, 11):  # noqa: UP036 - any Python may be the one that starts this script
    sys.exit("Fewlabel needs Python 3.11 or later, and this is Python " + sys.version.split()[0] + ".")

from environment import ROOT, set_up


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--test"]:
        python = set_up("test", "cluster")
        return subprocess.run([python, "-m", "pytest", *arguments[1:]], cwd=ROOT).returncode
    return subprocess.run([set_up(), ROOT / "main.py", *arguments]).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
