"""Everything that the teacher labels: the training sets, plain text, and texts made from them."""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path

from ..convert import Corpus, held_out_texts
from ..overlap import HeldOut
from ..samples import Sample
from ..sentence_sets import read_snippets
from .augmenting import find_neighbours, join_clauses, read_word_table, swap_words

#: The public sets whose sentences mostly give an opinion.
_OPINIONS = ("sst", "dynasent", "vader")
#: The teacher rates this many words alone, and this many pairs of clauses.
_WORDS, _PAIRS = 20_000, 4000


def gather(
    corpus: Corpus, data: Path, word_table: Path | None, also_held_out: Iterable[str]
) -> dict[str, list[Sample]]:
    """By set. No text is a near copy of a dev or test text, or of one of `also_held_out`."""
    held_out = HeldOut([*held_out_texts(corpus), *also_held_out])
    sets = {name: parts["train"] for name, parts in corpus.items() if "train" in parts}
    del sets["magpie-cropped"]  # the teacher reads the whole of each
    opinions = [sample.text for name in _OPINIONS for sample in sets.get(name, ())]
    neighbours = {} if word_table is None else find_neighbours(opinions, word_table)
    written = [sample.text for sample in sets["written"]]
    plain = {
        "plots": read_snippets(data / "subj" / "plot.tok.gt9.5000"),
        "swapped": swap_words(opinions, neighbours),
        "joined": islice(join_clauses(opinions + written), _PAIRS),
        "words": [] if word_table is None else read_word_table(word_table)[1][:_WORDS],
    }
    sets |= {name: list(map(Sample, texts)) for name, texts in plain.items()}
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
