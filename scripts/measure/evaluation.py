"""The figures of docs/benchmarks.md, each beside its trivial baseline."""

import copy
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_adacomp.heads.gold import FIGURATIVE, SENTIMENT_KEY, USES_KEY
from spacy_adacomp.heads.idioms import overlaps
from spacy_adacomp.idioms.inventory import Inventory
from spacy_adacomp.pipeline.annotation import judge
from spacy_adacomp.pipeline.scorer import score_examples
from spacy_adacomp.sentiment_scale import polarity
from spacy_adacomp.training.corpus.samples import POLARITIES
from spacy_adacomp.training.evaluate.breakdown import mostly_figurative
from spacy_adacomp.training.evaluate.metrics import Figures, percent
from spacy_adacomp.training.evaluate.predictions import annotate
from spacy_adacomp.training.readers.mixed_corpus import read_examples

from ..distil.shards import read_samples
from .statistics import calibration_error, weighted_f


def component(nlp: Language) -> Any:
    return nlp.get_pipe("adacomp")


def score_treebank(nlp: Language, examples: list[Example]) -> Figures:
    """From raw text, but for the accuracy on every node, which needs the gold trees."""
    references = [example.reference for example in examples]
    docs = list(nlp.pipe(reference.text for reference in references))
    raw = score_examples(list(map(Example, docs, references)))
    given = score_examples(annotate(nlp, component(nlp), references, gold_trees=True))
    shares = {
        "root": raw["sentiment_acc"],
        "root_binary": raw["sentiment_binary_acc"],
        "bracket_f": raw["bracket_f"],
        "all_nodes": given["phrase_acc"],
    }
    roots = [max(reference.spans[SENTIMENT_KEY], key=len) for reference in references]
    likeliest = [max(doc._.sentiment_probs, key=doc._.sentiment_probs.get) for doc in docs]
    right = [label == root.label_ for label, root in zip(likeliest, roots, strict=True)]
    confidences = [max(doc._.sentiment_probs.values()) for doc in docs]
    figures = {name: round(100 * share, 1) for name, share in shares.items()}
    pairs = zip(docs, roots, strict=True)
    return figures | {
        "root_by_label": percent(doc._.sentiment_label == root.label_ for doc, root in pairs),
        "root_calibration_error": calibration_error(confidences, right),
    }


def _polarity(doc: Doc) -> str:
    return list(POLARITIES.values())[polarity(doc._.sentiment) + 1]


def _gold_polarities(examples: list[Example]) -> list[str]:
    return [example.reference.spans[SENTIMENT_KEY][0].label_ for example in examples]


def score_polarity(nlp: Language, examples: list[Example]) -> Figures:
    gold, docs = _gold_polarities(examples), list(nlp.pipe(eg.text for eg in examples))
    sides = {POLARITIES["positive"]: True, POLARITIES["negative"]: False}
    pairs = zip(gold, docs, strict=True)
    return {
        "weighted_f": weighted_f(gold, [_polarity(doc) for doc in docs]),
        "binary": percent((d._.sentiment > 0) == sides[g] for g, d in pairs if g in sides),
    }


def score_idioment(nlp: Language, examples: list[Example], ratings: dict[str, str]) -> Figures:
    """Also with the switch off, and by looking up the rating of the sentence's longest match."""
    plain = copy.deepcopy(nlp)
    component(plain).state.shim.network.switch = None
    inventory: Inventory = component(nlp).state.idioms.inventory
    by_id = {idiom.id: label for form, label in ratings.items() if (idiom := inventory.get(form))}
    looked_up = []
    for doc in nlp.pipe(example.text for example in examples):
        rated = [span for span in doc._.idiom_candidates if span.id_ in by_id]
        looked_up.append(POLARITIES[by_id[max(rated, key=len).id_] if rated else "neutral"])
    return {
        "weighted_f": score_polarity(nlp, examples)["weighted_f"],
        "switch_off": score_polarity(plain, examples)["weighted_f"],
        "rating_lookup": weighted_f(_gold_polarities(examples), looked_up),
    }


def score_uses(
    nlp: Language, examples: list[Example], usual: dict[str, bool], *, from_raw_text: bool = True
) -> Figures:
    pipe = component(nlp)
    uses = [example.reference.spans[USES_KEY][0] for example in examples]
    gold = [use.label_ == FIGURATIVE for use in uses]
    given = [a >= pipe.settings.idiom_threshold for a in judge(pipe.model, pipe.state, uses)]
    guesses = [usual.get(use.id_, True) for use in uses]
    unusual = [a != b for a, b in zip(gold, guesses, strict=True)]

    def measure(verdicts: list[bool]) -> Figures:
        rows = list(zip(verdicts, gold, unusual, strict=True))
        return {
            "accuracy": percent(found == truth for found, truth, _ in rows),
            "figurative_found": percent(found for found, truth, _ in rows if truth),
            "literal_flagged": percent(found for found, truth, _ in rows if not truth),
            "less_usual_sense": percent(found == truth for found, truth, odd in rows if odd),
        }

    figures = {"span_given": measure(given), "usual_sense": measure(guesses)}
    if from_raw_text:
        pairs = zip(uses, nlp.pipe(example.text for example in examples), strict=True)
        figures["raw_text"] = measure([any(overlaps(u, s) for s in d._.idioms) for u, d in pairs])
    return figures


def evaluate_briefly(nlp: Language, folder: Path, usual: dict[str, bool]) -> Figures:
    sst, dynasent, uses = (
        read_examples(nlp, folder / f"{name}.spacy") for name in ("sst", "dynasent", "magpie")
    )
    return {
        "sst": score_treebank(nlp, sst),
        "dynasent": score_polarity(nlp, dynasent),
        "magpie": score_uses(nlp, uses, usual, from_raw_text=False),
    }


def evaluate(
    nlp: Language, corpus: Path, part: str, ratings: dict[str, str], usual: dict[str, bool]
) -> Figures:
    def read(name: str) -> list[Example]:
        return read_examples(nlp, corpus / part / f"{name}.spacy")

    return {
        "sst": score_treebank(nlp, read("sst")),
        "dynasent": score_polarity(nlp, read("dynasent")),
        "idioment": score_idioment(nlp, read("idioment"), ratings),
        "magpie": score_uses(nlp, read("magpie"), usual),
        "own_uses": score_uses(nlp, read("uses"), usual),
    }


def usual_senses(corpus: Path, name: str) -> dict[str, bool]:
    """For each idiom of a training set, whether it is mostly figurative."""
    samples = read_samples(corpus / "texts" / "train" / name)
    return mostly_figurative((use.idiom, use.reading) for each in samples for use in each.uses)
