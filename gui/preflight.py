"""On Linux, Qt aborts when it lacks a display or a system library. Say what to do instead.

Nothing is examined unless Qt has failed, so a good start costs no time and is never refused by mistake.
"""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from ..engine.cli import REFUSED
from ..engine.cli.common import say

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

WITHOUT_WINDOW = "To label a table without a window: fewlabel label FILE -o OUT"
# The libraries whose Debian package is not named after them.
DEBIAN_PACKAGES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0", "libz.so.1": "zlib1g"}


def load_qt() -> None:
    """Call this before anything else imports Qt."""
    if sys.platform == "linux":
        try:
            import_module("PySide6.QtWidgets")
        except ImportError as error:
            _refuse([str(error)])


def start_application() -> "QApplication":
    from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    # Qt's own warnings are held back until it has started, as they blame libxcb-cursor for any failure.
    held: list[str] = []

    def hold(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
        held.append(text.strip())
        if kind == QtMsgType.QtFatalMsg:
            _refuse(held)

    qInstallMessageHandler(hold if sys.platform == "linux" else None)
    application = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    for text in held:
        say(text)
    return application


def install_advice(libraries: Sequence[str]) -> str:
    debian = " ".join(sorted({_debian_package(library) for library in libraries}))
    fedora = " ".join(f"'{library}()(64bit)'" for library in libraries)
    return (
        f"The window needs system libraries that this computer lacks: {', '.join(libraries)}. Install them:\n"
        f"  Debian, Ubuntu:   sudo apt-get install {debian}\n"
        f"  Fedora, Red Hat:  sudo dnf install {fedora}"
    )


def _debian_package(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    return DEBIAN_PACKAGES.get(library, f"{name}{'-' if name[-1].isdigit() else ''}{version}")


def _refuse(qt_said: Sequence[str]) -> NoReturn:
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    display = os.environ.get("DISPLAY")
    causes = [install_advice(missing)] if (missing := _missing_libraries(platform)) else []
    if platform == "xcb" and not display:
        causes.append("There is no display to open the window on. Start it from a desktop, or connect with `ssh -X`.")
    elif platform == "xcb" and any("could not connect to display" in text for text in qt_said):
        causes.append(f"The display {display} does not answer. Start it from a desktop, or reconnect with `ssh -X`.")
    say("fewlabel: " + "\n".join([*(causes or ["The window could not start. Qt says:", *qt_said]), WITHOUT_WINDOW]))
    os._exit(REFUSED)  # Qt aborts as soon as its message handler returns or raises.


def _missing_libraries(platform: str) -> list[str]:
    """All of them at once: the loader's own error names only the first."""
    package = find_spec("PySide6")
    if not package or not package.submodule_search_locations:
        return []
    qt = Path(package.submodule_search_locations[0]) / "Qt"
    files = [*qt.glob("lib/libQt6Widgets.so*"), *qt.glob(f"plugins/platforms/libq{platform}*.so")]
    # The self-contained folder carries some system libraries itself.
    bundled = {"LD_LIBRARY_PATH": folder} if (folder := getattr(sys, "_MEIPASS", None)) else {}
    listing = subprocess.run(["ldd", *files], capture_output=True, text=True, env=os.environ | bundled).stdout
    return sorted(set(re.findall(r"(\S+) => not found", listing)))
