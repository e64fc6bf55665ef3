"""Label workbooks, then sort each export in LibreOffice: `python scripts/libreoffice/check_exports.py FILE...`.

The first column of each table must name its rows, and the next two must hold numbers. It needs `soffice`, and a Python
that can import LibreOffice's `uno`, which `--python` names.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from fewlabel.engine import cli


def export_twice(source: Path, folder: Path) -> list[Path]:
    """An export, and an export of that export with more columns."""
    once, twice = (folder / f"{source.name}-{word}.xlsx" for word in ("once", "twice"))
    for arguments in ([source, "-o", once], [once, "-o", twice, "--probabilities"]):
        if cli.main(["label", "--method", "supervised", *map(str, arguments)], open_window=lambda _: 1):
            sys.exit(f"{source} was refused.")
    return [once, twice]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--python", default="/usr/bin/python3")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        exports = [export for source in options.files for export in export_twice(source, Path(scratch))]
        command = [options.python, Path(__file__).with_name("sort.py"), *exports]
        sys.exit(subprocess.run(command, check=False).returncode)
