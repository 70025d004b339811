"""Readers for reviews, with their writers' or their readers' ratings."""

import ast
import csv
import html
import json
import random
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from spacy_adacomp.heads.gold import EITHER
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, POLARITIES, Sample, detokenize

from .sentence_sets import Parts, read_table, split_by_row

_STARS = dict(enumerate(LABEL_VALUES, 1))
_MIDDLING = EITHER.join(["negative", "neutral", "positive"])
#: Writers use stars less consistently than readers do, so the exact number has this weight.
_EXACT_WEIGHT = 0.3
#: A sentence that has only its review's side is often neutral.
_INHERITED_WEIGHT = 0.5
SIDES = {"neg": "negative", "neu": "neutral", "pos": "positive"}


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def _untokenised(text: str) -> str:
    """Some of the sets cut "didn't" at its apostrophe."""
    return detokenize(html.unescape(text).replace("n 't", "n't").split())[0]


def _with_stars(rows: list[tuple[str, int]]) -> Parts:
    """Dev and test have the exact stars. In training, the side counts for more."""
    parts = split_by_row([Sample(text).label(_STARS[stars]) for text, stars in rows])
    for sample in parts["train"]:
        exact = sample.labels.pop().label
        value = LABEL_VALUES[exact]
        side = POLARITIES["positive" if value > 0 else "negative"] if value else _MIDDLING
        sample.label(exact, _EXACT_WEIGHT).label(side, 1 - _EXACT_WEIGHT)
    return parts


def read_amazon_stars(folder: Path) -> Parts:
    rows = []
    for path in sorted(folder.glob("*.txt")):
        for line in read_lines(path):
            stars, text = line.split("####", 1)
            rows.append((_untokenised(text), int(stars)))
    return _with_stars(rows)


def read_skytrax(folder: Path) -> Parts:
    """Lounges are rated out of five, and seats out of ten."""
    rows = []
    for name, points_per_star in ("lounge.csv", 1), ("seat.csv", 2):
        for row in read_table(folder / name, ","):
            if points := float(row["overall_rating"] or 0):
                stars = min(5, int(-(-points // points_per_star)))
                rows.append((row["content"].strip(), stars))
    return _with_stars(rows)


def read_by_side(folder: Path) -> Parts:
    """A review a line, in files that are named for their side: Blitzer's, and the apps'."""
    samples = []
    for path in sorted(folder.rglob("*tive*")):
        label = POLARITIES["positive" if "positive" in path.name else "negative"]
        samples += [Sample(html.unescape(line).strip()).label(label) for line in read_lines(path)]
    return split_by_row(samples)


def read_hotels(path: Path) -> Parts:
    rows = read_table(path, ",")
    return split_by_row([Sample(r["text"].strip()).label(POLARITIES[r["polarity"]]) for r in rows])


def read_yelp_sentences(folder: Path) -> Parts:
    """They get back a capital and numbers, or their spelling would tell of their set."""
    draw = random.Random(0)
    samples = []
    for path in sorted(folder.glob("sentiment.*")):
        label = POLARITIES["positive" if path.suffix == ".1" else "negative"]
        for line in dict.fromkeys(read_lines(path)):
            text = re.sub("_num_", lambda _: str(draw.choice([2, 3, 4, 5, 10, 20, 30])), line)
            text = re.sub(r"\bi\b", "I", _untokenised(text))
            samples.append(Sample(text[0].upper() + text[1:]).label(label, _INHERITED_WEIGHT))
    return {"train": samples}


def read_cebab(path: Path) -> Parts:
    """The stars that most of five readers gave."""
    parts: Parts = {}
    with zipfile.ZipFile(path) as archive:
        for part, name in {"train": "train_inclusive", "dev": "dev", "test": "test"}.items():
            parts[part] = [
                Sample(row["description"].strip()).label(_STARS[int(row["review_majority"])])
                for row in json.loads(archive.read(f"CEBaB-v1.1/{name}.json"))
                if row["review_majority"].isdigit() and row["description"].strip()
            ]
    return parts


def read_imdb(folder: Path) -> Parts:
    """Film reviews, each beside an edit that flips it."""
    parts: Parts = {}
    for part in "train", "dev", "test":
        with (folder / f"{part}_paired.tsv").open(encoding="utf-8", newline="") as file:
            parts[part] = [
                Sample(row["Text"].strip()).label(POLARITIES[row["Sentiment"].lower()])
                for row in csv.DictReader(file, delimiter="\t")
            ]
    return parts


def read_opinion_tuples(folder: Path) -> Parts:
    """OATS and DMASTE mark each opinion. A text whose opinions agree has their side."""
    parts: Parts = {"train": [], "dev": [], "test": []}
    for path in sorted(folder.rglob("*.txt")):
        for line in read_lines(path):
            text, opinions, *_ = line.split("####")
            sides = {SIDES.get(opinion[2][:3].lower()) for opinion in ast.literal_eval(opinions)}
            sample = Sample(_untokenised(text))
            if len(sides) == 1 and (side := sides.pop()):
                sample.label(POLARITIES[side])
            parts[path.stem].append(sample)
    return parts


def _tackstrom_reviews(path: Path) -> Iterator[tuple[str, int, list[list[str]]]]:
    """Each review's part, its stars, and its sentences as a class and a text."""
    for number, block in enumerate(path.read_text(encoding="utf-8").strip().split("\n\n")):
        _, heading, *lines = block.strip().split("\n")
        stars = int(heading.split("\t")[1])
        yield "test" if number % 2 else "dev", stars, [line.split("\t", 1) for line in lines]


def read_tackstrom_sentences(path: Path) -> Parts:
    """Less those that are mixed or not about the product, which may still hold an opinion."""
    parts: Parts = {"dev": [], "test": []}
    for part, _, sentences in _tackstrom_reviews(path):
        for name, text in sentences:
            if name in SIDES:
                parts[part].append(Sample(text.strip()).label(POLARITIES[SIDES[name]]))
    return parts


def read_tackstrom_reviews(path: Path) -> Parts:
    parts: Parts = {"dev": [], "test": []}
    for part, stars, sentences in _tackstrom_reviews(path):
        text = " ".join(text.strip() for _, text in sentences)
        parts[part].append(Sample(text).label(_STARS[stars]))
    return parts
