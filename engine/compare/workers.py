"""Do jobs on joblib's worker processes or on a Dask cluster. One job's failure never ends the others."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from ..base.problems import Cancel, Refusal
from ..base.streams import ensure_output_streams

Job = TypeVar("Job")

POLL_SECONDS = 0.1
CONNECT_SECONDS = 10
# One job runs while the next travels.
JOBS_PER_WORKER = 2
CLUSTER_LOST = "The cluster went away. The finished runs are kept: give the same command again to resume."
CRASHED = "Its worker process ended abruptly, most likely for lack of memory. Try fewer workers."


@dataclass(frozen=True)
class Failure:
    reason: str


class Pool(Protocol):
    @property
    def size(self) -> int: ...

    def submit(self, function: Callable[..., Any], shared: Any, argument: Any) -> Future[Any]:
        """Call `function(shared, argument)`. Many jobs have the same `shared`, and it may be large."""

    def close(self) -> None:
        """Abandon the unfinished jobs. A local pool starts afresh at the next `submit`."""


class LocalPool:
    def __init__(self, size: int) -> None:
        self.size = size
        self._executor: ProcessPoolExecutor | None = None

    def submit(self, function: Callable[..., Any], shared: Any, argument: Any) -> Future[Any]:
        if self._executor is None:
            # Unlike joblib's own way of starting a process, "spawn" works from a clone and in a frozen app.
            context = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(self.size, context=context, initializer=_prepare_worker)
        try:
            return self._executor.submit(function, shared, argument)
        except BrokenProcessPool as error:
            doomed: Future[Any] = Future()
            doomed.set_exception(error)
            return doomed

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None


def _prepare_worker() -> None:
    """One thread each: the workers already fill the cores, and sums then round alike for any number of them."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    threadpool_limits(1)
    ensure_output_streams()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class ClusterPool:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise Refusal("A cluster needs Dask. Install Fewlabel with its `cluster` extra.") from error
        # It would print a traceback for a lost connection, which is reported here in plain words.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Refusal(
                f"No Dask scheduler answered at {address} ({error}). Check the address, and that it is running."
            ) from error
        self.size = sum(self._client.nthreads().values())
        if not self.size:
            self._client.close()
            raise Refusal(f"The Dask scheduler at {address} has no workers. Start some, and try again.")
        self._executor = self._client.get_executor(pure=False)
        self._sent: dict[Any, Any] = {}

    def submit(self, function: Callable[..., Any], shared: Any, argument: Any) -> Future[Any]:
        if self._client.status != "running":
            raise Refusal(CLUSTER_LOST)
        if shared not in self._sent:
            # As a task, not scattered: the scheduler can then send it again if a worker is lost.
            self._sent[shared] = self._client.submit(_itself, shared, pure=False)
        return self._executor.submit(function, self._sent[shared], argument)

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _itself(value: Any) -> Any:
    return value


def distribute(
    pool: Pool, jobs: Iterable[Job], submit: Callable[[Job], Future[Any]], cancel: Cancel
) -> Generator[tuple[Job, Any], None, None]:
    """Yield each job with its result or a `Failure`, as they finish."""
    waiting = deque(jobs)
    while waiting:
        suspects = yield from _until_crash(waiting, JOBS_PER_WORKER * pool.size, submit, cancel)
        # A crash takes every running job with it. Only one that also crashes alone is to blame.
        if suspects:
            pool.close()
        for job in suspects:
            if (yield from _until_crash(deque([job]), 1, submit, cancel)):
                pool.close()
                yield job, Failure(CRASHED)


def _until_crash(
    waiting: deque[Job], at_once: int, submit: Callable[[Job], Future[Any]], cancel: Cancel
) -> Generator[tuple[Job, Any], None, list[Job]]:
    """Work through `waiting`; if a worker crashes, return the jobs that were lost."""
    running: dict[Future[Any], Job] = {}
    while waiting or running:
        cancel.check()
        while waiting and len(running) < at_once:
            job = waiting.popleft()
            running[submit(job)] = job
        for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
            if future.cancelled():
                raise Refusal(CLUSTER_LOST)
            error = future.exception()
            if isinstance(error, BrokenProcessPool):
                return list(running.values())
            yield running.pop(future), future.result() if error is None else _failure(error)
    return []


def _failure(error: BaseException) -> Failure:
    return Failure(str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}")
