"""Features by the content of their picture, so that a stopped job resumes and a moved file costs nothing."""

import os
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

import platformdirs

# The cache only saves time, so one that is locked, damaged or on a full disk must not stop the work.
_UNUSABLE = (sqlite3.Error, OSError)


def cache_file() -> Path:
    return Path(os.environ.get("FEWLABEL_CACHE") or platformdirs.user_cache_path("fewlabel", False), "pictures.sqlite")


def recall(keys: Iterable[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    with suppress(*_UNUSABLE), closing(_connect()) as cache:
        for key in keys:
            found.update(cache.execute("SELECT key, record FROM records WHERE key = ?", (key,)))
    return found


def remember(records: Mapping[str, bytes]) -> None:
    with suppress(*_UNUSABLE), closing(_connect()) as cache, cache:
        cache.executemany("INSERT OR REPLACE INTO records VALUES (?, ?)", records.items())


def _connect() -> sqlite3.Connection:
    cache_file().parent.mkdir(parents=True, exist_ok=True)
    cache = sqlite3.connect(cache_file())
    cache.execute("CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, record BLOB NOT NULL)")
    return cache
