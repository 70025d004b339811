"""A corpus reader that mixes several sets in chosen proportions."""

import math
import random
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example

from ...io.tokenising import make_doc
from ...pipeline.aligner import settle

Item = TypeVar("Item")


def read_examples(nlp: Language, path: Path) -> list[Example]:
    docs = DocBin().from_disk(path).get_docs(nlp.vocab)
    return [Example(make_doc(nlp, reference.text), reference) for reference in docs]


class MixedCorpus:
    """Each call gives one shuffled epoch. For a new draw each time, set `max_epochs = -1`.

    Args:
        path: A folder of `NAME.spacy` files.
        repeats: For each name, how often an example is seen in an epoch, on average.
    """

    def __init__(self, path: Path, repeats: dict[str, float]) -> None:
        self.path = Path(path)
        self.repeats = repeats
        self._sets: dict[str, list[Example]] = {}

    def __call__(self, nlp: Language) -> Iterator[Example]:
        for name, repeats in self.repeats.items():
            if repeats and name not in self._sets:
                self._sets[name] = read_examples(nlp, self.path / f"{name}.spacy")
                for example in self._sets[name]:
                    settle(example.reference)
        return iter(draw_epoch(self._sets, self.repeats))


def draw_epoch(sets: Mapping[str, list[Item]], repeats: Mapping[str, float]) -> list[Item]:
    epoch = []
    for name, items in sets.items():
        share, whole = math.modf(repeats[name])
        epoch += items * int(whole) + random.sample(items, round(share * len(items)))
    random.shuffle(epoch)
    return epoch
