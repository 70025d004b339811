"""The inventory: which idioms the model knows, and the valence that each starts from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

from spacy_adacomp.heads.gold import FIGURATIVE
from spacy_adacomp.idioms.patterns import parse
from spacy_adacomp.reasons.cues import NEGATIONS
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, POLARITIES, Sample, Use

from .sentence_sets import read_table

Key = tuple[str, ...]
Votes = tuple[float, float, float]  # the shares of negative, neutral and positive

#: The valence of an idiom that every rater calls positive: between the two positive labels.
_UNANIMOUS = 0.7
#: The share of polar votes that our own ratings of 0, 1 and 2 stand for.
_SHARES = (0.0, 0.65, 1.0)
_FILLERS = {"someone's": "their", "somebody's": "their", "one's": "your", "oneself": "yourself"}
_FILLERS |= {"someone": "them", "somebody": "them", "something": "it"}


@dataclass
class Form:
    text: str
    votes: list[Votes] = field(default_factory=list)

    @property
    def valence(self) -> float | None:
        if not self.votes:
            return None
        return round(
            _UNANIMOUS * fmean(positive - negative for negative, _, positive in self.votes), 2
        )

    def to_sample(self) -> Sample:
        """The idiom as a whole text, labelled with its raters' votes."""
        text = " ".join(_FILLERS.get(word, word) for word in self.text.split())
        sample = Sample(text, uses=[Use(0, len(text), FIGURATIVE, self.text)])
        if self.votes:
            for label, share in zip(POLARITIES.values(), np.mean(self.votes, axis=0), strict=True):
                if share:
                    sample.label(label, float(share))
        return sample


def spell_out(form: str) -> Iterator[tuple[Key, str]]:
    """The idioms that a source's form stands for: "get/take flak" is two."""
    form = form.replace("\u00e2\u20ac\u2122", "'").replace("\u2019", "'")
    for phrase in re.split(r"\s*\|\s*|/\s+", re.sub(r"\([^)]*\)", "", form)):
        choices = [re.split(r"/(?=[^\W\d])", word) for word in phrase.split()]
        for words in product(*choices):
            try:
                yield parse(" ".join(words)), " ".join(words)
            except ValueError:  # a single word is no phrase
                continue


def collect_forms(
    data: Path, own: Path, attested: Iterable[str], sst: list[Sample]
) -> dict[Key, Form]:
    """Every source's idioms, less everyday phrases. The first spelling of each is kept.

    Args:
        own: The folder with this project's model-labelled idiom files.
        attested: The idioms of the training sentences.
        sst: Its word labels rate PIE's paraphrases, for idioms that nobody else rated.
    """
    everyday = {row["form"] for row in read_table(own / "everyday.tsv")}
    forms: dict[Key, Form] = {}

    def add(form: str) -> list[Form]:
        if form.lower().strip() in everyday:
            return []
        return [forms.setdefault(key, Form(text)) for key, text in spell_out(form)]

    for form in sorted(set(attested)):
        add(form)
    for row in read_table(data / "slide" / "idiomLexicon.tsv"):
        for entry in add(row["Idiom"]):
            if not row["FilterOut(X)"]:
                entry.votes.append((float(row["%Neg"]), float(row["%Neu"]), float(row["%Pos"])))
    for row in read_table(data / "idioment" / "idioms.csv", ","):
        negative, other, positive = (float(row[k]) / 100 for k in ("negative", "other", "positive"))
        for entry in add(row["idiom"]):
            entry.votes.append((negative, other, positive))
    for form, votes in _paraphrase_votes(data / "pie" / "data_cleaned.csv", sst).items():
        for entry in add(form):
            if not entry.votes and votes is not None:
                entry.votes.append(votes)
    for row in read_table(own / "valences.tsv"):
        if rated := forms.get(parse(row["form"])):
            share = _SHARES[abs(rating := int(row["rating"]))]
            rated.votes.append((share * (rating < 0), 1 - share, share * (rating > 0)))
    return forms


def majority_ratings(data: Path) -> dict[str, str]:
    """The polarity that most of Idioment's raters gave each of its idioms."""
    ratings = {}
    for row in read_table(data / "idioment" / "idioms.csv", ","):
        shares = {"neutral": row["other"], "positive": row["positive"], "negative": row["negative"]}
        for _, form in spell_out(row["idiom"]):
            ratings[form] = max(shares, key=lambda label: float(shares[label]))
    return ratings


def _paraphrase_votes(path: Path, sst: list[Sample]) -> dict[str, Votes | None]:
    """Each paraphrase votes by the words that it put in the idiom's place.

    Most paraphrases must agree on a polarity; a few plain words are no proof of neutrality.
    """
    lexicon = {
        word.lower(): LABEL_VALUES[label]
        for sample in sst
        for start, end, label, _ in sample.labels
        if (word := sample.text[start:end]).isalpha()
    }
    signs = defaultdict(list)
    for row in read_table(path, ","):
        words = set(row["Literal_Sent"].lower().split()) - set(
            row["Idiomatic_Sent"].lower().split()
        )
        total = sum(lexicon.get(word, 0.0) for word in words - NEGATIONS)
        signs[row["Idiom"]].append(np.sign(total) * (-1 if words & NEGATIONS else 1))
    votes: dict[str, Votes | None] = {}
    for form, found in signs.items():
        negative, neutral, positive = (found.count(sign) / len(found) for sign in (-1, 0, 1))
        votes[form] = (negative, neutral, positive) if abs(positive - negative) > 0.5 else None
    return votes
