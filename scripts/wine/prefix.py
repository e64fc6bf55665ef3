"""A Wine prefix with a Windows Python in it, on a display of its own. Written for Wine 8."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

PYTHON_VERSION = "3.12"
ICU_VERSION = 78
# Wine's debugger would wait for ever after a crash, and its C runtime lacks functions that numpy calls.
OVERRIDES = "mscoree,mshtml,winedbg.exe=;ucrtbase,mscms=n,b"
# The prefix has no fonts of its own for tests that run with no screen.
FONTS = "/usr/share/fonts/truetype/dejavu"
RETURN_ZERO = "return_zero"
_ICU_CONVERTER = (
    "open close reset getMaxCharSize getName getStandardName getAvailableName countAvailable getToUCallBack "
    "setToUCallBack getFromUCallBack setFromUCallBack cbToUWriteUChars cbFromUWriteUChars toUnicode fromUnicode "
    "toUCountPending fromUCountPending"
)
_ICU_NAMES = [f"ucnv_{name}" for name in _ICU_CONVERTER.split()] + [
    f"UCNV_{way}_U_CALLBACK_SUBSTITUTE" for way in ("TO", "FROM")
]
_COLOR_NAMES = ("OpenColorProfileW", "CloseColorProfile", "GetColorProfileFromHandle", "WcsCreateIccProfile")
# What Qt and Rust code take from Windows 10 and Wine lacks: each library's functions, and what does their job.
STAND_INS = {
    "bcryptprimitives.dll": {"ProcessPrng": "advapi32.SystemFunction036"},
    "icuuc.dll": {name: f"icuuc{ICU_VERSION}.{name}_{ICU_VERSION}" for name in _ICU_NAMES},
    "mscms.dll": dict.fromkeys(_COLOR_NAMES, RETURN_ZERO),
}


@dataclass(frozen=True)
class Wine:
    drive: Path
    environment: Mapping[str, str]

    @property
    def python(self) -> Path:
        return self.drive / "python" / "python.exe"

    def run(self, *command: Path | str, cwd: Path | None = None, seconds: int = 900) -> None:
        """Run a Windows program, and end the script if it fails."""
        words = [self._windows_path(word) if isinstance(word, Path) else word for word in command]
        # Python under Wine cannot start with its output sent to a file, so it goes through a pipe.
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = subprocess.Popen(["wine", *words], cwd=cwd, env=self.environment, **pipes)  # type: ignore[call-overload]
        # Wine's services may hold the pipe open after the program has ended.
        echo = Thread(target=_echo, args=[process.stdout.fileno()], daemon=True)
        echo.start()
        try:
            code = process.wait(seconds)
        except subprocess.TimeoutExpired:
            sys.exit(f"{' '.join(words)} did not end within {seconds} s.")
        echo.join(1)
        if code:
            sys.exit(f"{' '.join(words)} ended with status {code}.")

    def _windows_path(self, path: Path) -> str:
        rooted = f"C:/{path.relative_to(self.drive)}" if path.is_relative_to(self.drive) else f"Z:{path}"
        return rooted.replace("/", "\\")


@contextmanager
def running_wine(folder: Path) -> Iterator[Wine]:
    """The prefix in `folder`, which is made on first use. All that runs in it ends with the block."""
    prefix = folder / "prefix"
    prefix.mkdir(parents=True, exist_ok=True)
    with _display() as display:
        own = {"DISPLAY": display, "WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": OVERRIDES}
        # Wine passes on a variable of Qt's only with this prefix.
        own["WINEQT_QPA_FONTDIR"] = f"Z:{FONTS}"
        if models := os.environ.get("FEWLABEL_MODELS"):
            own["FEWLABEL_MODELS"] = f"Z:{Path(models).resolve()}"
        wine = Wine(prefix / "drive_c", os.environ | own | {"LANG": "C.UTF-8"})
        subprocess.run(["wineserver", "--persistent"], env=wine.environment, check=True)
        try:
            if not wine.python.exists():
                _set_up(wine)
            yield wine
        finally:
            subprocess.run(["wineserver", "--kill"], env=wine.environment)


@contextmanager
def _display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1500x950x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def _set_up(wine: Wine) -> None:
    print("Setting up Wine. This takes a few minutes, once.", flush=True)
    wine.run("wineboot", "--init")
    wine.run("winecfg", "-v", "win10")
    system = wine.drive / "windows" / "system32"
    with tempfile.TemporaryDirectory(dir=wine.drive) as name:
        scratch = Path(name)
        _fetch(scratch / "icu", "--no-deps", f"icu={ICU_VERSION}")
        for part in ("uc", "dt"):
            shutil.copy(scratch / "icu" / "Library" / "bin" / f"icu{part}{ICU_VERSION}.dll", system)
        for library, functions in STAND_INS.items():
            _link(system / library, functions, scratch)
        python = scratch / "python"
        _fetch(python, f"python={PYTHON_VERSION}", "ucrt")
        # Made for Linux by the installer; to Wine, `lib` would hide `Lib`.
        for stray in ("lib", "bin"):
            shutil.rmtree(python / stray, ignore_errors=True)
        # Wine aborts on a WMI query, and Python does without this module.
        (python / "DLLs" / "_wmi.pyd").unlink()
        # Last, as it marks the prefix as whole.
        python.rename(wine.python.parent)


def _fetch(folder: Path, *packages: str) -> None:
    source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    subprocess.run(["micromamba", "create", "--quiet", "--yes", *source, "--prefix", folder, *packages], check=True)


def _link(library: Path, functions: Mapping[str, str], scratch: Path) -> None:
    code, exports = scratch / "code.o", scratch / "exports.def"
    assembly = f".globl {RETURN_ZERO}\n{RETURN_ZERO}:\n xor %eax, %eax\n ret\n"
    subprocess.run(["x86_64-w64-mingw32-as", "-o", code], input=assembly, text=True, check=True)
    lines = [f"LIBRARY {library.name}", "EXPORTS", *(f"{name} = {target}" for name, target in functions.items())]
    exports.write_text("\n".join(lines) + "\n")
    # Wine's own may be a link into its installation.
    library.unlink(missing_ok=True)
    subprocess.run(["x86_64-w64-mingw32-ld", "--shared", "--entry", "0", "-o", library, code, exports], check=True)


def _echo(descriptor: int) -> None:
    while chunk := os.read(descriptor, 4096):
        os.write(sys.stdout.fileno(), chunk)
