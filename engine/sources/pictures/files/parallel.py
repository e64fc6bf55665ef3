"""Work through files on all cores, and say how long it will take."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import joblib

from ....base.progress import Meter

Item = TypeVar("Item")
Result = TypeVar("Result")

_QUEUED_PER_CORE = 4
_SECONDS_PER_REPORT = 1.0


def each(work: Callable[[Item], Result], items: Sequence[Item], meter: Meter, doing: str) -> Iterator[Result]:
    """The results in order. Threads are enough, as decoding, hashing and the model all release Python's lock."""
    cores, waiting = joblib.cpu_count(), iter(items)
    began, reported = time.monotonic(), -_SECONDS_PER_REPORT
    pool = ThreadPoolExecutor(cores)
    try:
        queued = deque(pool.submit(work, item) for item in islice(waiting, cores * _QUEUED_PER_CORE))
        for done in range(len(items)):
            meter.check()
            if (elapsed := time.monotonic() - began) >= reported + _SECONDS_PER_REPORT:
                reported, now = elapsed, meter.part(0, 1)
                left = f", {_duration(elapsed * (len(items) - done) / done)} left" if done else ""
                now.text = f"{doing} {done + 1:,} of {len(items):,}{left}"
                now.at(done / len(items))
            yield queued.popleft().result()
            queued.extend(pool.submit(work, item) for item in islice(waiting, 1))
    finally:
        pool.shutdown(cancel_futures=True)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
