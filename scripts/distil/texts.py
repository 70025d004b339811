"""Everything that the teacher labels: the training sets, plain text, and texts made from them."""

import random
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from spacy_adacomp.training.corpus.samples import Sample

from ..datasets.convert import Corpus, held_out_texts
from ..datasets.overlap import HeldOut
from ..datasets.sentence_sets import read_snippets
from .augmenting import find_neighbours, join_clauses, read_word_table, splice, swap_words

#: The sets that new texts are made from, and how often a text of each is drawn.
_OPINIONS = {"sst": 5, "dynasent": 2, "vader": 1, "written": 1, "constructions": 1}
#: The teacher rates this many words alone.
_WORDS = 20_000
#: A small corpus is drawn from no more than this many times over.
_MOST_USES = 4


def gather(
    corpus: Corpus,
    data: Path,
    word_table: Path | None,
    also_held_out: Iterable[str],
    made: int = 16_000,
) -> dict[str, list[Sample]]:
    """By set. No text is a near copy of a dev or test text, or of one of `also_held_out`.

    Args:
        made: How many texts are drawn for swapping and for splicing. Fewer are joined.
    """
    held_out = HeldOut([*held_out_texts(corpus), *also_held_out])
    sets = {name: parts["train"] for name, parts in corpus.items() if "train" in parts}
    del sets["magpie-cropped"]  # the teacher reads the whole of each
    opinions = [s.text for name, times in _OPINIONS.items() for s in sets.get(name, []) * times]
    neighbours = {} if word_table is None else find_neighbours(set(opinions), word_table)
    draw = random.Random(0)
    to_swap, to_splice, to_join = (
        draw.choices(opinions, k=min(made, _MOST_USES * len(opinions))) for _ in range(3)
    )
    plain = {
        "plots": read_snippets(data / "subj" / "plot.tok.gt9.5000"),
        "swapped": swap_words(to_swap, neighbours),
        "spliced": splice(to_splice),
        "joined": join_clauses(to_join),
        "words": [] if word_table is None else read_word_table(word_table)[1][:_WORDS],
    }
    sets |= {name: list(map(Sample, dict.fromkeys(texts))) for name, texts in plain.items()}
    return {name: [s for s in own if s.text not in held_out] for name, own in sets.items()}


def read_shares(text: str, names: Collection[str]) -> dict[str, float]:
    """Each set's share of texts for the teacher, from `NAME=SHARE ...`. The default is 1."""
    shares = dict.fromkeys(names, 1.0)
    for entry in text.split():
        name, _, number = entry.partition("=")
        if name not in shares or not re.fullmatch(r"[01]|0?\.\d+|1\.0+", number):
            raise ValueError(
                f"Expected NAME=SHARE, with one of {list(shares)} and a number from 0 to 1, "
                f"but got {entry!r}."
            )
        shares[name] = float(number)
    return shares
