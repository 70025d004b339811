"""Everything that the teacher may label: the training sets, and words and sentences from them."""

import random
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import safetensors.torch

from spacy_adacomp.nn.tensors import to_bytes
from spacy_adacomp.text.closed_classes import FUNCTION_WORDS
from spacy_adacomp.training.corpus.samples import Sample
from spacy_adacomp.training.corpus.teacher_labels import read_shards

from ..datasets.overlap import HeldOut
from .shards import read_samples
from .shifters import add_emoji, degree_pairs, embed, negated_twice, side

#: The sets whose sentences are joined.
_OPINIONS = "sst", "dynasent", "yelp", "oats"
_JOINTS = (
    *("{}, but {}", "{} but {}", "{}, and {}", "{}, yet {}", "{}; still, {}", "{}, so {}"),
    *("Although {}, {}", "While {}, {}", "{}, even though {}", "{} because {}"),
)
_CLAUSE_WORDS = range(3, 14)
#: The sets whose sentences are also labelled alone, so that a plain fact does not learn its
#: review's stars; and the most such sentences.
_REVIEWS, _SENTENCES = ("amazon", "blitzer", "dmaste", "cebab", "hotels", "skytrax"), 45_000
#: These too are searched for words that shift an opinion; and the most pairs for a word of degree.
_POSTS, _PAIRS = ("apps", "imdb", "yelp", "dynasent", "goemotions", "senti4sd", "oats"), 500
#: The sets whose opinions are put under a negation.
_EMBEDDED = "sst", "dynasent", "cebab", "oats", "vader", "sentfin"
#: The sets whose neutral sentences get an emoji, and how many each rated emoji gets.
_FACTS, _REACTIONS = ("dynasent", "emobank", "senti4sd", "tweets"), 8
#: The teacher rates this many words alone.
_WORDS = 20_000


def gather(
    texts: Path, word_table: Path | None, also_held_out: Iterable[str], made: int
) -> dict[str, list[Sample]]:
    """By set. No new text is a near copy of a dev or test text, or of one of `also_held_out`.

    Args:
        texts: The folder of that name from the `convert` step.
        made: How many sentences are drawn to be joined.
    """
    sets = {folder.name: read_samples(folder) for folder in sorted((texts / "train").iterdir())}

    def samples_of(*names: str) -> list[Sample]:
        return [sample for name in names for sample in sets.get(name, ())]

    def texts_of(*names: str) -> list[str]:
        return [sample.text for sample in samples_of(*names)]

    searched = short_sentences(texts_of(*_REVIEWS, *_POSTS), ends=".!")
    unlabelled = {
        "negations": negated_twice(searched),
        "degrees": degree_pairs(searched, _PAIRS),
        "sentences": short_sentences(texts_of(*_REVIEWS))[:_SENTENCES],
        "joined": join_clauses(texts_of(*_OPINIONS), made),
        "words": [] if word_table is None else content_words(word_table)[:_WORDS],
    }
    clauses = [(_clause(each.text), side(each)) for each in _plain(samples_of(*_EMBEDDED))]
    facts = [each.text for each in _plain(samples_of(*_FACTS)) if side(each) == "neutral"]
    new = {name: map(Sample, dict.fromkeys(strings)) for name, strings in unlabelled.items()} | {
        "embedded": embed(texts_of("constructions"), clauses),
        "reactions": add_emoji(facts, samples_of("emoji"), _REACTIONS),
    }
    folders = [*texts.glob("dev/*"), *texts.glob("test/*")]
    measured = [labelled.text for folder in folders for labelled in read_shards(folder)]
    held_out = HeldOut([*measured, *also_held_out])
    for name, samples in new.items():
        sets[name] = [sample for sample in samples if sample.text not in held_out]
    return sets


def _plain(samples: Iterable[Sample]) -> Iterator[Sample]:
    return (sample for sample in samples if _is_plain(sample.text))


def _is_plain(text: str) -> bool:
    return bool(re.fullmatch(r"\w[\w '-]+[.!]", text)) and len(text.split()) in _CLAUSE_WORDS


def _clause(sentence: str) -> str:
    """Less its capital and its full stop."""
    return sentence[:-1] if re.match(r"I\b", sentence) else sentence[0].lower() + sentence[1:-1]


def content_words(word_table: Path) -> list[str]:
    """From the commonest."""
    words = to_bytes(safetensors.torch.load_file(word_table)["spellings"]).decode().split("\n")
    return [
        word for word in words if re.fullmatch("[a-z]{3,}", word) and word not in FUNCTION_WORDS
    ]


def short_sentences(texts: Iterable[str], ends: str = ".") -> list[str]:
    """Those whose last character is one of `ends`, in a random order."""
    parts = (part for text in texts for part in re.split(r"(?<=[a-z]{2}[.!?])\s+", text))
    sentences = [part for part in parts if 5 <= len(part.split()) <= 18 and part[-1] in ends]
    random.Random(0).shuffle(sentences)
    return sentences


def join_clauses(texts: Sequence[str], count: int) -> Iterator[str]:
    """Up to `count` of the short, plain sentences, in pairs that a conjunction joins."""
    draw, clauses = random.Random(0), list(map(_clause, filter(_is_plain, texts)))
    draw.shuffle(clauses)
    for pair in zip(clauses[:count:2], clauses[1:count:2], strict=False):
        text = draw.choice(_JOINTS).format(*pair)
        yield f"{text[0].upper()}{text[1:]}."


def read_shares(text: str, names: Collection[str]) -> dict[str, float]:
    """Each set's share of texts for the teacher, from `NAME=SHARE,...`. The default is 1."""
    shares = dict.fromkeys(names, 1.0)
    for entry in text.replace(",", " ").split():
        name, _, number = entry.partition("=")
        if name not in shares or not re.fullmatch(r"[01]|0?\.\d+|1\.0+", number):
            raise ValueError(
                f"Expected NAME=SHARE, with one of {list(shares)} and a number from 0 to 1, "
                f"but got {entry!r}."
            )
        shares[name] = float(number)
    return shares
