"""Check style, types and the import rules of pyproject.toml: `python scripts/check.py`."""

import subprocess
import sys
from pathlib import Path

from environment import ROOT, set_up

CONFIG = ROOT / "pyproject.toml"


def linked_package() -> Path:
    """mypy and import-linter name a module by its path, so show them the folders inside one called `fewlabel`."""
    package = ROOT / ".check" / "fewlabel"
    package.mkdir(parents=True, exist_ok=True)
    for name in ("engine", "gui"):
        if not (package / name).is_symlink():
            (package / name).symlink_to(Path("..", "..", name), target_is_directory=True)
    return package.parent


def main() -> int:
    tools, linked = set_up("check", "test", "cluster").parent, linked_package()
    scripts = [str(script) for script in sorted((ROOT / "scripts").rglob("*.py"))]
    checks = [
        (ROOT, "ruff", ["check"]),
        (ROOT, "ruff", ["format", "--check"]),
        (linked, "mypy", ["--config-file", str(CONFIG), "fewlabel", *scripts]),
        (linked, "lint-imports", [str(CONFIG), "--no-logo"]),
    ]
    # All run even if one fails, so that one pass shows every fault.
    codes = [subprocess.run([tools / tool, *options], cwd=folder).returncode for folder, tool, options in checks]
    return int(any(codes))


if __name__ == "__main__":
    sys.exit(main())
