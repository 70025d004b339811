"""Writing sets as shards that `TaughtCorpus` reads. A run resumes, and processes can share it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import srsly
from filelock import FileLock, Timeout
from spacy.util import minibatch

from spacy_adacomp.saving import write_files, write_json
from spacy_adacomp.training.corpus.samples import Sample
from spacy_adacomp.training.corpus.teacher_labels import SHARD_LIST, TeacherLabels, read_shards

from .judging import Judge
from .teaching import Teacher, gold_alone

_SHARD_TEXTS = 500


class Shard(NamedTuple):
    path: Path
    samples: list[Sample]
    label: Callable[[Sequence[Sample]], list[TeacherLabels]]
    progress: float  # how much of its set comes before it

    def write(self) -> None:
        if not self.path.exists():
            write_files({self.path: srsly.msgpack_dumps(self.label(self.samples))})


def read_samples(folder: Path) -> list[Sample]:
    return [labelled.to_sample() for labelled in read_shards(folder)]


def write_samples(samples: Sequence[Sample], folder: Path) -> None:
    """With their gold alone."""
    for shard in _list_shards(folder, _cut(folder, samples, "", _gold_alone)):
        shard.write()


def write_taught(
    teacher: Teacher | Judge,
    sets: Mapping[str, Sequence[Sample]],
    shares: Mapping[str, float],
    output: Path,
) -> None:
    """The teacher reads the first share of each set, so a larger share reuses a smaller one's."""
    shards = []
    for name, samples in sets.items():
        folder, count = output / name, round(shares[name] * len(samples))
        taught = _cut(folder, samples[:count], teacher.name, teacher.label)
        shards += _list_shards(folder, [*taught, *_cut(folder, samples[count:], "", _gold_alone)])
    shards.sort(key=lambda shard: shard.progress)
    locks = output.with_suffix(".locks")
    locks.mkdir(parents=True, exist_ok=True)
    for timeout in 0, -1:  # first what no other process has, and then wait for the rest
        for shard in shards:
            try:
                with FileLock(locks / shard.path.stem, timeout=timeout):
                    shard.write()
            except Timeout:
                continue


def _gold_alone(samples: Sequence[Sample]) -> list[TeacherLabels]:
    return list(map(gold_alone, samples))


def _cut(
    folder: Path,
    samples: Sequence[Sample],
    labeller: str,
    label: Callable[[Sequence[Sample]], list[TeacherLabels]],
) -> Iterator[Shard]:
    """A shard is named by its samples and by who labels them."""
    for number, batch in enumerate(minibatch(samples, _SHARD_TEXTS)):
        digest = hashlib.sha256(f"{labeller} {batch}".encode()).hexdigest()
        progress = number * _SHARD_TEXTS / len(samples)
        yield Shard(folder / f"{digest[:16]}.msgpack", batch, label, progress)


def _list_shards(folder: Path, shards: Iterable[Shard]) -> list[Shard]:
    """Note a set's shards in its folder, and remove any others there."""
    shards = list(shards)
    write_json(folder / SHARD_LIST, [shard.path.name for shard in shards])
    for stale in set(folder.glob("*.msgpack")) - {shard.path for shard in shards}:
        stale.unlink(missing_ok=True)
    return shards


def count_taught_words(folder: Path) -> int:
    """The leaves of the trees that the teacher read."""
    taught = (labelled for labelled in read_shards(folder) if any(labelled.probs))
    return sum(len(set(labelled.bounds[:, 0].tolist())) for labelled in taught)
