"""Readers for text with its expressions marked: STREUSLE, PARSEME and Wiktionary's examples."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import spacy

from spacy_adacomp.heads.gold import FIGURATIVE, LITERAL, MARKED, VERBS_MARKED
from spacy_adacomp.idioms import kinds
from spacy_adacomp.idioms.inventory import Inventory, Match
from spacy_adacomp.text.closed_classes import FUNCTION_WORDS
from spacy_adacomp.text.doc_words import DocWords
from spacy_adacomp.training.corpus.samples import Expression, Sample, Use, detokenize

#: In STREUSLE's `.vis` files: a word, its tag if it ends an expression, and what follows it.
_VIS_WORD = re.compile(r"(_|~)?([^\s_~|]+)(?:\|([^\s_~]+))?(?:(_|~)(?= ))?")
#: Every tenth sentence of PARSEME's training file is dev.
_DEV_EVERY = 10
#: By the start of a corpus's category. Any other is a fixed phrase.
_KINDS = {"V.VPC": kinds.PHRASAL_VERB, "V.IAV": kinds.PHRASAL_VERB, "V.LVC": kinds.LIGHT_VERB}
_KINDS |= {"V.VID": kinds.IDIOM, "V.MVC": kinds.IDIOM, "N": kinds.COMPOUND, "ADJ": kinds.COMPOUND}
#: Of Wiktionary's examples, so many are kept for each expression, with so many words at most.
_EXAMPLES_EACH, _EXAMPLE_WORDS = 2, 60


class Marked(NamedTuple):
    """An expression that people marked."""

    words: tuple[int, ...]
    category: str  # the corpus's own, or "weak" for a mere collocation


class MarkedSentence(NamedTuple):
    words: list[str]
    expressions: list[Marked]


def read_vis(path: Path) -> Iterator[MarkedSentence]:
    """`_` joins the words of a strong expression and `~` those of a weak one, also over a gap."""
    for line in path.read_text(encoding="utf-8").splitlines():
        words: list[str] = []
        marked: list[Marked] = []
        unfinished: list[list[int]] = []  # the strong ones, of which a later lies in a gap
        weak_gaps: list[int] = []
        for chunk in line.split("\t")[1].split(" "):
            for match in _VIS_WORD.finditer(chunk + " "):
                link, word, tag, opens_gap = match.groups()
                number = len(words)
                words.append(word)
                if link == "_" and unfinished:
                    unfinished[-1].append(number)
                else:
                    unfinished.append([number])
                if link == "~":
                    before = weak_gaps.pop() if weak_gaps and not match.start() else number - 1
                    marked.append(Marked((before, number), "weak"))
                if opens_gap == "~":
                    weak_gaps.append(number)
                if tag and len(finished := unfinished.pop()) > 1:
                    marked.append(Marked(tuple(finished), tag.split("-")[0]))
        yield MarkedSentence(words, marked)


def read_cupt(path: Path) -> Iterator[MarkedSentence]:
    """The last column numbers the expressions, and gives each one's category at its first word."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if line.split("\t")[0].isdigit()]
        members = defaultdict(list)
        categories: dict[str, str] = {}
        for number, row in enumerate(rows):
            for name, category in re.findall(r"(\d+)(?::([\w.]+))?", row[-1]):
                members[name].append(number)
                categories[name] = categories.get(name) or f"V.{category}"
        marked = [Marked(tuple(members[name]), categories[name]) for name in members]
        yield MarkedSentence([row[1] for row in rows], marked)


def read_streusle(folder: Path) -> dict[str, list[MarkedSentence]]:
    return {
        part: list(read_vis(folder / part / f"streusle.ud_{part}.vis"))
        for part in ("train", "dev", "test")
    }


def read_parseme(folder: Path) -> dict[str, list[MarkedSentence]]:
    sentences = list(read_cupt(folder / "train.cupt"))
    return {
        "train": [each for number, each in enumerate(sentences) if number % _DEV_EVERY],
        "dev": sentences[::_DEV_EVERY],
        "test": list(read_cupt(folder / "test.cupt")),
    }


def is_name(marked: Marked, words: list[str]) -> bool:
    """A noun whose content words all have capitals. The `.vis` files give no other sign."""
    content = [words[n] for n in marked.words if words[n].lower() not in FUNCTION_WORDS]
    return marked.category == "N" and not any(word[0].islower() for word in content)


def strong_expressions(sentence: MarkedSentence) -> list[Marked]:
    """Less names."""
    return [
        marked
        for marked in sentence.expressions
        if marked.category != "weak" and not is_name(marked, sentence.words)
    ]


def to_sample(sentence: MarkedSentence, inventory: Inventory, *, only_verbs: bool) -> Sample:
    """With its expressions, and a verdict on each match that they settle."""
    text, bounds = detokenize(sentence.words)
    sample = Sample(text)
    strong = strong_expressions(sentence)
    listed_kinds = {}
    for match in inventory.find(sentence.words):
        same = next((marked for marked in strong if _is_same(match, marked)), None)
        is_near = any(len({*match.words} & {*each.words}) > 1 for each in sentence.expressions)
        is_verb = match.idiom.kind in (kinds.PHRASAL_VERB, kinds.LIGHT_VERB)
        if same is not None:
            listed_kinds[same] = match.idiom.kind
        elif is_near or (only_verbs and not is_verb):
            continue
        extent = bounds[match.start][0], bounds[match.end - 1][1]
        sample.uses.append(Use(*extent, LITERAL if same is None else FIGURATIVE, match.idiom.form))
    sample.expressions = [Expression(((0, len(text)),), VERBS_MARKED if only_verbs else MARKED)]
    for marked in strong:
        kind = listed_kinds.get(marked) or _KINDS.get(marked.category[:5], kinds.FIXED_PHRASE)
        sample.expressions.append(Expression(tuple(bounds[at] for at in marked.words), kind))
    return sample


def _is_same(match: Match, marked: Marked) -> bool:
    shared = len({*match.words} & {*marked.words})
    return shared > 1 and 2 * shared > len({*match.words, *marked.words})


def read_wiktionary_examples(path: Path, inventory: Inventory) -> Iterator[Sample]:
    """Each shows a sense that its editors marked as idiomatic."""
    nlp = spacy.blank("en")
    seen: Counter[str] = Counter()
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            idiom, text = inventory.get(row["idiom_canonical"]), " ".join(row["example"].split())
            if not idiom or not text or text.count(" ") > _EXAMPLE_WORDS:
                continue
            doc = nlp.make_doc(text)
            doc_words = DocWords(doc)
            matches = [match for match in inventory.find(doc_words.words) if match.idiom == idiom]
            if len(matches) == 1 and seen[idiom.id] < _EXAMPLES_EACH:
                seen[idiom.id] += 1
                extent = doc_words.starts[matches[0].start], doc_words.ends[matches[0].end - 1]
                yield Sample(text, uses=[Use(*extent, FIGURATIVE, idiom.form)])


def read_expression_sets(data: Path, inventory: Inventory) -> dict[str, dict[str, list[Sample]]]:
    marked = {
        "streusle": read_streusle(data / "streusle"),
        "parseme": read_parseme(data / "parseme-en-1.1"),
    }
    sets = {
        name: {
            part: [to_sample(each, inventory, only_verbs=name == "parseme") for each in sentences]
            for part, sentences in parts.items()
        }
        for name, parts in marked.items()
    }
    examples = data / "wiktionary-idiomx" / "idiomx_pre_enrichment.csv"
    return sets | {"wiktionary": {"train": list(read_wiktionary_examples(examples, inventory))}}
