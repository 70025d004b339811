"""Texts in which one word shifts an opinion, from the training sets. A small model needs many."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from spacy_adacomp.heads.gold import EITHER
from spacy_adacomp.reasons.cues import NEGATORS
from spacy_adacomp.training.corpus.samples import POLARITIES, Sample

_NEGATOR = re.compile(rf"n['\u2019]t\b|\b(?:{'|'.join(sorted(NEGATORS))})\b", re.IGNORECASE)
_DEGREE = re.compile(
    r" ((?:very|so) much|a (?:lot|bit|little)|(?:kind|sort) of|at all|"
    r"very|really|extremely|incredibly|absolutely|totally|completely|utterly|highly|truly|super|"
    r"seriously|deeply|greatly|terribly|badly|thoroughly|exceptionally|significantly|"
    r"(?:much|far|way)(?= (?:more|less|worse|too|\w+er)\b)|so(?= \w+[.!,])|"
    r"slightly|somewhat|fairly|mildly)\b"
)
_SUBJECT = r"(?:the|this|these|it|its|they|their|I|my|we|our|he|she|your)\b"
_OPENING = re.compile(rf"[A-Z][\w']*(?: [\w']+){{1,7}}? that(?= {_SUBJECT})")
#: To negate one of these affirms the clause that follows; to negate one of the next denies it.
_DOUBTING = re.compile(r"\b(den[iy]|doubt|dispute|disagree|untrue|wrong|secret|surpris|exaggerat)")
_BELIEVING = re.compile(r"\b(think|believe|feel|felt|say\b|said|convinc|persuad|true|impression)")
_DENIED = {"positive": POLARITIES["negative"], "negative": f"neutral{EITHER}positive"}
_PLACES = "{fact} {emoji}", "{fact}. {emoji}", "{emoji} {fact}", "{fact} {emoji} {other}."


def side(sample: Sample) -> str | None:
    """Of its whole text's gold label, if that is on one side."""
    labels = (each.label for each in sample.labels if each[:2] == (0, len(sample.text)))
    sides = {name.removeprefix("very ") for label in labels for name in label.split(EITHER)}
    return sides.pop() if len(sides) == 1 else None


def negated_twice(sentences: Iterable[str]) -> list[str]:
    return [sentence for sentence in sentences if len(_NEGATOR.findall(sentence)) > 1]


def degree_pairs(sentences: Iterable[str], most: int) -> Iterator[str]:
    """Each sentence that has one word of degree, and then the same without it.

    Args:
        most: The most pairs for each word, so that "very" does not crowd out the others.
    """
    counts: Counter[str] = Counter()
    for sentence in sentences:
        words = _DEGREE.findall(sentence)
        if len(words) == 1 and counts[words[0]] < most:
            counts[words[0]] += 1
            yield sentence
            yield _DEGREE.sub("", sentence)


def embed(sentences: Iterable[str], clauses: Iterable[tuple[str, str | None]]) -> Iterator[Sample]:
    """Each opinion after a sentence's negated opening, which affirms it or denies it.

    Args:
        clauses: Each with its side.
    """
    found = {match[0] for match in map(_OPENING.match, sentences) if match}
    openings = sorted(filter(_NEGATOR.search, found))
    affirming = list(filter(_DOUBTING.search, openings))
    denying = [each for each in filter(_BELIEVING.search, openings) if each not in affirming]
    kinds = [kind for kind in [(affirming, POLARITIES), (denying, _DENIED)] if kind[0]]
    draw = random.Random(0)
    for clause, polarity in clauses:
        if kinds and polarity in _DENIED and re.match(_SUBJECT, clause):
            choices, labels = draw.choice(kinds)
            yield Sample(f"{draw.choice(choices)} {clause}.").label(labels[polarity])


def add_emoji(facts: Sequence[str], emoji: Iterable[Sample], times: int) -> Iterator[Sample]:
    """Each rated emoji beside several neutral sentences, which then take its side."""
    draw = random.Random(0)
    for rated in emoji:
        if len(facts) > 1 and (polarity := side(rated)):
            for _ in range(times):
                fact, other = (text.rstrip(".") for text in draw.sample(facts, 2))
                text = draw.choice(_PLACES).format(fact=fact, emoji=rated.text, other=other)
                yield Sample(text).label(POLARITIES[polarity])
