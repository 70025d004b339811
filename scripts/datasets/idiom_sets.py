"""Readers for idioms in context: MAGPIE, PIE, and this project's own sentences."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import spacy
import srsly

from spacy_adacomp.heads.gold import FIGURATIVE
from spacy_adacomp.idioms.inventory import Inventory
from spacy_adacomp.text.doc_words import DocWords
from spacy_adacomp.training.corpus.samples import POLARITIES, Sample, Use, detokenize
from spacy_adacomp.training.corpus.user_samples import MAGPIE_READINGS, from_magpie

from .sentence_sets import read_table

_PARTS = {"training": "train", "development": "dev", "test": "test"}
#: Tokens kept on each side of the idiom in a long training sentence.
_CONTEXT = 20
#: The words on each side of a match that its verdict in matches*.tsv rests on.
_JUDGED_BEFORE, _JUDGED_AFTER = 13, 10


def sentence_key(sentence: str) -> str:
    """Names another corpus's sentence in the files of corpus/idioms, which hold none of them."""
    return hashlib.sha1(re.sub(r"[^a-z]", "", sentence.lower()).encode()).hexdigest()[:12]


def _read_sentiments(path: Path) -> dict[str, str]:
    return {row["key"]: row["sentiment"] for row in read_table(path)}


def _labelled(sample: Sample, sentiment: str | None) -> Sample:
    """Our labels are neutral more often than people's, so that one counts for half."""
    if not sentiment:
        return sample
    return sample.label(POLARITIES[sentiment], 0.5 if sentiment == "neutral" else 1.0)


def magpie_key(row: dict[str, Any]) -> str:
    start = min(start for start, _ in row["offsets"])
    return f"{sentence_key(row['context'][2] + row['idiom'])}-{start}"


def magpie_rows(path: Path, own: Path) -> list[dict[str, Any]]:
    """The rows on which all annotators agreed, in one order whichever copy the file is.

    The figures were measured on a copy that lacks some rows of the random split. Their keys
    are in magpie-left-out.txt, and they are left out of the whole file too.
    """
    left_out = set()
    if path.stem.endswith("random"):
        left_out = set((own / "magpie-left-out.txt").read_text(encoding="utf-8").split())
    rows: Any = srsly.read_jsonl(path)
    agreed = (row for row in rows if row["confidence"] == 1 and row["label"] in MAGPIE_READINGS)
    return sorted((row for row in agreed if magpie_key(row) not in left_out), key=magpie_key)


def read_magpie(path: Path, own: Path) -> dict[str, list[Sample]]:
    sentiments = _read_sentiments(own / "magpie-sentiment.tsv")
    parts: dict[str, list[Sample]] = {part: [] for part in _PARTS.values()}
    for row in magpie_rows(path, own):
        part = _PARTS[row["split"]]
        sentiment = sentiments.get(sentence_key(row["context"][2])) if part == "train" else None
        sample = from_magpie(row, _CONTEXT if part == "train" and not sentiment else None)
        parts[part].append(_labelled(sample, sentiment))
    return parts


def read_pie(path: Path, sentiment_path: Path, inventory: Inventory) -> Iterator[Sample]:
    """PIE's spans mark what its paraphrases changed, so the matcher finds the idiom."""
    sentiments = _read_sentiments(sentiment_path)
    for row in read_table(path, ","):
        words, idiom = row["Idiomatic_Sent"].split(), inventory.get(row["Idiom"])
        if match := next((m for m in inventory.find(words) if m.idiom == idiom), None):
            text, bounds = detokenize(words)
            extent = bounds[match.start][0], bounds[match.end - 1][1]
            sample = Sample(text, uses=[Use(*extent, FIGURATIVE, match.idiom.form)])
            yield _labelled(sample, sentiments.get(sentence_key(text)))


def read_matches(folder: Path, samples: Iterable[Sample], inventory: Inventory) -> Iterator[Sample]:
    """Matches that other sets left unlabelled, with the words that they were judged in."""
    nlp = spacy.blank("en")
    sources = {sentence_key(sample.text): sample for sample in samples}
    for path in sorted(folder.glob("matches*.tsv")):
        for row in read_table(path):
            if (source := sources.get(row["key"])) is None:
                continue
            layout, idiom = DocWords(nlp.make_doc(source.text)), inventory.get(row["idiom"])
            if match := next((m for m in inventory.find(layout.words) if m.idiom == idiom), None):
                start, end = layout.starts[match.start], layout.ends[match.end - 1]
                before = " ".join(source.text[:start].split(" ")[-_JUDGED_BEFORE:])
                through = before + source.text[start:end]
                text = through + " ".join(source.text[end:].split(" ")[:_JUDGED_AFTER])
                sample = Sample(
                    text, uses=[Use(len(before), len(through), row["use"], row["idiom"])]
                )
                yield sample if source.labels else _labelled(sample, row["sentiment"])


def read_own_uses(folder: Path) -> dict[str, list[Sample]]:
    """A fifth of each idiom's literal and figurative sentences is test; a twentieth is dev."""
    parts: dict[str, list[Sample]] = {"train": [], "dev": [], "test": []}
    numbers: dict[str, int] = {}
    seen: Counter[tuple[str, str]] = Counter()
    for path in sorted(folder.glob("uses*.tsv")):
        for row in read_table(path):
            number = numbers.setdefault(row["idiom"], len(numbers))
            seen[row["idiom"], row["use"]] += 1
            turn = (number + seen[row["idiom"], row["use"]]) % 5
            part = "test" if turn == 0 else "dev" if turn == 1 and number % 4 == 0 else "train"
            parts[part].append(_from_marked(row))
    return parts


def read_own_examples(folder: Path) -> list[Sample]:
    """Training sentences for the idioms that the other sets seldom or never show in context."""
    paths = sorted(folder.glob("examples*.tsv"))
    return [_from_marked(row) for path in paths for row in read_table(path)]


def _from_marked(row: dict[str, str]) -> Sample:
    before, idiom, after = re.split(r"[\[\]]", row["text"])
    use = Use(len(before), len(before + idiom), row["use"], row["idiom"])
    sample = Sample(before + idiom + after, uses=[use])
    return sample.label(POLARITIES[row["sentiment"]]) if row["sentiment"] else sample
