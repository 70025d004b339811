"""Doing tasks in several processes of this machine."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from .job import ChunkTask, Job, ScoredChunk, Worker

_worker: Worker | None = None


def run_in_processes(job: Job, tasks: Iterable[ChunkTask], count: int) -> Iterator[ScoredChunk]:
    """The results in order. Only a few tasks for each process are read ahead."""
    # Neither CUDA nor PyTorch's threads survive a fork.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start)
    pending: deque[Future[ScoredChunk]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(_do, job, task))
            while pending and (len(pending) > 2 * count or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise ChildProcessError(
            "A worker process died, perhaps for lack of memory. Try a lower --n-process."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start() -> None:
    gc.freeze()  # what has been imported need not be walked at each full collection
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A killed parent cannot stop its workers, which would wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(job: Job, task: ChunkTask) -> ScoredChunk:
    global _worker
    _worker = _worker or Worker(job)
    return _worker(task)
