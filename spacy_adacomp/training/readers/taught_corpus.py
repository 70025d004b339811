"""A corpus reader for a teacher's labels, which it prepares once as arrays."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ...heads.gold import PREPARED_KEY
from ...heads.texts import TEXTS, TextArrays
from ...io.tokenising import make_doc
from ...pipeline.state import ModelState
from ...text.doc_words import DocWords
from ..corpus import noise, people_noise
from ..corpus.array_files import read_arrays, write_arrays
from ..corpus.teacher_labels import TeacherLabels, read_shards, shard_paths, short_phrases
from .mixed_corpus import draw_epoch

#: The folders of the package whose code decides what the arrays hold.
_PREPARING_CODE = "trees", "text", "idioms", "heads", "pipeline", "training/corpus"
_SWAPPED_SHARE, _DESCRIBED_SHARE = 0.5, 0.5


class TaughtCorpus:
    """Each epoch is a new draw, with new noise. Set `max_epochs = -1`.

    Under `adacomp train`, a step takes its batch straight from the arrays, and makes no Doc.

    Args:
        path: A folder of sets from the `convert` or the `teach` step. Of several folders, each
            set comes from the first that has it.
        repeats: For each set, how often a text is seen in an epoch, on average.
        gold_share: The weight of a gold label, where the teacher has the rest.
        respelling: The share of texts that get capitals, stretched words or typing errors.
        groups: A file of words for people, each of which may stand for any on its line.
        descriptions: A file of phrases such as "deaf person", which nouns for people grow into.
        treebank: A set whose phrases were labelled out of context. Wherever one of its short
            phrases occurs, that label replaces the teacher's.
        punctuation: The share of sentences that lose or gain a full stop. Some get quotes.
        longest: Leave out the texts that have more words than this.
        cache: A folder that keeps the arrays for later runs.
        epochs: Keep no more of a set than so many epochs draw, which saves preparing the rest.
    """

    def __init__(
        self,
        path: Path | list[Path],
        repeats: dict[str, float],
        gold_share: float = 0.5,
        respelling: float = 0.0,
        groups: Path | None = None,
        treebank: str | None = None,
        punctuation: float = 0.0,
        longest: int | None = None,
        cache: Path | None = None,
        descriptions: Path | None = None,
        epochs: float | None = None,
    ) -> None:
        shares = {"gold_share": gold_share, "respelling": respelling, "punctuation": punctuation}
        for name, share in shares.items():
            if not 0 <= share <= 1:
                raise ValueError(f"`{name}` must be from 0 to 1, but got {share}.")
        if epochs is not None and not epochs >= 1:
            raise ValueError(f"`epochs` must be 1 or more, but got {epochs}.")
        self.paths = list(map(Path, path if isinstance(path, list) else [path]))
        #: The share of each set that is kept.
        self._kept = {
            name: min(1, times * epochs) if epochs else 1
            for name, times in repeats.items()
            if times
        }
        self.repeats = {name: repeats[name] / share for name, share in self._kept.items()}
        self.gold_share, self.respelling, self.punctuation = gold_share, respelling, punctuation
        self.groups = None if groups is None else people_noise.read_groups(Path(groups))
        self.descriptions = descriptions and people_noise.read_descriptions(Path(descriptions))
        self.treebank, self.longest = treebank, longest
        self.cache = None if cache is None else Path(cache)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        """An epoch for spaCy's own loop, where each text is prepared when it is trained on."""
        for labelled in draw_epoch(self._sets, self.repeats):
            reference = labelled.to_sample().to_doc(nlp)
            reference.user_data[PREPARED_KEY] = partial(self._draw_text, nlp, labelled)
            yield Example(make_doc(nlp, labelled.text), reference)

    def prepare(self, nlp: Language, state: ModelState) -> "PreparedCorpus":
        sets = {name: self._prepare_set(nlp, state, name) for name in self.repeats}
        return PreparedCorpus(self, {name: texts for name, texts in sets.items() if texts})

    def add_noise(self, texts: TextArrays) -> TextArrays:
        if self.groups is not None:
            people_noise.swap_people(texts, self.groups, _SWAPPED_SHARE)
        if self.descriptions:
            people_noise.describe_people(texts, self.descriptions, _DESCRIBED_SHARE)
        noise.respell(texts, self.respelling)
        noise.repunctuate(texts, self.punctuation)
        return texts

    @cached_property
    def _sets(self) -> dict[str, list[TeacherLabels]]:
        return {name: self._read_set(name) for name in self.repeats}

    @cached_property
    def _known(self) -> dict[str, str]:
        return short_phrases(read_shards(self._folder(self.treebank))) if self.treebank else {}

    def _folder(self, name: str) -> Path:
        folders = [path / name for path in self.paths]
        return next(filter(Path.exists, folders), folders[-1])

    def _read_set(self, name: str) -> list[TeacherLabels]:
        """Less the texts that have nothing to learn from, or are too long."""
        texts = [
            labelled
            for labelled in read_shards(self._folder(name))
            if labelled.has_gold
            if self.longest is None or len(labelled.text.split()) <= self.longest
        ]
        count = round(self._kept[name] * len(texts))
        return texts if count == len(texts) else random.Random(0).sample(texts, count)

    def _prepare_text(
        self, nlp: Language, labelled: TeacherLabels, state: ModelState
    ) -> TextArrays | None:
        doc = make_doc(nlp, labelled.text)
        return labelled.to_arrays(state, DocWords(doc), self.gold_share, self._known)

    def _draw_text(
        self, nlp: Language, labelled: TeacherLabels, state: ModelState
    ) -> TextArrays | None:
        text = self._prepare_text(nlp, labelled, state)
        return text and self.add_noise(text)

    def _prepare_set(self, nlp: Language, state: ModelState, name: str) -> TextArrays | None:
        path = self.cache and self.cache / name / f"{self._digest(nlp, state, name)}.safetensors"
        if path and path.exists():
            return read_arrays(path)
        prepared = (self._prepare_text(nlp, labelled, state) for labelled in self._read_set(name))
        if not (parts := list(filter(None, prepared))):
            return None
        texts = TextArrays.join(parts)
        if path:
            for stale in path.parent.glob("*.safetensors"):
                stale.unlink()
            write_arrays(texts, path)
        return texts

    def _digest(self, nlp: Language, state: ModelState, name: str) -> str:
        """Of all that a set's arrays are made from. A shard is named by its content."""
        folders = [self._folder(each) for each in (name, self.treebank) if each is not None]
        shards = [path.name for folder in folders for path in shard_paths(folder)]
        parsers = [component.get("parser") for component in nlp.config["components"].values()]
        settings = self.gold_share, self.longest, parsers, state.settings.force_idioms, nlp.lang
        heads = [(head.gold_key, repr(head)) for head in state.heads]
        idioms = state.idioms.forms, state.idioms.kinds, state.idioms.digest
        parts = shards, self._kept[name], settings, state.labels, heads, idioms
        digest = hashlib.sha256(repr(parts).encode())
        package = Path(__file__).parents[2]
        for folder in _PREPARING_CODE:
            for source in sorted((package / folder).glob("*.*")):
                digest.update(source.read_bytes())
        return digest.hexdigest()[:16]


class PreparedCorpus:
    """All sets in one sequence of words. To a batcher, a text is the `range` of its words."""

    def __init__(self, reader: TaughtCorpus, sets: dict[str, TextArrays]) -> None:
        if not sets:
            raise ValueError(
                f"The sets that `repeats` names have no words: {list(reader.repeats)}."
            )
        self._reader = reader
        self._texts = TextArrays.join(list(sets.values()))
        self._starts = np.ascontiguousarray(self._texts.tables[TEXTS].bounds[:, 0])
        ranges = (range(*extent) for extent in self._texts.tables[TEXTS].bounds.tolist())
        self._sets = {name: list(islice(ranges, len(texts))) for name, texts in sets.items()}

    def __call__(self, nlp: Language) -> list[range]:
        return draw_epoch(self._sets, self._reader.repeats)

    def draw(self, batch: Sequence[range]) -> TextArrays:
        numbers = np.searchsorted(self._starts, [text.start for text in batch])
        return self._reader.add_noise(self._texts.select(numbers))
