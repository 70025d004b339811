"""The parsers that need no download of their own, on one part of SST and one thread.

python benchmarks/parsers.py work/corpus/test/sst.spacy
"""

import statistics
import time
from pathlib import Path

import spacy
import torch
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from timing import processor

from spacy_adacomp.heads.gold import BRACKETS_KEY

GIVEN = "Given (SST's own)"
SCORES = ("bracket_f", "sentiment_acc", "sentiment_binary_acc")


def load_pipelines(dependency_pipeline: str) -> dict[str, Language]:
    def add(nlp: Language, parser: str, **options: str) -> Language:
        nlp.add_pipe(
            "adacomp", config={"parser": {"@misc": f"spacy_adacomp.{parser}.v1"} | options}
        )
        return nlp

    with_parser = spacy.load(dependency_pipeline, exclude=["ner", "lemmatizer"])
    return {
        "Built-in": add(spacy.blank("en"), "BuiltinParser"),
        f"Dependency (`{dependency_pipeline}`)": add(with_parser, "DependencyParser"),
        GIVEN: add(spacy.blank("en"), "GivenTrees", spans_key=BRACKETS_KEY),
    }


def annotate(name: str, nlp: Language, references: list[Doc]) -> tuple[list[Doc], float]:
    """From raw text, unless the trees are given. Also the seconds that it took."""
    inputs = [doc.copy() if name == GIVEN else doc.text for doc in references]
    start = time.perf_counter()
    docs = list(nlp.pipe(inputs))
    return docs, time.perf_counter() - start


def main(corpus: Path, rounds: int = 3, dependency_pipeline: str = "en_core_web_sm") -> None:
    torch.set_num_threads(1)
    references = list(DocBin().from_disk(corpus).get_docs(spacy.blank("en").vocab))
    n_words = sum(map(len, references))
    pipelines = load_pipelines(dependency_pipeline)
    scores = {}
    for name, nlp in pipelines.items():  # which also warms each one up
        docs, _ = annotate(name, nlp, references)
        scores[name] = nlp.get_pipe("adacomp").score(map(Example, docs, references))
    seconds: dict[str, list[float]] = {name: [] for name in pipelines}
    for _ in range(rounds):
        for name, nlp in pipelines.items():
            seconds[name].append(annotate(name, nlp, references)[1])

    print(f"{processor()}, one thread, torch {torch.__version__}")
    print(f"{len(references)} texts, {n_words} words, median of {rounds} interleaved rounds\n")
    print("| Parser | Bracket F1 | Root, five classes | Root, binary | Words/s |")
    print("|---|---|---|---|---|")
    for name in pipelines:
        figures = [f"{100 * scores[name][key]:.1f}" for key in SCORES]
        speed = f"{n_words / statistics.median(seconds[name]):,.0f}"
        print("|", " | ".join([name, *figures, speed]), "|")


if __name__ == "__main__":
    typer.run(main)
