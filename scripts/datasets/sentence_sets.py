"""Readers for the sets with one label a sentence: DynaSent, VADER, Idioment and our own."""

import csv
import html
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import srsly

from spacy_adacomp.heads.gold import EITHER
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, POLARITIES, Sample, detokenize

Row = TypeVar("Row")
#: A set's samples under "train", "dev" and "test". It may lack a part.
Parts = dict[str, list[Sample]]

_EDITORIALS = "nytEditorialSnippets_GroundTruth.txt"
#: An article is neutral if its sentences' mean rating, from -4 to 4, is within this of 0.
_NEUTRAL_ARTICLE = 0.25


def read_table(path: Path, delimiter: str = "\t") -> list[dict[str, str]]:
    """One of the workflow's own files, whose checksum has fixed its form."""
    quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter, quoting=quoting))  # type: ignore[call-overload]


def every(step: int, rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """Every `step`th row, and the rest."""
    return rows[step - 1 :: step], [row for i, row in enumerate(rows, 1) if i % step]


def split_by_row(
    rows: Sequence[Sample | None], step: int = 20, *, dev: int = 0, test: int = 1
) -> Parts:
    """For a set with no split of its own. A row that is None counts, and is left out."""
    parts: Parts = {"train": [], "dev": [], "test": []}
    for number, sample in enumerate(rows):
        if sample is not None:
            parts[{dev: "dev", test: "test"}.get(number % step, "train")].append(sample)
    return parts


def _dynasent(rows: list[dict[str, str]]) -> Iterator[Sample]:
    for row in rows:
        if row["gold_label"] in POLARITIES:
            yield Sample(row["sentence"].strip()).label(POLARITIES[row["gold_label"]])


def read_dynasent(folder: Path, rounds: str = "*") -> Parts:
    """Only the dev and test files are public here, so the dev files are split again."""
    parts: Parts = {"train": [], "dev": [], "test": []}
    for path in sorted(folder.glob(f"{rounds}-dev.jsonl")):
        dev, train = every(10, list(srsly.read_jsonl(path)))
        parts["train"] += _dynasent(train)
        parts["dev"] += _dynasent(dev)
    for path in sorted(folder.glob(f"{rounds}-test.jsonl")):
        parts["test"] += _dynasent(list(srsly.read_jsonl(path)))
    return parts


def _vader_rows(path: Path) -> Iterator[tuple[str, float, str]]:
    """Each row's name, its mean rating and its text."""
    for line in path.read_text(encoding="utf-8", errors="replace").split("\n"):
        if line.strip():
            name, rating, text = line.split("\t", 2)
            yield name, float(rating), html.unescape(text).strip()


def read_ratings(path: Path) -> Iterator[tuple[str, str, float]]:
    """Each text of one of VADER's files, with the side and the size of its mean rating, up to 4."""
    for _, rating, text in _vader_rows(path):
        yield text, "positive" if rating > 0 else "negative", abs(rating)


def _rated(path: Path) -> list[Sample]:
    """A rating near a boundary may have the label on either side."""
    samples = []
    for text, side, size in read_ratings(path):
        label = "neutral" if size < 0.4 else f"neutral{EITHER}{side}"
        samples.append(Sample(text).label(POLARITIES[side] if size >= 0.8 else label))
    return samples


def read_vader(folder: Path) -> Parts:
    parts: Parts = {"train": [], "dev": []}
    for name in "amazonReviewSnippets", "tweets":
        dev, train = every(10, _rated(folder / f"{name}_GroundTruth.txt"))
        parts["train"] += train
        parts["dev"] += dev
    return parts


def read_editorials(folder: Path) -> Parts:
    samples = _rated(folder / _EDITORIALS)
    return {"dev": samples[: len(samples) // 2], "test": samples[len(samples) // 2 :]}


def read_neutral_articles(folder: Path) -> Parts:
    """Whole editorials. One is in dev if all of its sentences are."""
    rows = list(_vader_rows(folder / _EDITORIALS))
    parts: Parts = {"dev": [], "test": []}
    rows_read = 0
    for _, sentences in groupby(rows, key=lambda row: row[0].split("_")[0]):
        _, ratings, texts = zip(*sentences, strict=True)
        rows_read += len(texts)
        if abs(fmean(ratings)) <= _NEUTRAL_ARTICLE:
            part = "dev" if rows_read <= len(rows) // 2 else "test"
            parts[part].append(Sample(" ".join(texts)).label("neutral"))
    return parts


def read_written(folder: Path) -> list[Sample]:
    if not folder.is_dir():
        raise ValueError(f"The written texts must be a folder of .tsv files, but got {folder}.")
    return [sample for path in sorted(folder.glob("*.tsv")) for sample in read_written_file(path)]


def read_written_file(path: Path) -> Iterator[Sample]:
    """Our model-written texts. A rating of 1 or -1 allows either label on its side."""
    very_negative, *_, very_positive = LABEL_VALUES
    labels = very_negative, *POLARITIES.values(), very_positive
    names = dict(zip(("-2", "-1", "0", "1", "2"), labels, strict=True))
    for line, row in enumerate(read_table(path), 2):
        if row.get("sentiment") not in names or not row.get("text"):
            raise ValueError(f"{path}, line {line}: expected a text and a sentiment, -2 to 2.")
        yield Sample(row["text"]).label(names[row["sentiment"]])


def read_snippets(path: Path) -> list[str]:
    """One of Pang and Lee's files: a tokenised snippet a line, in Windows-1252."""
    lines = path.read_bytes().decode("cp1252").split("\n")
    return [detokenize(line.split())[0] for line in lines if line.strip()]


def read_idioment_rows(path: Path) -> list[tuple[str, str]]:
    """Each sentence with its label: positive, negative or other."""
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return [(text.strip(), label) for _, text, label in csv.reader(file)]


def read_idioment(path: Path) -> Parts:
    rows = read_idioment_rows(path)
    samples = [Sample(text).label(POLARITIES.get(label, "neutral")) for text, label in rows]
    return dict(zip(("dev", "test"), every(5, samples), strict=True))
