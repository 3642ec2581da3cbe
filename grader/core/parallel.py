"""Spreading per-student work over the machine's cores."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from grader.core.errors import GraderError
from grader.core.messages import Message, say

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

A = TypeVar("A")
B = TypeVar("B")

Progress = Callable[[Message, int, int], None]  # the task, the items done, and the items in all
_WORTH_A_PROCESS = 16  # items
_MOST_PROCESSES = 8


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # processes; by default, one for each core
    progress: Progress | None = None
    may_fork: bool = True  # not for a library with threads of its own, which Python cannot see

    def map(self, task: Message, function: Callable[[A], B], items: Sequence[A]) -> list[B]:
        results = []
        for result in self._results(function, items):
            results.append(result)
            if self.progress:
                self.progress(task, len(results), len(items))
        return results

    def _results(self, function: Callable[[A], B], items: Sequence[A]) -> Iterator[B]:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        jobs = min(self.jobs or min(cores, _MOST_PROCESSES), len(items) // _WORTH_A_PROCESS)
        if jobs < 2:
            yield from map(function, items)
            return
        try:
            with _pool(jobs, self.may_fork) as pool:
                yield from pool.map(function, items, chunksize=min(max(len(items) // (8 * jobs), 1), 32))
        except BrokenExecutor:
            raise GraderError(say("course.worker_died")) from None


@contextmanager
def _pool(jobs: int, may_fork: bool) -> Iterator[Executor]:
    """Forking is quickest, but a fork beside other threads can inherit a lock that nobody will release.

    loky starts fresh processes and, unlike the standard library, does not run the caller's script again in each.
    """
    from multiprocessing import Pipe, get_context

    ends = Pipe(duplex=False)
    with ends[0], ends[1]:
        if may_fork and sys.platform == "linux" and threading.active_count() == 1:
            from concurrent.futures import ProcessPoolExecutor

            forked = ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, ends)
            try:
                yield forked
            finally:
                forked.shutdown(cancel_futures=True)
        else:
            import loky

            fresh = loky.ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=ends)
            try:
                yield fresh
            except BaseException:
                fresh.shutdown(kill_workers=True)
                raise
            fresh.shutdown()


def _start_worker(lifeline: "Connection", parents_end: "Connection") -> None:
    """A worker leaves Ctrl-C to its parent, and never outlives it: it would go on writing, and hold the lock."""

    def follow_parent() -> None:
        lifeline.poll(None)  # nothing is ever sent, so this returns when the parent's end is closed
        os._exit(1)

    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(50_000)
