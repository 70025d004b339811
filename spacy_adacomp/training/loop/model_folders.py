"""Where a run writes its models, so that an earlier run's stay whole until it ends."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy.training.loop import DIR_MODEL_BEST, DIR_MODEL_LAST

from ...saving import replacing

#: In the output folder. It exists while a run is unfinished there, beside earlier models.
UNFINISHED = "unfinished-models"
_MODELS = DIR_MODEL_LAST, DIR_MODEL_BEST


def for_run(output: Path, *, is_resumed: bool) -> Path:
    """The folder for this run's models: `output` itself, unless it held some before the run."""
    unfinished = output / UNFINISHED
    if not is_resumed:
        _remove(unfinished)
        if any((output / name).exists() for name in _MODELS):
            unfinished.mkdir()
    return unfinished if unfinished.is_dir() else output


@contextmanager
def finishing(output: Path) -> Iterator[None]:
    """Put the run's models in place. Their copies outlast the block, in case of a kill in it."""
    unfinished = output / UNFINISHED
    if unfinished.is_dir():
        for name in _MODELS:
            copy(unfinished / name, output / name)
    yield
    _remove(unfinished)


def copy(model: Path, target: Path) -> None:
    with replacing(target) as draft:
        try:
            shutil.copytree(model, draft)
        except shutil.Error as error:  # it lists every file, each with its cause
            *_, cause = error.args[0][0]
            raise OSError(f"{target}: {cause}") from None


def _remove(unfinished: Path) -> None:
    if unfinished.is_dir():
        shutil.rmtree(unfinished)
