"""Readers for news and other mostly neutral text: SEntFiN, NewsMTSC and EmoBank."""

import re
from pathlib import Path

import srsly

from spacy_adacomp.heads.gold import EITHER
from spacy_adacomp.training.corpus.samples import POLARITIES, Sample

from .sentence_sets import Parts, every, read_table, split_by_row

_DECISION = re.compile(r"""['"]: *['"](positive|negative|neutral)['"]""")
NEWS_SIDES = {2: "negative", 4: "neutral", 6: "positive"}
#: How far from EmoBank's middle a valence is still neutral, and from where it is clearly not.
_NEUTRAL_BELOW, _CLEAR_FROM = 0.2, 0.5


def read_sentfin(path: Path) -> Parts:
    """The finance headlines whose entities all have one sign."""
    samples: list[Sample | None] = []
    for row in read_table(path, ","):
        sides = set(_DECISION.findall(row["Decisions"]))
        sample = Sample(row["Title"].strip())
        samples.append(sample.label(POLARITIES[sides.pop()]) if len(sides) == 1 else None)
    return split_by_row(samples, 10, dev=1, test=0)


def read_newsmtsc(folder: Path) -> Parts:
    """The sentences whose targets all have one sign.

    A sentence that is neutral about a person may still be good or bad news, so training
    gives that label half the weight.
    """

    def read(name: str, neutral_weight: float) -> list[Sample]:
        samples = []
        for row in srsly.read_jsonl(folder / name):
            side, *others = {NEWS_SIDES[target["polarity"]] for target in row["targets"]}
            if not others:
                weight = neutral_weight if side == "neutral" else 1.0
                samples.append(Sample(row["sentence_normalized"]).label(POLARITIES[side], weight))
        return samples

    dev, train = every(20, read("train.jsonl", 0.5))
    test = read("devtest_rw.jsonl", 1.0) + read("devtest_mt.jsonl", 1.0)
    return {"train": train, "dev": dev, "test": test}


def read_emobank(path: Path) -> Parts:
    """A valence near a boundary may have the label on either side."""
    parts: Parts = {"train": [], "dev": [], "test": []}
    for row in read_table(path, ","):
        lean = round(float(row["V"]) - 3, 2)
        side = "positive" if lean > 0 else "negative"
        label = "neutral" if abs(lean) <= _NEUTRAL_BELOW else f"neutral{EITHER}{side}"
        label = POLARITIES[side] if abs(lean) >= _CLEAR_FROM else label
        if any(map(str.isalpha, row["text"])):
            parts[row["split"]].append(Sample(row["text"].strip()).label(label))
    return parts
