"""The figures of `adacomp evaluate`, in percent. docs/finetuning.md defines each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...heads.gold import EITHER, FIGURATIVE, USES_KEY, gold_labels
from ...idioms.spelling import EQUIVALENTS
from ...pipeline.component import AdaComp
from ...pipeline.scorer import score_examples
from ...reasons.cues import NEGATIONS
from ...text.closed_classes import AUXILIARIES
from ..corpus.label_sets import LabelSet
from ..corpus.user_corpus import read_docs
from .label_bridge import bridge_labels
from .metrics import Figures, in_percent, percent, percent_interval
from .predictions import Prediction, annotate, predictions
from .target_figures import aspect_figures, target_figures

_LENGTHS = {"1": 1, "2": 2, "3-4": 4, "5-9": 9, "10-19": 19, "20-49": 49, "50+": float("inf")}


def measure(
    nlp: Language,
    pipe: AdaComp,
    references: Sequence[Doc],
    *,
    declared: LabelSet | None = None,
    usual: Mapping[str, bool] | None = None,
    gold_trees: bool = False,
) -> Figures:
    """A section is None where the corpus has no gold for it.

    Args:
        declared: The corpus's labels.json.
        usual: For each idiom in the training data, whether it is mostly figurative.
    """
    labels, values = pipe.ready().labels, pipe.state.values
    model = LabelSet(labels, dict(zip(labels, values, strict=True)) if values else None)
    gold = {name for doc in references for label in gold_labels(doc) for name in label.labels}
    bridge = bridge_labels(model, declared, gold)
    examples = annotate(nlp, pipe, references, gold_trees=gold_trees)
    texts = [list(predictions(example, pipe, bridge)) for example in examples]
    scores = score_examples(examples, prefix=pipe.settings.prefix)
    return {
        "texts": len(examples),
        "trees": "gold" if gold_trees else "predicted",
        "label_map": None if bridge.is_identity else bridge.targets,
        "sentiment": sentiment_figures(texts, bridge.corpus.labels) if any(texts) else None,
        "bracket_f": None if gold_trees else in_percent(scores["bracket_f"]),
        "idioms": _idioms(examples, scores, usual),
        "targets": target_figures(examples, pipe.settings.prefix),
        "aspects": aspect_figures(examples, pipe.settings.prefix),
    }


def sentiment_figures(texts: list[list[Prediction]], labels: list[str]) -> Figures:
    nodes = [node for text in texts for node in text]
    roots = [node for node in nodes if node.is_root]
    by_length: dict[str, list[Prediction]] = {name: [] for name in _LENGTHS}
    for node in nodes:
        length = next(name for name, most in _LENGTHS.items() if len(node.words) <= most)
        by_length[length].append(node)
    with_negator = [node for node in nodes if any(map(_is_negator, node.words))]
    pairs = [pair for text in texts for pair in negations(text)]
    return {
        "roots": accuracy(roots),
        "all_nodes": accuracy(nodes),
        "by_length": {name: accuracy(group) for name, group in by_length.items() if group},
        "negation": {
            "with_negator": accuracy(with_negator),
            "negated_positive": _negated(pairs, 1),
            "negated_negative": _negated(pairs, -1),
        },
        "confusion": {"roots": confusion(roots, labels), "all_nodes": confusion(nodes, labels)},
    }


def accuracy(nodes: Sequence[Prediction]) -> Figures:
    counts = Counter(label for node in nodes for label in node.gold)
    commonest = max(counts, key=counts.__getitem__, default=None)
    polar = [node for node in nodes if node.gold_side and node.side is not None]
    return {
        "count": len(nodes),
        "accuracy": percent(node.label in node.gold for node in nodes),
        "accuracy_interval": percent_interval(node.label in node.gold for node in nodes),
        "majority": percent(commonest in node.gold for node in nodes),
        "binary_count": len(polar),
        "binary_accuracy": percent(node.side == node.gold_side for node in polar),
        "binary_accuracy_interval": percent_interval(node.side == node.gold_side for node in polar),
    }


def confusion(nodes: Sequence[Prediction], labels: list[str]) -> dict[str, dict[str, int]]:
    """By gold label, then by predicted label."""
    counts = Counter((node.gold, node.label) for node in nodes)
    golds = sorted({node.gold for node in nodes}, key=lambda gold: list(map(labels.index, gold)))
    return {EITHER.join(gold): {label: counts[gold, label] for label in labels} for gold in golds}


def _is_negator(word: str) -> bool:
    return word.lower() in NEGATIONS


def negations(text: Sequence[Prediction]) -> Iterator[tuple[Prediction, Prediction]]:
    """Labelled spans such as "not X" or "is n't X", each with its X, if that is labelled too."""
    by_extent = {(node.start, node.end): node for node in text}
    for node in text:
        first = node.words[0].lower()
        skipped = int(EQUIVALENTS.get(first, first) in AUXILIARIES | {"'s"})
        inner = by_extent.get((node.start + skipped + 1, node.end))
        if inner is not None and _is_negator(node.words[skipped]):
            yield node, inner


def _negated(pairs: list[tuple[Prediction, Prediction]], side: int) -> Figures:
    """Where the gold moves away from this side under negation, the sentiment should too."""
    negated = []
    followed = []
    for outer, inner in pairs:
        if inner.gold_side != side:
            continue
        negated.append(outer)
        gold_shift = side * ((inner.gold_value or 0) - (outer.gold_value or 0))
        if gold_shift > 0 and inner.value is not None and outer.value is not None:
            followed.append(side * (inner.value - outer.value) > 0)
    return accuracy(negated) | {"shift_count": len(followed), "shift_accuracy": percent(followed)}


def _idioms(
    examples: list[Example], scores: Figures, usual: Mapping[str, bool] | None
) -> Figures | None:
    uses = [use for example in examples for use in example.reference.spans.get(USES_KEY, ())]
    if not uses:
        return None
    figurative = sum(use.label_ == FIGURATIVE for use in uses)
    literal = len(uses) - figurative
    hits = round(figurative * (scores["idiom_recall"] or 0))
    false_alarms = round(literal * (scores["idiom_false_alarms"] or 0))
    flags = PRFScore(tp=hits, fp=false_alarms, fn=figurative - hits)
    n_right = hits + literal - false_alarms
    guesses = []
    if usual:
        guesses = [usual.get(use.id_, True) == (use.label_ == FIGURATIVE) for use in uses]
    return {
        "figurative": figurative,
        "literal": literal,
        "accuracy": in_percent(scores["idiom_acc"]),
        "accuracy_interval": percent_interval(n < n_right for n in range(len(uses))),
        "precision": in_percent(flags.precision if hits + false_alarms else None),
        "recall": in_percent(scores["idiom_recall"]),
        "f": in_percent(flags.fscore if figurative else None),
        "false_alarms": in_percent(scores["idiom_false_alarms"]),
        "majority": in_percent(max(figurative, literal) / len(uses)),
        "usual_sense": percent(guesses),
    }


def usual_senses(corpus: Path) -> dict[str, bool]:
    """For each idiom of a `.spacy` file, whether it is mostly figurative."""
    docs = read_docs(corpus, Vocab())
    return mostly_figurative((s.id_, s.label_) for doc in docs for s in doc.spans.get(USES_KEY, ()))


def mostly_figurative(uses: Iterable[tuple[str, str]]) -> dict[str, bool]:
    """The same, from the idiom and the reading of each use."""
    counts: dict[str, Counter[bool]] = defaultdict(Counter)
    for idiom, reading in uses:
        counts[idiom][reading == FIGURATIVE] += 1
    return {idiom: count[True] >= count[False] for idiom, count in counts.items()}
