"""Spreading per-student work over the machine's cores."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from grader.core.errors import GraderError
from grader.core.messages import Message, say

A = TypeVar("A")
B = TypeVar("B")

Progress = Callable[[Message, int, int], None]  # the task, the items done, and the items in all
_WORTH_A_PROCESS = 16  # items
_MOST_PROCESSES = 8


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # processes; by default, one for each core
    progress: Progress | None = None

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
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
        from multiprocessing import get_context

        pool = ProcessPoolExecutor(jobs, get_context("fork" if sys.platform == "linux" else "spawn"), _start_worker)
        try:
            yield from pool.map(function, items, chunksize=min(max(len(items) // (8 * jobs), 1), 32))
        except BrokenProcessPool:
            raise GraderError(say("course.worker_died")) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """A worker leaves Ctrl-C to its parent, and never outlives it: it would go on writing, and hold the lock."""
    from multiprocessing import parent_process

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(50_000)
