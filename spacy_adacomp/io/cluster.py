"""Doing tasks on a Ray cluster: one reader on this machine, and a pool of actors anywhere."""

import logging
import os
import pickle
import socket
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from .annotator import BatchError
from .extras import require
from .job import ChunkTask, Job, ScoredChunk, Worker, tasks
from .sources import InputFiles

#: Our tasks and results cross the cluster as one opaque row each, so that a chunk is scored
#: exactly as in one process. A user's mistake travels in their place, and is raised here.
Batch = dict[str, Any]
_MISTAKES = ValueError, OSError, BatchError
#: How often a chunk, or an actor's loading, is begun. Ray itself would try for ever.
MOST_ATTEMPTS = 3


def run_on_ray(
    address: str, job: Job, digest: str, source: InputFiles, start: int, actors: int | None
) -> Iterator[ScoredChunk]:
    """The results in order, from task number `start` on.

    Args:
        digest: That of a `Worker` here. One that differs has another model, and is an error.
        actors: By default one for each of the cluster's CPUs, or GPUs for a job on CUDA.
    """
    if job.model is not None and Path(job.model).is_dir():
        job = replace(job, model=os.path.abspath(job.model))
    job = replace(job, code=job.code and job.code.absolute())
    with _connect(address) as ray:
        resource = "GPU" if job.device == "cuda" else "CPU"
        if not (actors := actors or int(ray.cluster_resources().get(resource, 0))):
            raise ValueError(
                f"The Ray cluster has no {resource}. If it will grow, say how many actors to "
                "wait for with --n-process."
            )
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        attempts = _start_counting(ray, here)
        dataset = ray.data.from_items([_pack((source, start, os.getcwd()))["item"][0]])
        dataset.context.execution_options.preserve_order = True
        dataset.context.target_max_block_size = 1  # bytes: each task is a block of its own
        dataset = dataset.map_batches(_read, batch_size=1, num_cpus=0, label_selector=here)
        dataset = dataset.map_batches(
            _Actor,
            fn_constructor_args=(job, digest, attempts),
            batch_size=1,
            compute=ray.data.ActorPoolStrategy(size=actors),
            num_cpus=1,
            num_gpus=int(resource == "GPU"),
        )
        for batch in dataset.iter_batches(batch_size=None):
            for result in map(pickle.loads, batch["item"]):
                if isinstance(result, Exception):
                    raise result
                yield result


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    ray = require("ray", "--ray")
    context = require("ray.data", "--ray").DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise ValueError(f"Cannot join the Ray cluster at {address}: {error}") from None
    try:
        yield ray
    except ray.exceptions.RayError as error:
        raise ChildProcessError(f"Ray failed: {str(error).strip().splitlines()[-1]}") from None
    finally:
        ray.shutdown()


def _start_counting(ray: Any, node: dict[str, str]) -> Any:
    """An actor that remembers what the others had begun when they died."""
    most = MOST_ATTEMPTS

    class Attempts:  # a local class is sent whole, so its process need not import PyTorch
        def __init__(self) -> None:
            self._counts = Counter[object]()

        def may_begin(self, work: object) -> bool:
            self._counts[work] += 1
            return self._counts[work] <= most

        def finish(self, work: object) -> None:
            del self._counts[work]

    return ray.remote(Attempts).options(num_cpus=0, label_selector=node).remote()


def _pack(item: object) -> Batch:
    return {"item": [pickle.dumps(item)]}


def _read(batch: Batch) -> Iterator[Batch]:
    source, start, folder = pickle.loads(batch["item"][0])
    try:
        with chdir(folder):  # so that the rows name the input as the user did
            yield from map(_pack, islice(tasks(source), start, None))
    except _MISTAKES as error:
        yield _pack(error)


class _Actor:
    def __init__(self, job: Job, digest: str, attempts: Any) -> None:
        torch.set_num_threads(1)
        self._ray, self._attempts = require("ray", "--ray"), attempts
        actor = self._ray.get_runtime_context().get_actor_id()  # the same after a restart
        self._worker: Worker | Exception
        try:  # Ray would start an actor that raises here again and again
            with self._attempt(actor, "its actor keeps dying, perhaps for lack of memory."):
                self._worker = Worker(job)
            if self._worker.digest != digest:
                raise ValueError("its pipeline, or its spacy_adacomp, is not the same as here.")
        except Exception as error:
            self._worker = ValueError(f"On the Ray node {socket.gethostname()}: {error}")

    def __call__(self, batch: Batch) -> Batch:
        task = pickle.loads(batch["item"][0])
        if isinstance(task, Exception):
            return _pack(task)
        if isinstance(self._worker, Exception):
            return _pack(self._worker)
        try:
            with self._attempt(task.number, _blame(task)):
                return _pack(self._worker(task))
        except _MISTAKES as error:
            return _pack(error)

    @contextmanager
    def _attempt(self, work: object, message: str) -> Iterator[None]:
        if not self._ray.get(self._attempts.may_begin.remote(work)):
            raise ChildProcessError(message)
        yield
        self._attempts.finish.remote(work)


def _blame(task: ChunkTask) -> str:
    places = [row.place for row in task.chunk.rows] or ["the start"]
    return (
        f"Every actor died that began the rows from {places[0]} to {places[-1]}, perhaps for lack "
        "of memory. Shorten or remove the longest of them, and run the command again."
    )
