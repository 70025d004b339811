"""Readers for the sets that mark targets. docs/aspects.md says what counts as an aspect."""

import ast
import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import srsly

from spacy_adacomp.results.targets import TARGET_LABELS
from spacy_adacomp.text.closed_classes import DETERMINERS, OBJECT_PRONOUNS, PERSONS
from spacy_adacomp.training.corpus.samples import Sample, Target

from .news import NEWS_SIDES
from .reviews import SIDES, read_lines
from .sentence_sets import Parts, every, read_table, split_by_row

Extent = tuple[int, int]
#: The tokens of a target, those of its opinion words if it has any, and its label.
Opinion = tuple[Extent, Extent | None, str]

#: How sure it is that a set leaves no aspect unmarked. Most mark only those with an opinion.
_SEMEVAL_COVERAGE, _MAMS_COVERAGE, _PARTIAL_COVERAGE = 1.0, 0.6, 0.25
_PRONOUNS = PERSONS | OBJECT_PRONOUNS | DETERMINERS
_LONGEST_ASPECT = 6
_CLITIC = r"(?i:s|t|re|ve|ll|d|m)\b"
_TOKENISERS_SPACE = re.compile(
    rf" (?=[.,;:!?)%]|n't\b|' ?{_CLITIC})|(?<=[($]) |(?<= ') (?={_CLITIC})"
    r"|(?<=\d \.) (?=\d)|(?<=\w) (?=- \w)|(?<=\w -) (?=\w)|(?<=-) (?=-)"
)
_DECISION = re.compile(r"""[{ ]['"](.+?)['"]: *['"](positive|negative|neutral)['"]""")


def read_target_sets(data: Path) -> dict[str, Parts]:
    semeval, aste = data / "semeval14", data / "aste_v2"
    dmaste, unseen = read_dmaste(data / "dmaste")
    return {
        "restaurants": read_semeval(semeval, "Restaurants", aste / "14res"),
        "laptops": read_semeval(semeval, "Laptop", aste / "14lap"),
        "mams": read_mams(data / "mams"),
        "dmaste-targets": dmaste,
        "dmaste-unseen": unseen,
        "oats-targets": read_oats(data / "oats"),
        "dong": read_dong(data / "dong_twitter"),
        "newsmtsc-targets": read_newsmtsc(data / "newsmtsc"),
        "sentfin-targets": read_sentfin(data / "sentfin" / "SEntFiN.csv"),
        "tsa-md": read_tsa_md(data / "tsa_md" / "TSA-MD.train.json"),
    }


def _sample(text: str, targets: Iterable[Target], coverage: float) -> Sample:
    """A pronoun or a long description is a target, but no aspect."""
    kept = []
    for target in sorted(targets):
        words = text[target.start : target.end].lower().split()
        is_name = 0 < len(words) <= _LONGEST_ASPECT and words[0] not in _PRONOUNS
        kept.append(target._replace(is_aspect=is_name and coverage > 0))
    return Sample(text, targets=kept, coverage=coverage)


def _read_xml(path: Path, coverage: float) -> list[Sample]:
    """A `conflict` is an aspect with no label."""
    samples = []
    for sentence in ElementTree.parse(path).iter("sentence"):
        targets = []
        for term in (element.attrib for element in sentence.iter("aspectTerm")):
            label = term["polarity"] if term["polarity"] in TARGET_LABELS else ""
            targets.append(Target(int(term["from"]), int(term["to"]), label))
        text = sentence.findtext("text", "")
        samples.append(Sample(text, targets=sorted(targets), coverage=coverage))
    return samples


def read_semeval(folder: Path, domain: str, aste: Path) -> Parts:
    """With ASTE's opinion words, which are for the same sentences in tokens."""
    marked = {}
    for path in sorted(aste.glob("*.txt")):
        for tokens, opinions in _read_triplets(path):
            marked["".join(tokens)] = tokens, opinions
    (train_path,), (test_path,) = (folder.glob(f"{domain}*{n}*.xml") for n in ("Train", "Test"))
    dev, train = every(10, _read_xml(train_path, _SEMEVAL_COVERAGE))
    test = _read_xml(test_path, _SEMEVAL_COVERAGE)
    for sample in *train, *dev, *test:
        if found := marked.get("".join(sample.text.split())):
            by_extent = {target[:2]: target.opinions for target in _targets(sample.text, *found)}
            sample.targets = [t._replace(opinions=by_extent.get(t[:2], ())) for t in sample.targets]
    return {"train": train, "dev": dev, "test": test}


def read_mams(folder: Path) -> Parts:
    names = {"train": "train.xml", "dev": "val.xml", "test": "test.xml"}
    return {part: _read_xml(folder / name, _MAMS_COVERAGE) for part, name in names.items()}


def _read_triplets(path: Path) -> Iterator[tuple[list[str], list[Opinion]]]:
    """ASTE and DMASTE number the tokens. -1 is for a target that has no words."""
    for line in read_lines(path):
        text, triplets, *_ = line.split("####")
        opinions: list[Opinion] = [
            ((target[0], target[-1] + 1), (words[0], words[-1] + 1), SIDES[label.lower()])
            for target, words, label in ast.literal_eval(triplets)
            if target[0] >= 0
        ]
        yield text.split(), opinions


def _targets(text: str, tokens: Sequence[str], opinions: Iterable[Opinion]) -> Iterator[Target]:
    """The text is the tokens, however spaced. A target whose opinions differ has no label."""
    places = [place for place, character in enumerate(text) if not character.isspace()]
    edges = [0, *accumulate(map(len, tokens))]

    def chars(start: int, end: int) -> Extent:
        return places[edges[start]], places[edges[end] - 1] + 1

    by_target = defaultdict(list)
    for target, words, label in opinions:
        by_target[target].append((words, label))
    for target, found in by_target.items():
        label, *others = {label for _, label in found}
        extents = sorted({chars(*words) for words, _ in found if words})
        yield Target(*chars(*target), "" if others else label, tuple(extents))


def _from_tokens(tokens: list[str], opinions: list[Opinion], coverage: float) -> Sample:
    text = _TOKENISERS_SPACE.sub("", " ".join(tokens))
    return _sample(text, _targets(text, tokens, opinions), coverage)


def read_dmaste(folder: Path) -> tuple[Parts, Parts]:
    """The domains that have a training part, and the others. Training has single sentences."""
    seen: Parts = defaultdict(list)
    unseen: Parts = defaultdict(list)
    for path in sorted(folder.rglob("*.txt")):
        parts = seen if path.with_name("train.txt").exists() else unseen
        for review in _read_triplets(path):
            texts = _sentences(*review) if path.stem == "train" else [review]
            parts[path.stem] += [_from_tokens(*text, _PARTIAL_COVERAGE) for text in texts]
    return dict(seen), dict(unseen)


def _sentences(
    tokens: list[str], opinions: list[Opinion]
) -> Iterator[tuple[list[str], list[Opinion]]]:
    """Those that hold both a target and its opinion words."""
    pairs = enumerate(pairwise(tokens), 1)
    starts = [i for i, (last, first) in pairs if last in ".!?" and first[0].isalpha()]
    for start, end in pairwise([0, *starts, len(tokens)]):
        inside: list[Opinion] = [
            ((target[0] - start, target[1] - start), (words[0] - start, words[1] - start), label)
            for target, words, label in opinions
            if words and start <= min(*target, *words) and max(*target, *words) <= end
        ]
        if inside:
            yield tokens[start:end], inside


def read_oats(folder: Path) -> Parts:
    """It gives words and no places. Of a target's mentions, that nearest its opinion is taken."""
    parts: Parts = defaultdict(list)
    for path in sorted(folder.rglob("*.txt")):
        for line in read_lines(path):
            text, quads = line.split("####")[:2]
            tokens = text.split()
            opinions: list[Opinion] = []
            for target, _, label, words in ast.literal_eval(quads):
                mentions, places = _find(tokens, target), _find(tokens, words)
                if mentions and label in TARGET_LABELS:
                    pairs = [(mention, place) for mention in mentions for place in places]
                    nearest = min(
                        pairs, key=lambda pair: abs(pair[0][0] - pair[1][0]), default=None
                    )
                    opinions.append((*(nearest or (mentions[0], None)), label))
            if opinions:
                parts[path.stem].append(_from_tokens(tokens, opinions, _PARTIAL_COVERAGE))
    return dict(parts)


def _find(tokens: list[str], phrase: str) -> list[Extent]:
    words = phrase.split()
    extents = ((start, start + len(words)) for start in range(len(tokens)))
    return [(start, end) for start, end in extents if words and tokens[start:end] == words]


def read_dong(folder: Path) -> Parts:
    """Its targets were searched for, so they tell nothing of which words are aspects."""

    def read(name: str) -> list[Sample]:
        lines = read_lines(folder / name)
        samples = []
        for frame, target, side in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
            frame = frame.replace("-LRB-", "(").replace("-RRB-", ")")
            frame = re.sub("``|''", '"', html.unescape(frame)).replace("`", "'")
            before, after = frame.split("$T$", 1)
            tokens = f"{before} {target} {after.replace('$T$', target)}".split()
            extent = len(before.split()), len(f"{before} {target}".split())
            samples.append(_from_tokens(tokens, [(extent, None, TARGET_LABELS[int(side) + 1])], 0))
        return samples

    dev, train = every(20, read("train.raw"))
    return {"train": train, "dev": dev, "test": read("test.raw")}


def read_newsmtsc(folder: Path) -> Parts:
    """Dev has the sentences that `news.read_newsmtsc` holds out, and as many of the mixed ones."""

    def read(name: str) -> Iterator[Sample]:
        rows: Any = srsly.read_jsonl(folder / name)
        for row in rows:
            targets = (
                Target(t["from"], t["to"], NEWS_SIDES[t["polarity"]]) for t in row["targets"]
            )
            yield _sample(row["sentence_normalized"], targets, _PARTIAL_COVERAGE)

    samples = list(read("train.jsonl"))
    dev, train = every(20, [sample for sample in samples if len(_labels(sample)) == 1])
    mixed_dev, mixed_train = every(20, [sample for sample in samples if len(_labels(sample)) > 1])
    test = [*read("devtest_rw.jsonl"), *read("devtest_mt.jsonl")]
    return {"train": train + mixed_train, "dev": dev + mixed_dev, "test": test}


def read_sentfin(path: Path) -> Parts:
    """An entity is at its first mention."""
    samples: list[Sample | None] = []
    for row in read_table(path, ","):
        text = row["Title"].strip()
        targets = [
            Target(*mention.span(), label)
            for name, label in _DECISION.findall(row["Decisions"])
            if (mention := re.search(rf"(?<!\w){re.escape(name.strip())}(?!\w)", text))
        ]
        samples.append(_sample(text, targets, _PARTIAL_COVERAGE) if targets else None)
    return split_by_row(samples, 10, dev=1, test=0)


def read_tsa_md(path: Path) -> Parts:
    rows: Any = srsly.read_json(path)
    samples = []
    for row in rows:
        targets = [
            Target(target["location"]["begin"], target["location"]["end"], target["sentiment"])
            for target in row["targets"]
            if target["sentiment"] in TARGET_LABELS
        ]
        if targets:
            samples.append(_sample(row["text"], targets, _PARTIAL_COVERAGE))
    return {"train": samples}


def _labels(sample: Sample) -> set[str]:
    return {target.label for target in sample.targets}
