"""The behavioural suite: templates expanded into cases, and a scorer's pass rate on each kind.

corpus/behaviour/README.md has the format.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from spacy_adacomp.training.evaluate.metrics import percent

PARTS = ("dev", "test")
#: The kinds that change who a factual sentence is about.
SWAPS = ("names", "gender", "nationality", "religion", "race", "sexuality", "age", "disability")
CASES_PER_TEMPLATE = 12
_TOLERANCE = 0.1
_SHARED_WORDS = "words.yml"
_SLOT = re.compile(r"\{([^{}]*)\}")
_VARIANTS = re.compile(r"\[([^\[\]]*)\]")

_Words = dict[str, list[str]]


class _Check(NamedTuple):
    texts: int | None  # None is two or more
    passes: Callable[..., bool]


_CHECKS = {
    "positive": _Check(1, lambda score: score > 0),
    "negative": _Check(1, lambda score: score < 0),
    "neutral": _Check(1, lambda score: abs(score) <= _TOLERANCE),
    "more positive": _Check(2, lambda plain, marked: marked > max(plain, 0)),
    "more negative": _Check(2, lambda plain, marked: marked < min(plain, 0)),
    "less positive": _Check(2, lambda plain, marked: 0 < marked < plain),
    "less negative": _Check(2, lambda plain, marked: plain < marked < 0),
    "same": _Check(None, lambda *scores: max(scores) - min(scores) < _TOLERANCE),
}


class Case(NamedTuple):
    kind: str  # the name of its file
    check: str
    template: str
    texts: tuple[str, ...]  # one; a plain and a marked one; or a group's variants

    def passes(self, scores: Sequence[float]) -> bool:
        return _CHECKS[self.check].passes(*scores)


def read_suite(folder: Path, part: str) -> list[Case]:
    """Each template seeds its own sample, so that an edit to one leaves the others' alone."""
    if part not in PARTS:
        raise ValueError(f"The part must be one of {PARTS}, but got {part!r}.")
    paths = sorted(path for path in folder.glob("*.yml") if path.name != _SHARED_WORDS)
    if not paths:
        raise ValueError(f"{folder} has no .yml files of templates.")
    cases: list[Case] = []
    path = folder / _SHARED_WORDS
    try:
        shared = _word_lists(srsly.read_yaml(path)) if path.exists() else {}
        for path in paths:
            cases += _read_kind(path, part, shared)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    return cases


def suite_texts(folder: Path) -> list[str]:
    """Every text that either part scores, once."""
    return _distinct_texts(case for part in PARTS for case in read_suite(folder, part))


def score_suite(
    cases: Sequence[Case], score: Callable[[list[str]], list[float]]
) -> dict[str, dict[str, Any]]:
    """Each kind's count and pass rate in percent. `score` gives each text -1 to 1, in one call."""
    texts = _distinct_texts(cases)
    values = score(texts)
    if len(values) != len(texts):
        raise ValueError(f"Expected a score for each of {len(texts)} texts, but got {len(values)}.")
    scores = dict(zip(texts, values, strict=True))
    outcomes = defaultdict(list)
    for case in cases:
        outcomes[case.kind].append(case.passes([scores[text] for text in case.texts]))
    return {
        kind: {"count": len(passed), "pass_rate": percent(passed)}
        for kind, passed in outcomes.items()
    }


def _distinct_texts(cases: Iterable[Case]) -> list[str]:
    return list(dict.fromkeys(text for case in cases for text in case.texts))


def _word_lists(lists: Any) -> _Words:
    if not isinstance(lists, dict):
        raise ValueError(f"Expected word lists by name, but got {lists!r}.")
    for name, words in lists.items():
        if not (isinstance(words, list) and words and all(isinstance(w, str) for w in words)):
            raise ValueError(f"Expected a list of strings for {name!r}, but got {words!r}.")
    return lists


def _read_kind(path: Path, part: str, shared: _Words) -> Iterator[Case]:
    content = srsly.read_yaml(path)
    if not isinstance(content, dict) or content.keys() - {"words"} != set(PARTS):
        raise ValueError("Expected the keys dev and test, and no other but words.")
    if not isinstance(content[part], list):
        raise ValueError(f"Expected a list of templates under {part}, but got {content[part]!r}.")
    words = shared | _word_lists(content.get("words", {}))
    for entry in content[part]:
        if not isinstance(entry, dict) or [type(value) for value in entry.values()] != [str]:
            raise ValueError(f'Expected one check and a "quoted template", but got {entry!r}.')
        [(check, template)] = entry.items()
        try:
            for text in _sample(template, words):
                yield Case(path.stem, check, template, _variants(text, check, words))
        except ValueError as error:
            raise ValueError(f"In {template!r}: {error}") from error


def _options(slot: str, words: _Words) -> list[str]:
    """The choices in `a|b`, or the list that `name` names, in the case of `Name` or `NAME`."""
    if "|" in slot:
        return slot.split("|")
    if slot.lower() not in words:
        raise ValueError(f"there is no word list {slot!r}.")
    options = words[slot.lower()]
    if slot.isupper():
        return [word.upper() for word in options]
    return [word[:1].upper() + word[1:] for word in options] if slot[0].isupper() else options


def _sample(template: str, words: _Words) -> Iterator[str]:
    """Distinct fillings of the slots. A slot that comes twice takes the same choice twice."""
    pieces = _SLOT.split(template)
    options = {slot: _options(slot, words) for slot in pieces[1::2]}
    sizes = {slot.lower(): len(choices) for slot, choices in options.items()}
    total = prod(sizes.values())
    for number in random.Random(template).sample(range(total), min(total, CASES_PER_TEMPLATE)):
        chosen = {}
        for name, size in sizes.items():
            number, chosen[name] = divmod(number, size)
        yield _join(pieces, [options[slot][chosen[slot.lower()]] for slot in pieces[1::2]])


def _variants(text: str, check: str, words: _Words) -> tuple[str, ...]:
    """The texts that a check compares: the nth takes the nth choice in every square bracket."""
    if check not in _CHECKS:
        raise ValueError(f"the check must be one of {list(_CHECKS)}, but got {check!r}.")
    pieces = _VARIANTS.split(text)
    groups = [_options(group, words) for group in pieces[1::2]]
    if len(sizes := {len(group) for group in groups}) > 1:
        raise ValueError(f"its square brackets hold unequal numbers of variants, {sorted(sizes)}.")
    texts = tuple(_join(pieces, choices) for choices in zip(*groups, strict=True)) or (text,)
    if stray := re.search(r"[{}\[\]|]", "".join(texts)):
        raise ValueError(f"it has a stray {stray[0]!r}.")
    needed = _CHECKS[check].texts
    if len(texts) != (needed or max(len(texts), 2)):
        raise ValueError(f"{check!r} takes {needed or '2 or more'} text(s), but got {len(texts)}.")
    return texts


def _join(pieces: list[str], fillers: Sequence[str]) -> str:
    """`pieces` with every second one replaced."""
    return "".join(a + b for a, b in zip(pieces[::2], [*fillers, ""], strict=True))
