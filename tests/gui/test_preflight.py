import os
import shutil
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest

from fewlabel.gui.preflight import install_advice

MAIN = Path(__file__).parents[2] / "main.py"

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt needs no display or system library")


@pytest.fixture
def start(tmp_path):
    """Run `fewlabel` with no display but the one that `variables` name."""
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and not name.startswith("QT_")}
    bare.pop("XDG_SESSION_TYPE", None)
    bare |= dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path / "home"))

    def start(*arguments, **variables):
        command = [sys.executable, MAIN, *arguments]
        return subprocess.run(command, env=bare | variables, capture_output=True, text=True, timeout=120)

    return start


@pytest.fixture
def qt_without_libraries(tmp_path):
    """A folder with a copy of PySide6 that needs two libraries which no computer has."""
    copy = tmp_path / "packages" / "PySide6"
    shutil.copytree(Path(PySide6.__file__).parent, copy, copy_function=os.symlink)
    for name, needed, absent in (
        ("lib/libQt6Gui.so.6", b"libEGL.so.1", b"libNIL.so.1"),
        ("plugins/platforms/libqxcb.so", b"libxcb-cursor.so.0", b"libxcb-absent.so.0"),
    ):
        library = copy / "Qt" / name
        content = library.read_bytes().replace(needed, absent)
        library.unlink()
        library.write_bytes(content)
    return str(copy.parent)


@linux_only
@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({}, "There is no display"),
        ({"DISPLAY": "nonsense"}, "The display nonsense does not answer"),
        ({"QT_QPA_PLATFORM": "nonsense"}, 'Qt platform plugin "nonsense"'),
    ],
)
def test_a_window_that_cannot_open_says_why(start, variables, cause):
    done = start(**variables)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "fewlabel label FILE" in done.stderr


@linux_only
def test_every_missing_library_is_named_at_once(start, qt_without_libraries):
    done = start(PYTHONPATH=qt_without_libraries)
    [command] = [line for line in done.stderr.splitlines() if "apt-get install" in line]
    assert done.returncode == 2
    assert {"libnil1", "libxcb-absent0"} <= set(command.split())
    assert "Traceback" not in done.stderr


@linux_only
def test_a_subcommand_needs_neither_qt_nor_a_display(start, qt_without_libraries, clumps, write_table, read_export):
    X, _, given = clumps()
    table = write_table(X, given)
    out = table.with_name("out.csv")
    done = start("label", table, "-o", out, "--method", "supervised", PYTHONPATH=qt_without_libraries)
    assert done.returncode == 0, done.stderr
    assert all(row["fewlabel_label"] for row in read_export(out))


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libxcb-cursor.so.0", "libxcb-cursor0"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libdbus-1.so.3", "libdbus-1-3"),
        ("libgthread-2.0.so.0", "libglib2.0-0"),
    ],
)
def test_libraries_are_given_their_debian_names(library, package):
    assert f"apt-get install {package}\n" in install_advice([library])
