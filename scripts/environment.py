"""The clone's own `.venv`, kept in step with the lock file. It needs only the standard library."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOCK = ROOT / "requirements.lock"
VENV = ROOT / ".venv"


def python_of(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(*extras: str) -> Path:
    """Install the clone with these extras at the locked versions, unless that is done. Return its Python."""
    python, record = python_of(VENV), VENV / "fewlabel-installed.txt"
    installed = set(record.read_text().split()) if record.exists() and python.exists() else set()
    wanted = {_fingerprint(), *extras}
    if wanted <= installed:
        return python
    print(f"Setting up {VENV}. This takes a few minutes, once.", file=sys.stderr, flush=True)
    if not python.exists() or subprocess.run([python, "-m", "pip", "--version"], capture_output=True).returncode:
        venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
    project = f".[{','.join(extras)}]" if extras else "."
    install = ["install", "--disable-pip-version-check", "--constraint", LOCK.name, "--editable", project]
    if subprocess.run([python, "-m", "pip", *install], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The setup failed: pip's message is above. To install with no network, see docs/install.md.")
    record.write_text("\n".join(wanted | installed if _fingerprint() in installed else wanted))
    return python


def run(*command: object, cwd: Path = ROOT) -> None:
    """Run one step of a script, and end the script if it fails."""
    if code := subprocess.run([str(word) for word in command], cwd=cwd).returncode:
        sys.exit(code)


def _fingerprint() -> str:
    """The install points at the clone's folder, so moving the clone outdates it too."""
    return hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
