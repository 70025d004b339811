"""Lessons on disk, as `SET/DIGEST.msgpack`, and the corpus reader for them."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import srsly
from filelock import FileLock, Timeout
from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from ...pipeline.component import AdaComp
from ...saving import write_files, write_json
from ..readers.mixed_corpus import draw_epoch
from .lessons import TeacherLabels, teach
from .respelling import read_groups, respell, swap_people
from .samples import LABEL_VALUES, Sample

_SHARD = 1000
_SHORT_WORDS = 2
#: The names of a set's shards, whether or not they have been written yet.
_LIST_FILE = "shards.json"


def write_lessons(
    nlp: Language,
    teacher: AdaComp,
    samples: Sequence[Sample],
    folder: Path,
    locks: Path,
    share: float = 1.0,
) -> None:
    """Teach what the folder lacks. Several processes may share the work.

    A shard is named by its samples and its teacher, and any other in the folder is removed.
    """
    for each in folder, locks:
        each.mkdir(parents=True, exist_ok=True)
    shards = {}
    for shard in minibatch(samples, _SHARD):
        content = f"{teacher.ready().shim.fingerprint} {share} {shard}"
        digest = hashlib.sha256(content.encode()).hexdigest()
        shards[folder / f"{digest[:16]}.msgpack"] = shard
    write_json(folder / _LIST_FILE, [path.name for path in shards])
    for stale in set(folder.glob("*.msgpack")) - shards.keys():
        stale.unlink(missing_ok=True)
    for timeout in 0, -1:  # first what no other process has, and then wait for the rest
        for path, shard in shards.items():
            try:
                with FileLock(locks / path.stem, timeout=timeout):
                    if not path.exists():
                        lessons = teach(nlp, teacher, shard, share)
                        write_files({path: srsly.msgpack_dumps(lessons)})
            except Timeout:
                continue


def read_lessons(folder: Path) -> list[TeacherLabels]:
    if not (folder / _LIST_FILE).exists():
        raise ValueError(f"There are no lessons in {folder}. Run the `teach` step.")
    lessons: list[TeacherLabels] = []
    for path in (folder / name for name in srsly.read_json(folder / _LIST_FILE)):
        if not path.exists():
            raise ValueError(
                f"The lessons in {folder} lack {path.name}. Run the `teach` step again."
            )
        try:
            lessons += map(TeacherLabels._make, srsly.read_msgpack(path, use_list=False))
        except (ValueError, TypeError):
            raise ValueError(
                f"{path} is truncated or corrupt. Delete it, and teach again."
            ) from None
    return lessons


def short_phrases(lessons: Sequence[TeacherLabels]) -> dict[str, str]:
    """The gold label of each. Longer ones seldom recur, and are better left soft."""
    return {
        lesson.text[start:end]: label
        for lesson in lessons
        for start, end, label, _ in lesson.gold
        if lesson.text.count(" ", start, end) < _SHORT_WORDS and label in LABEL_VALUES
    }


class TaughtCorpus:
    """Each call gives one shuffled epoch, with new noise. Set `max_epochs = -1`.

    Args:
        path: A folder from the `teach` step.
        repeats: For each set, how often a text is seen in an epoch, on average.
        gold_share: The weight of a gold label, where the teacher has the rest.
        respelling: The share of texts that get capitals, stretched words or typing errors.
        groups: A file of words for people, each of which may stand for any on its line.
        treebank: A set whose phrases were labelled out of context. Wherever one of its short
            phrases occurs, that label replaces the teacher's.
    """

    def __init__(
        self,
        path: Path,
        repeats: dict[str, float],
        gold_share: float = 0.5,
        respelling: float = 0.0,
        groups: Path | None = None,
        treebank: str | None = None,
    ) -> None:
        if not (0 <= gold_share <= 1 and 0 <= respelling <= 1):
            raise ValueError(
                f"`gold_share` and `respelling` must be from 0 to 1, but got {gold_share} and "
                f"{respelling}."
            )
        self.path, self.repeats = Path(path), repeats
        self.gold_share, self.respelling = gold_share, respelling
        self.groups = None if groups is None else read_groups(Path(groups))
        self.treebank = treebank
        self._sets: dict[str, list[TeacherLabels]] = {}
        self._known: dict[str, str] = {}

    def __call__(self, nlp: Language, part: slice = slice(None)) -> Iterator[Example]:
        names = (name for name, repeats in self.repeats.items() if repeats)
        self._sets = self._sets or {name: read_lessons(self.path / name) for name in names}
        if self.treebank is not None and not self._known:
            self._known = short_phrases(read_lessons(self.path / self.treebank))
        for lesson in draw_epoch(self._sets, self.repeats)[part]:
            sample = lesson.to_sample(self.gold_share, self._known)
            if self.groups is not None and random.random() < 0.5:
                sample = swap_people(sample, self.groups)
            if random.random() < self.respelling:
                sample = respell(sample)
            yield Example(nlp.make_doc(sample.text), sample.to_doc(nlp))
