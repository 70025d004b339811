"""Readers for what people post online: tweets, Reddit comments and Stack Overflow."""

import csv
import html
import re
from pathlib import Path

from spacy_adacomp.training.corpus.samples import POLARITIES, Sample

from .sentence_sets import Parts, every

_TWEET_PARTS = {"2016dev": "dev", "2015test": "test"}
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})")
#: Demszky et al.'s grouping. Their other emotions, and "neutral", say nothing of the side.
_EMOTIONS = {
    "positive": "admiration amusement approval caring excitement gratitude joy love optimism "
    "pride relief",
    "negative": "anger annoyance disappointment disapproval disgust embarrassment fear grief "
    "nervousness remorse sadness",
}


def _tweet(cell: str) -> str:
    """The files were quoted as CSV, some of them twice, and escape some characters."""
    if cell.startswith('"') and cell.endswith('"'):
        cell = cell[1:-1].replace('""', '"')
    cell = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell.replace('\\"', '"'))
    return html.unescape(cell).strip()


def read_tweets(folder: Path) -> Parts:
    """SemEval 2013 to 2016. The training files repeat rows, which are kept once."""
    rows: dict[str, list[tuple[str, str]]] = {"train": [], "dev": [], "test": []}
    for path in sorted(folder.glob("twitter-*-A.tsv")):
        part = _TWEET_PARTS.get(path.name.split("-")[1], "train")
        for line in path.read_text(encoding="utf-8").splitlines():
            _, side, cell, *_ = line.split("\t")
            rows[part].append((_tweet(cell), side))
    rows["train"] = list(dict(rows["train"]).items())
    return {
        part: [Sample(text).label(POLARITIES[side]) for text, side in tweets if text]
        for part, tweets in rows.items()
    }


def read_goemotions(folder: Path) -> Parts:
    """A comment has a label if all of its emotions lie on one side."""
    names = (folder / "labels.txt").read_text(encoding="utf-8").split()
    side_of = {name: side for side, group in _EMOTIONS.items() for name in group.split()}
    parts: Parts = {"train": [], "dev": [], "test": []}
    for part, samples in parts.items():
        for line in (folder / f"{part}.tsv").read_text(encoding="utf-8").splitlines():
            text, numbers, _ = line.split("\t")
            side, *others = {side_of.get(names[int(number)]) for number in numbers.split(",")}
            sample = Sample(text.replace("[NAME]", "Alex").strip())
            if side is not None and not others:
                samples.append(sample.label(POLARITIES[side]))
            elif part == "train":
                samples.append(sample)
    return parts


def read_senti4sd(folder: Path) -> Parts:
    def read(pattern: str) -> list[Sample]:
        (path,) = folder.glob(pattern)
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file, delimiter=";"))
        return [Sample(text.strip()).label(POLARITIES[side]) for _, side, text in rows]

    dev, train = every(10, read("train*.csv"))
    return {"train": train, "dev": dev, "test": read("test*.csv")}
