"""Pairs of clauses whose opinions differ. In most real sentences, all targets have one sign."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from spacy_adacomp.training.corpus.samples import Sample, Target

from .sentence_sets import Parts

#: For each set, how many sentences are made from its clauses.
_COUNTS = {"restaurants": 2000, "laptops": 2500, "oats-targets": 2000, "dmaste-targets": 1500}
_CLAUSE_WORDS = range(2, 15)
#: What stands before each clause.
_JOINTS = (
    *(("", ", but "), ("", " but "), ("", ", and "), ("", " and "), ("", ", yet "), ("", ", ")),
    *(("", "; "), ("", ", though "), ("", ", while "), ("Although ", ", "), ("While ", ", ")),
)
#: The clauses' labels. Some agree, so that a joint does not give the second away.
_PAIRS = (
    *[("positive", "negative")] * 6,
    *[("positive", "neutral"), ("negative", "neutral")],
    *[("positive", "positive"), ("negative", "negative")],
)


def join_targets(corpus: Mapping[str, Parts]) -> Iterator[Sample]:
    """From the training parts. Both clauses are from one set."""
    draw = random.Random(0)
    for name, count in _COUNTS.items():
        clauses = defaultdict(list)
        for sample in corpus.get(name, {}).get("train", ()):
            labels = {target.label for target in sample.targets}
            if len(labels) == 1 and _is_clause(sample):
                clauses[labels.pop()].append(sample)
        for _ in range(min(count, 5 * sum(map(len, clauses.values())))):
            sides = draw.sample(draw.choice(_PAIRS), 2)
            if all(clauses[side] for side in sides):
                yield _join([draw.choice(clauses[side]) for side in sides], draw.choice(_JOINTS))


def _is_clause(sample: Sample) -> bool:
    text = sample.text
    is_plain = re.fullmatch(r"(?!But\b|And\b|However\b)\w[\w ',-]+\w[.!]", text)
    ends = [end for target in sample.targets for _, end in (target[:2], *target.opinions)]
    return bool(is_plain) and len(text.split()) in _CLAUSE_WORDS and max(ends) < len(text)


def _join(clauses: list[Sample], joints: tuple[str, str]) -> Sample:
    joined = Sample("", coverage=clauses[0].coverage)
    for clause, joint in zip(clauses, joints, strict=True):
        joined.text += joint
        joined.targets += [_moved(target, len(joined.text)) for target in clause.targets]
        words = clause.text[:-1]
        keeps_capital = not joined.text or re.match(r"I\b|\w[A-Z]", words)
        joined.text += words if keeps_capital else words[0].lower() + words[1:]
    joined.text += "."
    return joined


def _moved(target: Target, by: int) -> Target:
    opinions = tuple((start + by, end + by) for start, end in target.opinions)
    return target._replace(start=target.start + by, end=target.end + by, opinions=opinions)
