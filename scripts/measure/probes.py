"""Measures of the switch that need no gold Docs: a table of Liu et al., and ratings."""

from pathlib import Path

from spacy.language import Language

from spacy_adacomp.training.corpus.samples import detokenize
from spacy_adacomp.training.evaluate.metrics import Figures

from ..datasets.sentence_sets import read_table
from .statistics import spearman

#: Liu et al. (2017), Table 2: a literal and a figurative use of two phrases.
_TABLE_2 = [
    "He used a [wooden spoon] to stir the mixture, whistling softly.",
    "Boys finished with the [wooden spoon] after losing a penalty shoot out 5-4.",
    "I looked [in the bag], it was full of fish.",
    "Once we'd scored the third goal, the match was pretty much [in the bag].",
]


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
