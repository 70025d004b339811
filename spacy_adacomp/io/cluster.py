"""Doing tasks on a Ray cluster: one reader on this machine, and a pool of actors anywhere."""

import logging
import os
import pickle
import socket
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from .extras import require
from .job import Job, Result, Worker, tasks
from .sources import Source

#: Our tasks and results cross the cluster as one opaque row each, so that a chunk is scored
#: exactly as in one process. A user's mistake travels in their place, and is raised here.
Batch = dict[str, Any]
_MISTAKES = ValueError, OSError


def run_on_ray(
    address: str, job: Job, digest: str, source: Source, start: int, actors: int | None
) -> Iterator[Result]:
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
        dataset = ray.data.from_items([_pack((source, start, os.getcwd()))["item"][0]])
        dataset.context.execution_options.preserve_order = True
        dataset.context.target_max_block_size = 1  # bytes: each task is a block of its own
        dataset = dataset.map_batches(_read, batch_size=1, num_cpus=0, label_selector=here)
        dataset = dataset.map_batches(
            _Actor,
            fn_constructor_args=(job, digest),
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
    def __init__(self, job: Job, digest: str) -> None:
        torch.set_num_threads(1)
        self._worker: Worker | Exception
        try:  # Ray would start an actor that raises here again and again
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
            return _pack(self._worker(task))
        except _MISTAKES as error:
            return _pack(error)
