"""Processes that read and align the training batches, so that a GPU need not wait for Python."""

import gc
import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

from spacy.language import Language
from spacy.training import Example, loop
from thinc.api import Model
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ...io.processes import exit_with_parent
from ...nn.batch import Source
from ...pipeline.component import AdaComp
from ...pipeline.gold import has_gold
from ...pipeline.learning import TrainingBatch, prepare
from ..corpus.shards import TaughtCorpus
from .seeding import seed_host

#: Keep the seeds of epochs and of batches apart from each other, and from those of steps.
_EPOCHS, _BATCHES = 1, 2
#: Batches that a worker keeps ready. It makes none while its batcher fills a buffer.
_AHEAD = 32


def find_learner(nlp: Language, settings: dict[str, Any]) -> AdaComp:
    """The component that workers will feed. They send no Docs back, which limits the config."""
    trained = [
        pipe
        for name, pipe in nlp.pipeline
        if name not in settings["frozen_components"]
        and isinstance(getattr(pipe, "model", None), Model)
    ]
    learner = trained[0] if len(trained) == 1 else None
    if not isinstance(learner, AdaComp) or learner.state.shim.network.encoder.reads_docs:
        need = "one adacomp component, with no tok2vec or tags, to be all that is trained"
    elif settings["annotating_components"] or settings["accumulate_gradient"] != 1:
        need = "`training.annotating_components` to be empty and `accumulate_gradient` to be 1"
    elif "fork" not in multiprocessing.get_all_start_methods():
        need = "a system that can fork"
    else:
        return learner
    raise ValueError(f"--workers needs {need}.")


@dataclass
class Exercises(IterableDataset):
    """A run's batches, each with its epoch. Every worker draws the same epoch, and takes a part.

    Args:
        settings: The config's resolved `[training]`.
        done: The last step of a checkpoint. Up to it, a batch may be None.
    """

    nlp: Language
    learner: AdaComp
    corpus: Callable[[Language], Iterable[Example]]
    settings: dict[str, Any]
    done: int

    def from_workers(self, workers: int) -> Iterator[tuple[int, TrainingBatch | None]]:
        self.learner.ready()
        gc.collect()  # a child must not free a tensor that is on the GPU
        loader = DataLoader(
            self,
            batch_size=None,
            num_workers=workers,
            collate_fn=_as_it_is,
            multiprocessing_context="fork",
            prefetch_factor=_AHEAD,
        )
        for item in loader:
            if isinstance(item, Exception):
                raise item
            epoch, exercise = item
            if exercise is not None:
                exercise.batch.source = Source(self.nlp.vocab, [])
            yield epoch, exercise

    def __iter__(self) -> Iterator[tuple[int, TrainingBatch | None] | Exception]:
        worker = get_worker_info()
        assert worker is not None
        exit_with_parent()
        try:
            yield from self._prepare(worker.id, worker.num_workers)
        except (ValueError, OSError) as error:  # PyTorch would put a traceback in its message
            yield error

    def _prepare(self, first: int, stride: int) -> Iterator[tuple[int, TrainingBatch | None]]:
        nlp, settings, epochs = self.nlp, self.settings, count()

        def read_part(nlp: Language) -> Iterable[Example]:
            seed_host(settings["seed"], next(epochs), _EPOCHS)
            if isinstance(self.corpus, TaughtCorpus):  # its examples are slow to make
                return self.corpus(nlp, slice(first, None, stride))
            return islice(self.corpus(nlp), first, None, stride)

        batches = loop.create_train_batches(
            nlp, read_part, settings["batcher"], settings["max_epochs"]
        )
        # Batches are taken from the workers in turn, so each one's step is at most its number.
        for number, (epoch, examples) in zip(count(first, stride), batches):
            exercise = self._exercise(examples) if number > self.done else None
            yield epoch, exercise
            seed_host(settings["seed"], number, _BATCHES)

    def _exercise(self, examples: list[Example]) -> TrainingBatch | None:
        with_gold = [example for example in examples if has_gold(example.reference)]
        source = Source(self.nlp.vocab, [example.predicted for example in with_gold])
        if (exercise := prepare(self.learner.ready(), with_gold, source)) is not None:
            exercise.batch.source = None
        return exercise


def _as_it_is(item: Any) -> Any:
    return item
