"""How the pipeline starts and scales: start-up, memory, processes, long Docs, reading the scores.

python benchmarks/scaling.py assets/sst/test.txt [start memory processes threads length reading]
"""

import json
import os
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

import spacy
import torch
import typer
from spacy.language import Language
from timing import interleave, print_hardware, read_texts, seconds

from spacy_adacomp.core.library import OFF_SWITCH

_START = """
import json, time
times = [time.perf_counter()]
import spacy, torch
times.append(time.perf_counter())
torch.set_num_threads(1)
nlp = spacy.blank("en")
times.append(time.perf_counter())
nlp.add_pipe("adacomp")
nlp("Setting it up was a piece of cake.")
print(json.dumps([times[1] - times[0], time.perf_counter() - times[2]]))
"""
#: Each text has a word that no other has. Short sentences keep the run short.
_MEMORY = """
import json, sys, psutil, spacy, torch
torch.set_num_threads(1)
count, pool = json.load(sys.stdin)
base = psutil.Process().memory_info().rss
nlp = spacy.blank("en")
nlp.add_pipe("adacomp")
for first in range(0, count, 1000):
    with nlp.memory_zone():
        texts = (f"Guest{i:x} {pool[i % len(pool)]}" for i in range(first, first + 1000))
        for doc in nlp.pipe(texts):
            doc._.sentiment
        print(psutil.Process().memory_info().rss - base)
"""


def run_python(code: str, stdin: object = None) -> list[str]:
    """In a new process, which has imported nothing."""
    command, text = [sys.executable, "-c", code], json.dumps(stdin)
    return subprocess.check_output(command, input=text, text=True).splitlines()


def start(rounds: int) -> str:
    runs = [json.loads(run_python(_START)[-1]) for _ in range(rounds)]
    importing, adding = map(statistics.median, zip(*runs, strict=True))
    return (
        f"add_pipe and the first Doc: {adding:.2f} s, or {adding / importing:.0%} of the "
        f"{importing:.2f} s of `import spacy`"
    )


def memory(texts: list[str], count: int, longest: int) -> str:
    pool = [text for text in texts if len(text.split()) <= longest]
    sizes = [int(line) / 1e6 for line in run_python(_MEMORY, [count, pool])]
    early = max(len(sizes) // 10, 1)
    return (
        f"Memory over `import spacy`: at most {max(sizes[:early]):.0f} MB in the first "
        f"{1000 * early:,} sentences, and {max(sizes):.0f} MB in all {count:,}"
    )


def processes(nlp: Language, texts: list[str], rounds: int) -> Iterator[str]:
    generator = random.Random(0)
    for size, count in (1, 3000), (10, 800), (100, 80):
        docs = [" ".join(generator.choices(texts, k=size)) for _ in range(count)]

        def run(n_process: int, docs: list[str] = docs) -> None:
            for _ in nlp.pipe(docs, n_process=n_process, batch_size=len(docs) // 8):
                pass

        times = interleave({n: partial(run, n) for n in (1, 2)}, rounds)
        yield f"n_process=2, Docs of {size} sentences: {times[1] / times[2]:.2f} times one process"


def threads(nlp: Language, texts: list[str], rounds: int) -> str:
    parts = [texts[start::8] for start in range(8)]

    def run(count: int) -> None:
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(lambda part: sum(1 for _ in nlp.pipe(part)), parts))

    times = interleave({count: partial(run, count) for count in (1, 2)}, rounds)
    return f"Two threads with one pipeline, on sentences: {times[1] / times[2]:.2f} times one"


def agreement(nlp: Language, texts: list[str]) -> str:
    on_core = list(nlp.pipe(texts))
    with patch.dict(os.environ, {OFF_SWITCH: "1"}):
        plain = spacy.blank("en")
        plain.add_pipe("adacomp")
        pairs = list(zip(on_core, plain.pipe(texts), strict=True))
    same = statistics.fmean(a._.sentiment_label == b._.sentiment_label for a, b in pairs)
    gap = statistics.median(abs(a._.sentiment - b._.sentiment) for a, b in pairs)
    return f"The core and PyTorch: the same label on {same:.2%}, and a median gap of {gap:.0e}"


def length(nlp: Language, texts: list[str], rounds: int, characters: int) -> str:
    text = " ".join(texts)
    text = (text * (characters // len(text) + 1))[:characters]
    tenths = [text[at : at + characters // 10] for at in range(0, characters, characters // 10)]
    times = interleave({1: partial(nlp, text), 10: lambda: list(map(nlp, tenths))}, rounds)
    return (
        f"One Doc of {characters:,} characters: {times[1]:.1f} s, or {times[1] / times[10]:.2f} "
        "times the time of its tenths"
    )


def reading(nlp: Language, texts: list[str], rounds: int) -> str:
    def share() -> float:
        docs = []
        annotating = seconds(lambda: docs.extend(nlp.pipe(texts)))
        phrases = (phrase for doc in docs for phrase in doc._.phrase_nodes)
        return seconds(lambda: [phrase._.sentiment for phrase in phrases]) / annotating

    median = statistics.median(share() for _ in range(rounds))
    return f"Listing every phrase and reading its sentiment: {median:.0%} of the time to annotate"


def main(
    treebank: Path,
    measures: Annotated[list[str] | None, typer.Argument()] = None,
    rounds: int = 3,
    sentences: int = 1_000_000,
    longest: Annotated[int, typer.Option(help="The most words in a sentence, for memory.")] = 128,
    characters: int = 1_000_000,
) -> None:
    torch.set_num_threads(1)
    texts = read_texts(treebank)
    nlp = spacy.blank("en")
    nlp.add_pipe("adacomp")
    list(nlp.pipe(texts[:64]))
    known = {
        "start": lambda: [start(rounds)],
        "processes": lambda: processes(nlp, texts, rounds),
        "threads": lambda: [threads(nlp, texts, rounds)],
        "agreement": lambda: [agreement(nlp, texts)],
        "length": lambda: [length(nlp, texts, rounds, characters)],
        "reading": lambda: [reading(nlp, texts, rounds)],
        "memory": lambda: [memory(texts, sentences, longest)],
    }
    if unknown := set(measures or ()) - known.keys():
        raise typer.BadParameter(f"Choose from {', '.join(known)}, and not {min(unknown)!r}.")
    print_hardware(rounds)
    for name in measures or known:
        for line in known[name]():
            print(line, flush=True)


if __name__ == "__main__":
    typer.run(main)
