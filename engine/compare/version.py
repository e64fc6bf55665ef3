"""The release that made a score: another release's methods may score differently."""

from importlib import metadata

try:
    VERSION = metadata.version("fewlabel")
except metadata.PackageNotFoundError:  # run from a clone
    VERSION = "unreleased"
