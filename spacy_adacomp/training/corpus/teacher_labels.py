"""Texts with a teacher's answers: on disk as `SET/DIGEST.msgpack`, and as arrays for training."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import srsly
from numpy.typing import NDArray

from ...heads.gold import ASPECTS_KEY, BRACKETS_KEY, SENTIMENT_KEY, TARGETS_KEY, USES_KEY, GoldSpan
from ...heads.sentiment import label_table
from ...heads.texts import TextArrays
from ...pipeline.aligner import align_text
from ...pipeline.state import ModelState
from ...text.doc_words import DocWords
from ...trees.forest import Ints, as_rows, find_spans
from ...trees.span_table import SpanTable
from .samples import LABEL_VALUES, Expression, Labelled, Sample, Target, Use
from .teacher_targets import TOKEN, taught_aspects, taught_targets

#: The names of a set's shards, whether or not they have been written yet.
SHARD_LIST = "shards.json"
#: Longer phrases seldom recur, and are better left with the teacher's soft labels.
_SHORT_WORDS = 2


class TeacherLabels(NamedTuple):
    """A text that the teacher did not read has its gold alone."""

    text: str
    nodes: bytes  # (nodes, 2) characters, as int32: each sentence's tree
    probs: bytes  # (nodes, labels) as float16, with zeros where the teacher is not trusted
    gold: Sequence[Labelled]
    uses: Sequence[Use]  # the gold ones, and the teacher's verdicts on other matches
    is_one_sentence: bool
    targets: Sequence[Target] = ()  # the gold ones
    coverage: float = 0.0
    tokens: bytes = b""  # of `TOKEN`, from a teacher that has targets and aspects
    expressions: Sequence[Expression] = ()  # the gold ones, or else a teacher's

    @property
    def has_gold(self) -> bool:
        marks = self.uses, self.targets, self.coverage, self.expressions
        return bool(self.gold or self.nodes or any(marks))

    @property
    def bounds(self) -> Ints:
        return np.frombuffer(self.nodes, "<i4").reshape(-1, 2).astype(np.int64)

    def to_sample(self) -> Sample:
        """Its gold, uses and trees, without the teacher's probabilities."""
        return Sample(
            self.text,
            labels=list(map(Labelled._make, self.gold)),
            brackets=[(start, end, "") for start, end in self.bounds.tolist()],
            uses=list(map(Use._make, self.uses)),
            has_sentences=not self.is_one_sentence,
            targets=list(map(Target._make, self.targets)),
            coverage=self.coverage,
            expressions=list(map(Expression._make, self.expressions)),
        )

    def to_arrays(
        self, state: ModelState, doc_words: DocWords, gold_share: float, known: Mapping[str, str]
    ) -> TextArrays | None:
        """None if it has no words.

        Args:
            gold_share: Of the weight at a span that has both gold and the teacher's label.
            known: Labels by phrase, which replace the teacher's.
        """
        bounds, probs = self.bounds, self._probs(known)
        is_taught = probs.any(axis=1)
        gold_bounds = as_rows(label[:2] for label in self.gold)
        gold_shares = np.where(find_spans(gold_bounds, bounds[is_taught]) < 0, 1, gold_share)
        gold = {
            SENTIMENT_KEY: [
                GoldSpan(start, end, label, value=weight * share)
                for (start, end, label, weight), share in zip(self.gold, gold_shares, strict=True)
            ],
            USES_KEY: [
                GoldSpan(*_whole_tokens(doc_words, start, end), reading, idiom, alpha)
                for start, end, reading, idiom, alpha in self.uses
            ],
        }
        marked = Sample(self.text, targets=list(self.targets), coverage=self.coverage)
        marked.expressions = list(self.expressions)
        for key, spans in marked.word_gold().items():
            gold[key] = [
                GoldSpan(*_whole_tokens(doc_words, start, end), label, name, weight)
                for start, end, label, name, weight in spans
            ]
        sentences = doc_words.cut([]) if self.is_one_sentence else doc_words.sentences
        arrays = align_text(state, doc_words, sentences, gold, has_tree=bool(len(bounds)))
        if arrays is None or not len(bounds):
            return arrays

        nodes, is_aligned = _in_words(doc_words, bounds)
        phrases = nodes[is_aligned & (nodes[:, 1] - nodes[:, 0] > 1)]
        arrays.tables[BRACKETS_KEY] = SpanTable(phrases, np.zeros((len(phrases), 0), np.float32))
        if (kept := is_taught & is_aligned).any():
            weights = np.where(find_spans(bounds[kept], gold_bounds) < 0, 1, 1 - gold_share)
            targets = probs[kept] @ _label_order(state.labels)
            taught = label_table(nodes[kept], weights, targets, len(arrays.words))
            arrays.tables[SENTIMENT_KEY] = SpanTable.join([arrays.tables[SENTIMENT_KEY], taught])
        if self.tokens:
            self._add_taught_targets(arrays.tables, doc_words, gold_share)
        return arrays

    def _add_taught_targets(
        self, tables: dict[str, SpanTable], doc_words: DocWords, gold_share: float
    ) -> None:
        """To the tables of whichever heads the model has."""
        tokens = np.frombuffer(self.tokens, TOKEN)
        if (gold := tables.get(TARGETS_KEY)) is not None:
            taught = taught_targets(tokens, doc_words, gold.bounds, gold_share)
            tables[TARGETS_KEY] = SpanTable.join([gold, taught])
        if (gold := tables.get(ASPECTS_KEY)) is not None:
            taught = taught_aspects(tokens, doc_words, 1 - gold_share * self.coverage)
            tables[ASPECTS_KEY] = SpanTable.join([gold, taught])

    def _probs(self, known: Mapping[str, str]) -> NDArray[np.float32]:
        probs = np.frombuffer(self.probs, "<f2").reshape(-1, len(LABEL_VALUES)).astype(np.float32)
        if known and probs.any():
            numbers = {label: number for number, label in enumerate(LABEL_VALUES)}
            rows, labels = [], []
            for row, (start, end) in enumerate(self.bounds.tolist()):
                label = known.get(self.text[start:end])
                # The sense of an idiom, unlike that of other phrases, depends on its context.
                if label and not any(start <= use[0] and use[1] <= end for use in self.uses):
                    rows.append(row)
                    labels.append(numbers[label])
            is_trusted = probs[rows].any(axis=1, keepdims=True)
            probs[rows] = np.eye(len(numbers))[labels] * is_trusted
        return probs


def _label_order(labels: Sequence[str]) -> NDArray[np.bool_]:
    """(the teacher's labels, the model's) whether they are the same."""
    if missing := [label for label in LABEL_VALUES if label not in labels]:
        raise ValueError(f"The teacher's label {missing[0]!r} is not one of the model's: {labels}.")
    return np.array([[taught == label for label in labels] for taught in LABEL_VALUES])


def _whole_tokens(doc_words: DocWords, start_char: int, end_char: int) -> tuple[int, int]:
    start, end = doc_words.between(start_char, end_char)
    return (doc_words.starts[start], doc_words.ends[end - 1]) if start < end else (0, 0)


def _in_words(doc_words: DocWords, bounds: Ints) -> tuple[Ints, NDArray[np.bool_]]:
    """`DocWords.exactly` for many spans: their words, and whether each has some and cuts none."""
    starts, ends = doc_words.bounds.T
    firsts = np.searchsorted(ends, bounds[:, 0], side="right")
    lasts = np.searchsorted(starts, bounds[:, 1]) - 1
    is_aligned = firsts <= lasts
    is_aligned &= starts.take(firsts, mode="clip") >= bounds[:, 0]
    is_aligned &= ends.take(lasts, mode="clip") <= bounds[:, 1]
    return np.stack([firsts, lasts + 1], axis=1), is_aligned


def shard_paths(folder: Path) -> list[Path]:
    if not (folder / SHARD_LIST).exists():
        raise ValueError(f"There are no labelled texts in {folder}. Run the `teach` step.")
    names: Any = srsly.read_json(folder / SHARD_LIST)
    return [folder / name for name in names]


def read_shards(folder: Path) -> list[TeacherLabels]:
    texts: list[TeacherLabels] = []
    for path in shard_paths(folder):
        if not path.exists():
            raise ValueError(f"The texts in {folder} lack {path.name}. Run the `teach` step again.")
        try:
            rows: Any = srsly.read_msgpack(path, use_list=False)
            texts += [TeacherLabels(*row) for row in rows]
        except (ValueError, TypeError):
            raise ValueError(
                f"{path} is truncated or corrupt. Delete it, and teach again."
            ) from None
    return texts


def short_phrases(texts: Sequence[TeacherLabels]) -> dict[str, str]:
    """The gold label of each."""
    return {
        labelled.text[start:end]: label
        for labelled in texts
        for start, end, label, _ in labelled.gold
        if labelled.text.count(" ", start, end) < _SHORT_WORDS and label in LABEL_VALUES
    }
