"""Measures of the switch that need no gold Docs: ratings, and finds in running text."""

import random
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language

from spacy_adacomp.training.corpus.samples import detokenize
from spacy_adacomp.training.evaluate.metrics import Figures, percent

from ..datasets.idiom_sets import sentence_key
from ..datasets.sentence_sets import read_table
from .evaluation import component
from .statistics import spearman

#: Liu et al. (2017), Table 2: a literal and a figurative use of two phrases.
_TABLE_2 = [
    "He used a [wooden spoon] to stir the mixture, whistling softly.",
    "Boys finished with the [wooden spoon] after losing a penalty shoot out 5-4.",
    "I looked [in the bag], it was full of fish.",
    "Once we'd scored the third goal, the match was pretty much [in the bag].",
]
_SAMPLE_SIZE = 200


def score_table_2(nlp: Language) -> Figures:
    scores = {}
    for marked in _TABLE_2:
        doc = nlp(marked.replace("[", "").replace("]", ""))
        inside = [
            s for s in doc._.idiom_candidates if s.start_char <= marked.index("[") < s.end_char
        ]
        scores[marked] = round(max((span._.idiomaticity for span in inside), default=0.0), 2)
    return scores


def score_compounds(nlp: Language, path: Path) -> float | None:
    """The rank correlation of `compositionality` with people's, for compounds on their own."""
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = [line.split() for line in lines[1:] if line.strip()]
    docs = nlp.pipe(f"{row[0][:-2]} {row[1][:-2]}" for row in rows)
    return spearman([doc._.compositionality for doc in docs], [float(row[6]) for row in rows])


def score_noncompsst(nlp: Language, path: Path) -> Figures:
    """Rank correlations with how far people found a phrase's sentiment from its parts'."""
    rows = [list(row.values()) for row in read_table(path)]
    docs = list(nlp.pipe(detokenize(row[0].split())[0] for row in rows))
    ratings = [abs(float(row[1].replace("+AC0-", "-"))) for row in rows]
    departures = []
    for doc in docs:
        parts = doc[:]._.phrase_children or [doc[:]]
        departures.append(abs(doc._.sentiment - sum(p._.sentiment for p in parts) / len(parts)))
    return {
        "switch": spearman([1 - doc._.compositionality for doc in docs], ratings),
        "departure_from_children": spearman(departures, ratings),
    }


class Find(NamedTuple):
    key: str  # of the sentence
    idiom: str
    kind: str  # "with_examples", "without_examples" or "unlisted"
    sentence: str  # with the find in brackets


def sample_finds(nlp: Language, texts: list[str], attested: set[str]) -> list[Find]:
    """A seeded sample of the listed finds, and another of the unlisted ones.

    Each find's place in the draw depends on it alone, so that most of a sample's
    verdicts still hold for the next model.
    """
    pipe = component(nlp)
    with pipe.state.overriding(unlisted_idioms=True):
        docs = list(nlp.pipe(texts))
    inventory = pipe.state.idioms.inventory
    seen = {idiom.id for form in attested if (idiom := inventory.get(form))}
    listed: list[Find] = []
    unlisted: list[Find] = []
    for doc in docs:
        for span in doc._.idioms:
            text = f"{doc.text[: span.start_char]}[{span.text}]{doc.text[span.end_char :]}"
            kind = "with_examples" if span.id_ in seen else "without_examples"
            kind = kind if inventory.get(span.id_) else "unlisted"
            find = Find(sentence_key(doc.text), span.id_, kind, text)
            (unlisted if kind == "unlisted" else listed).append(find)

    def draw(finds: list[Find]) -> list[Find]:
        return sorted(finds, key=lambda f: random.Random(f.key + f.idiom).random())[:_SAMPLE_SIZE]

    return draw(listed) + draw(unlisted)


def score_finds(finds: list[Find], verdicts_path: Path) -> Figures:
    """Precision by the verdicts on file. A find that has none is counted as unread."""
    verdicts = {(r["key"], r["idiom"]): r["verdict"] == "idiom" for r in read_table(verdicts_path)}
    groups = {kind: [kind] for kind in ("with_examples", "without_examples", "unlisted")}
    figures: dict[str, Any] = {}
    for name, kinds in ({"listed": ["with_examples", "without_examples"]} | groups).items():
        found = [verdicts.get(find[:2]) for find in finds if find.kind in kinds]
        read = [verdict for verdict in found if verdict is not None]
        figures[name] = {"precision": percent(read), "read": len(read), "unread": found.count(None)}
    return figures
