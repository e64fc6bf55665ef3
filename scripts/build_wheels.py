"""Build a folder from which Fewlabel installs with no network, for any platform, on any platform."""

import argparse
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from environment import DIST, LOCK, PIP, ROOT, add_model, build_wheel, run, set_up

OLDEST_MACOS = "15"


@dataclass(frozen=True)
class Platform:
    system: str  # as `platform.system()` names it
    uv_name: str
    wheel_tags: tuple[str, ...]


PLATFORMS = {
    # pip takes the wheels of older systems by itself for macOS, but for Linux each must be named.
    "linux": Platform(
        "Linux",
        "x86_64-manylinux_2_34",
        (*(f"manylinux_2_{glibc}_x86_64" for glibc in range(34, 16, -1)), "manylinux2014_x86_64"),
    ),
    "windows": Platform("Windows", "x86_64-pc-windows-msvc", ("win_amd64",)),
    "macos": Platform("Darwin", "aarch64-apple-darwin", (f"macosx_{OLDEST_MACOS}_0_arm64",)),
}


def build(name: str, python_version: str) -> Path:
    platform, python = PLATFORMS[name], set_up("package")
    folder = DIST / f"fewlabel-{name}-python{python_version}"
    shutil.rmtree(folder, ignore_errors=True)
    wheels, requirements = folder / "wheels", folder / "requirements.txt"
    wheels.mkdir(parents=True)
    # pip would choose the packages by this computer's system and Python; uv can choose for another's.
    resolve = ["pip", "compile", "pyproject.toml", "--quiet", "--no-header", "--no-annotate", "--constraint", LOCK.name]
    target = ["--python-version", python_version]
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = f"{OLDEST_MACOS}.0"
    run(python, "-m", "uv", *resolve, *target, "--python-platform", platform.uv_name, "--output-file", requirements)
    # With pip's own wheel, the folder also installs where Python came without pip.
    download = ["download", "--quiet", "--no-deps", "--prefer-binary", "--requirement", requirements, "pip"]
    run(python, *PIP, *download, *target, *(f"--platform={tag}" for tag in platform.wheel_tags), "--dest", wheels)
    for source in wheels.glob("*.tar.gz"):
        run(python, *PIP, "wheel", "--quiet", "--no-deps", "--wheel-dir", wheels, source)
        if not any(wheels.glob(f"{source.name.removesuffix('.tar.gz')}-*-none-any.whl")):
            sys.exit(f"{source.name} needs compiling, and has no wheel for that system. Try an older --python.")
        source.unlink()
    build_wheel(wheels)
    add_model(folder / "model")
    (folder / "target.json").write_text(json.dumps({"system": platform.system, "python": python_version}))
    # Last, so that a build that failed leaves nothing to run.
    shutil.copy(ROOT / "scripts" / "offline" / "install.py", folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platform", choices=PLATFORMS, help="Linux or Windows on x86-64, or macOS on Apple silicon.")
    parser.add_argument(
        "--python",
        choices=[f"3.{minor}" for minor in range(11, 20)],
        default=f"3.{sys.version_info.minor}",
        metavar="3.N",
        help="The other computer's Python. Default: %(default)s.",
    )
    options = parser.parse_args()
    folder = build(options.platform, options.python)
    print(f"Copy {folder} to the other computer, and there run: python install.py")


if __name__ == "__main__":
    main()
