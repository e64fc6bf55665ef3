"""Gather the license of everything that goes into the self-contained folder."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path

LICENSE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
CODE_SUFFIXES = (".py", ".pyc", ".pyi")
INTRODUCTION = """\
Fewlabel is distributed with the software below, each part under its own license.

Qt and PySide6 are used unchanged under the GNU Lesser General Public License, version 3. They are separate
libraries in this folder, and may be replaced by other builds. The Qt Project publishes their source."""


def write_notices(path: Path, bundled: Sequence[Path]) -> None:
    """`bundled` lists the modules and libraries in the folder, by where they were taken from."""
    notices = [_python(), _model(), *_packages(bundled), *_system_libraries(bundled)]
    sections = (f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text.strip()}" for title, text in notices)
    path.write_text("\n\n\n".join([INTRODUCTION, *sections]) + "\n", encoding="utf-8")


def _python() -> tuple[str, str]:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return f"Python {platform.python_version()}", _read(Path(folder, "LICENSE.txt"))


def _model() -> tuple[str, str]:
    title = "The picture model: facebook/dinov2-small, converted to ONNX with its weights rounded to integers"
    return title, _read(Path("model", "dinov2-small-LICENSE.txt"))


def _packages(bundled: Sequence[Path]) -> Iterator[tuple[str, str]]:
    taken = set(bundled)
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        files = [Path(file.locate()) for file in package.files or ()]
        # PyInstaller's own part is the program that starts the rest.
        if package.name != "fewlabel" and (package.name == "pyinstaller" or taken.intersection(files)):
            yield f"{package.name} {package.version}", "\n\n".join([_declared(package), *_license_texts(package)])


def _declared(package: Distribution) -> str:
    facts = package.metadata
    classifiers = [line for line in facts.get_all("Classifier", []) if line.startswith("License")]
    return "\n".join(facts.get_all("License-Expression") or facts.get_all("License") or classifiers)


def _license_texts(package: Distribution) -> Iterator[str]:
    for file in package.files or ():
        if LICENSE_FILE.search(str(file)) and file.suffix not in CODE_SUFFIXES:
            yield f"--- {file} ---\n\n{_read(Path(file.locate()))}"


def _system_libraries(bundled: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """Those of the building computer. Debian and its kin record their licenses; elsewhere they are only named."""
    outside = [file for file in bundled if file.is_absolute() and not _belongs_to_python(file)]
    if not shutil.which("dpkg-query"):
        yield "System libraries", "\n".join(sorted(file.name for file in outside))
        return
    patterns = [f"*/{file.resolve().parent.name}/{file.resolve().name}" for file in outside]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    for package in sorted({line.split(":")[0] for line in owners.splitlines() if not line.startswith("diversion")}):
        yield package, _read(Path("/usr/share/doc", package, "copyright"))
    # Debian's records point to these, and Qt's wheels name the LGPL without holding it.
    for file in sorted(Path("/usr/share/common-licenses").iterdir()):
        if not file.is_symlink():
            yield file.name, _read(file)


def _belongs_to_python(file: Path) -> bool:
    return file.is_relative_to(sys.prefix) or file.is_relative_to(sysconfig.get_path("stdlib"))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
