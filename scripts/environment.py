"""Python environments at the lock file's versions, made with the standard library alone."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOCK = ROOT / "requirements.lock"
VENV = ROOT / ".venv"
DIST = ROOT / "dist"
PIP = ("-m", "pip", "--disable-pip-version-check")


def python_of(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(*extras: str) -> Path:
    """Install the clone into `.venv` with these extras, unless that is done. Return its Python."""
    python, record = python_of(VENV), VENV / "fewlabel-installed.txt"
    installed = set(record.read_text().split()) if record.exists() and python.exists() else set()
    wanted = {_fingerprint(), *extras}
    if wanted <= installed:
        return python
    print(f"Setting up {VENV}. This takes a few minutes, once.", file=sys.stderr, flush=True)
    if not python.exists() or subprocess.run([python, *PIP, "--version"], capture_output=True).returncode:
        _create(VENV)
    project = f".[{','.join(extras)}]" if extras else "."
    install = ["install", "--constraint", LOCK.name, "--editable", project]
    if subprocess.run([python, *PIP, *install], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The setup failed: pip's message is above. To install with no network, see docs/install.md.")
    record.write_text("\n".join(wanted | installed if _fingerprint() in installed else wanted))
    return python


def build_wheel(folder: Path) -> Path:
    """By way of a source archive, so that no file left from an earlier build gets in."""
    with tempfile.TemporaryDirectory() as scratch:
        run(set_up("package"), "-m", "build", "--quiet", "--outdir", scratch)
        [wheel] = Path(scratch).glob("*.whl")
        return Path(shutil.copy(wheel, folder))


def install_wheel(folder: Path, wheel: Path, extra: str = "") -> Path:
    """Make a new environment in `folder` with only the wheel and what it needs. Return its Python."""
    _create(folder)
    wanted = f"{wheel}[{extra}]" if extra else wheel
    run(python_of(folder), *PIP, "install", "--quiet", "--no-compile", "--constraint", LOCK, wanted)
    return python_of(folder)


def add_model(folder: Path) -> None:
    """Download the picture model into `folder`, with its license."""
    os.environ["FEWLABEL_MODELS"] = str(folder)
    run(set_up(), "main.py", "get-model")


def run(*command: object, cwd: Path = ROOT) -> None:
    """Run one step of a script, and end the script if it fails."""
    if code := subprocess.run([str(word) for word in command], cwd=cwd).returncode:
        sys.exit(code)


def _create(folder: Path) -> None:
    venv.create(folder, with_pip=True, clear=True, symlinks=os.name != "nt")


def _fingerprint() -> str:
    """The install points at the clone's folder, so moving the clone outdates it too."""
    return hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
