"""The figures of `evaluate-expressions` on sets that people marked or rated."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import srsly
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span

from spacy_adacomp.idioms import kinds
from spacy_adacomp.pipeline.annotation import judge
from spacy_adacomp.text.closed_classes import FUNCTION_WORDS
from spacy_adacomp.training.corpus.samples import detokenize
from spacy_adacomp.training.evaluate.metrics import Figures, in_percent, percent

from ..datasets.expression_sets import (
    MarkedSentence,
    read_parseme,
    read_streusle,
    strong_expressions,
)
from ..datasets.sentence_sets import read_table
from .evaluation import component
from .statistics import spearman

Words = frozenset[int]
_VERB_KINDS = kinds.PHRASAL_VERB, kinds.LIGHT_VERB


def evaluate(nlp: Language, data: Path, part: str) -> tuple[Figures, list[Figures]]:
    """The figures, and a row for each expression that was missed or wrongly found."""
    streusle = read_streusle(data / "streusle")[part]
    parseme = read_parseme(data / "parseme-en-1.1")[part]
    starts_with_verb = _verb_test(read_parseme(data / "parseme-en-1.1")["train"])

    def is_verbal(span: Span) -> bool:
        return span.label_ in _VERB_KINDS or (span.label_ == kinds.IDIOM and starts_with_verb(span))

    on_streusle, errors = score_marked(nlp, streusle, _share_half, lambda span: True)
    on_parseme, more = score_marked(nlp, parseme, frozenset.__eq__, is_verbal)
    figures = {"streusle": on_streusle, "parseme": on_parseme}
    if part == "test":
        figures["nctti"] = score_nctti(nlp, data / "nctti" / "data")
    rows = [{"set": "streusle"} | row for row in errors]
    return figures, rows + [{"set": "parseme"} | row for row in more]


def _share_half(first: Words, second: Words) -> bool:
    """The shared words are at least half of each."""
    return 2 * len(first & second) >= max(len(first), len(second))


def _verb_test(training: list[MarkedSentence]) -> Callable[[Span], bool]:
    """PARSEME marks only verbal idioms. A verb is a word that starts one of its expressions."""
    verbs = {
        each.words[marked.words[0]].lower() for each in training for marked in each.expressions
    }
    verbs -= FUNCTION_WORDS - {"have", "do"}
    return lambda span: span.id_.split()[0] in verbs


def score_marked(
    nlp: Language,
    sentences: Sequence[MarkedSentence],
    is_same: Callable[[Words, Words], bool],
    counts: Callable[[Span], bool],
) -> tuple[Figures, list[Figures]]:
    """From raw text. A find matches one expression at most."""
    texts = [detokenize(sentence.words) for sentence in sentences]
    score, errors = PRFScore(), []
    docs = nlp.pipe(text for text, _ in texts)
    for sentence, (text, bounds), doc in zip(sentences, texts, docs, strict=True):
        gold = [frozenset(marked.words) for marked in strong_expressions(sentence)]
        for span in filter(counts, doc._.expressions):
            found = _word_numbers(span, bounds)
            if (same := next((each for each in gold if is_same(each, found)), None)) is not None:
                gold.remove(same)
                score.tp += 1
            else:
                score.fp += 1
                errors.append(
                    {"text": text, "wrong": span.text, "id": span.id_, "kind": span.label_}
                )
        score.fn += len(gold)
        for missed in gold:
            errors.append(
                {"text": text, "missed": " ".join(sentence.words[n] for n in sorted(missed))}
            )
    shares = {"precision": score.precision, "recall": score.recall, "f": score.fscore}
    return {name: in_percent(share) for name, share in shares.items()}, errors


def _word_numbers(span: Span, bounds: Sequence[tuple[int, int]]) -> Words:
    return frozenset(
        number
        for token in span._.expression_words
        for number, (start, end) in enumerate(bounds)
        if start < token.idx + len(token) and token.idx < end
    )


def score_nctti(nlp: Language, folder: Path) -> Figures:
    """Rank correlations of people's ratings with how literal the switch finds each compound."""
    rated = {
        _unquoted(row)["compound"]: _unquoted(row) for row in read_table(folder / "data_en.tsv")
    }
    spans, ratings, names = [], [], []
    for row in read_table(folder / "sentids_en.csv", ","):
        for number in "123":
            doc, name = nlp.make_doc(row[f"sentence{number}"]), row["compound"]
            if name in rated and (span := _find_compound(doc, name)) is not None:
                spans.append(span)
                ratings.append(float(rated[name][f"MeanS{number}"]))
                names.append(name)
    pipe = component(nlp)
    scores = [1 - alpha for alpha in judge(pipe.model, pipe.ready(), spans)]
    by_name = defaultdict(list)
    for name, score in zip(names, scores, strict=True):
        by_name[name].append(score)
    typed = [name for name in by_name if rated[name]["CompType"]]
    means = [fmean(by_name[name]) for name in typed]
    return {
        "sentences": len(spans),
        "in_context": spearman(scores, ratings),
        "by_compound": spearman(means, [float(rated[name]["CompType"]) for name in typed]),
    }


def _unquoted(row: dict[str, str]) -> dict[str, str]:
    return {key.strip('"'): (cell or "").strip('"') for key, cell in row.items() if key}


def _find_compound(doc: Doc, name: str) -> Span | None:
    """None where the set gives only the address of the sentence."""
    start = (
        -1 if doc.text.startswith("sent") and "http" in doc.text else doc.text.lower().find(name)
    )
    if start < 0:
        return None
    return doc.char_span(start, start + len(name), span_id=name, alignment_mode="expand")


def score_cases(nlp: Language, path: Path) -> Figures:
    """The rows that say whether their text has an `idiom`. Misses are counted by their `kind`."""
    read: Any = srsly.read_jsonl(path)
    rows = [row for row in read if "idiom" in row]
    docs = nlp.pipe(row["text"] for row in rows)
    outcomes = [bool(doc._.idioms) == row["idiom"] for row, doc in zip(rows, docs, strict=True)]
    missed = Counter(row.get("kind", "") for row, ok in zip(rows, outcomes, strict=True) if not ok)
    return {"accuracy": percent(outcomes), "texts": len(rows), "missed": dict(missed)}
