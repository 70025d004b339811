"""The expressions that the model is trained on, and the valence that each starts from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

from spacy_adacomp.heads.gold import FIGURATIVE
from spacy_adacomp.idioms.kinds import IDIOM
from spacy_adacomp.idioms.lexicon import Entry
from spacy_adacomp.idioms.patterns import parse
from spacy_adacomp.reasons.cues import NEGATIONS
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, POLARITIES, Sample, Use

from .sentence_sets import read_table

Key = tuple[str, ...]
Votes = tuple[float, float, float]  # the shares of negative, neutral and positive

#: The valence of an idiom that every rater calls positive: between the two positive labels.
_UNANIMOUS = 0.7
_FILLERS = {"someone's": "their", "somebody's": "their", "one's": "your", "oneself": "yourself"}
_FILLERS |= {"someone": "them", "somebody": "them", "something": "it"}


@dataclass
class Form:
    entry: Entry
    votes: list[Votes] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.entry.form

    @property
    def valence(self) -> float | None:
        """None for a neutral expression that is no idiom, whose words speak for it."""
        if self.entry.kind != IDIOM and not self.entry.valence:
            return None
        return round(
            _UNANIMOUS * fmean(positive - negative for negative, _, positive in self.votes), 2
        )

    def to_memory_entry(self) -> dict[str, object]:
        entry = {"idiom": self.text, "sentiment": self.valence, "kind": self.entry.kind}
        return entry | {"often_literal": self.entry.is_often_literal}

    def to_sample(self) -> Sample:
        """The idiom as a whole text, labelled with its raters' votes."""
        text = " ".join(_FILLERS.get(word, word) for word in self.text.split())
        sample = Sample(text, uses=[Use(0, len(text), FIGURATIVE, self.text)])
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
                key = parse(" ".join(words))
            except ValueError:
                continue
            if len(key) > 1:
                yield key, " ".join(words)


def collect_forms(data: Path, lexicon: Iterable[Entry], sst: list[Sample]) -> dict[Key, Form]:
    """The lexicon's expressions. Its valence is one vote, beside those of people's ratings.

    Args:
        sst: Its word labels rate PIE's paraphrases, for idioms that nobody else rated.
    """
    forms = {parse(entry.form): Form(entry) for entry in lexicon}

    def listed(form: str) -> list[Form]:
        return [forms[key] for key, _ in spell_out(form) if key in forms]

    for row in read_table(data / "slide" / "idiomLexicon.tsv"):
        for entry in listed(row["Idiom"]):
            if not row["FilterOut(X)"]:
                entry.votes.append((float(row["%Neg"]), float(row["%Neu"]), float(row["%Pos"])))
    for row in read_table(data / "idioment" / "idioms.csv", ","):
        negative, other, positive = (float(row[k]) / 100 for k in ("negative", "other", "positive"))
        for entry in listed(row["idiom"]):
            entry.votes.append((negative, other, positive))
    for form, votes in _paraphrase_votes(data / "pie" / "data_cleaned.csv", sst).items():
        for entry in listed(form):
            if not entry.votes and votes is not None:
                entry.votes.append(votes)
    for rated in forms.values():
        valence = rated.entry.valence
        share = min(1.0, abs(valence) / _UNANIMOUS)
        rated.votes.append((share * (valence < 0), 1 - share, share * (valence > 0)))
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
