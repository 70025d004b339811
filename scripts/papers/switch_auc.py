"""How well a switch tells MAGPIE's figurative uses from its literal ones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spacy_adacomp.heads.gold import FIGURATIVE, USES_KEY
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.pipeline.annotation import judge
from spacy_adacomp.training.evaluate.metrics import Figures

from .datasets import read_magpie

#: The paper's L: its switch is trained on no longer phrase.
SHORT = 4


def auc(scores: Sequence[float], positive: Sequence[bool]) -> float | None:
    """The chance that a positive outscores a negative, with a tie as a half."""
    from sklearn.metrics import roc_auc_score  # in the `papers` extra

    if len(set(positive)) < 2:
        return None
    return round(float(roc_auc_score(positive, scores)), 3)


def measure_switch(model: str | None, data: Path) -> Figures:
    """On the random split's test part, with the span given. None is the bundled model.

    The baseline scores a use by the share of its idiom's training uses that are figurative.
    """
    nlp, pipe = load_pipeline(model)
    docs, shares, confident = read_magpie(nlp, data)
    uses = [doc.spans[USES_KEY][0] for doc in docs]
    scores = {
        "switch": np.array(judge(pipe.model, pipe.state, uses)),
        "usual_sense": np.array([shares.get(use.id_, 0.5) for use in uses]),
    }
    gold = np.array([use.label_ == FIGURATIVE for use in uses])
    short = np.array([len(use) <= SHORT for use in uses])
    return {"weights": pipe.state.shim.fingerprint, "confident_only": confident} | {
        group: {"uses": int(mask.sum())}
        | {name: auc(values[mask], gold[mask]) for name, values in scores.items()}
        for group, mask in {"all": np.ones_like(short), "short": short}.items()
    }
