"""Words a second from raw text to result, on one thread, against DistilBERT.

python benchmarks/pipeline_speed.py work/corpus/test/sst.spacy
"""

import os
import platform
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import spacy
import torch
import typer
from spacy.tokens import DocBin
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from spacy_adacomp.io.pipelines import load_pipeline

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

System = Callable[[list[str]], object]


def load_adacomp() -> System:
    nlp, pipe = load_pipeline(None)
    idioms, start = pipe.state.idioms, time.perf_counter()
    print(f"{len(idioms.inventory):,} idioms were indexed in {time.perf_counter() - start:.2f} s")
    return lambda texts: list(nlp.pipe(texts))


def load_distilbert() -> System:
    tokenizer = AutoTokenizer.from_pretrained(DISTILBERT)
    model = AutoModelForSequenceClassification.from_pretrained(DISTILBERT).eval()

    @torch.inference_mode()
    def run(texts: list[str]) -> object:
        encoded = sorted(tokenizer(texts)["input_ids"], key=len)
        batches = [{"input_ids": encoded[i : i + 32]} for i in range(0, len(encoded), 32)]
        return [model(**tokenizer.pad(batch, return_tensors="pt")).logits for batch in batches]

    return run


def processor() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return name[1] if name else platform.processor()


def main(corpus: Path, rounds: int = 3) -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    torch.set_num_threads(1)
    docs = list(DocBin().from_disk(corpus).get_docs(spacy.blank("en").vocab))
    texts, n_words = [doc.text for doc in docs], sum(map(len, docs))
    systems = {"adacomp": load_adacomp(), "DistilBERT": load_distilbert()}
    speeds: dict[str, list[float]] = {name: [] for name in systems}
    for system in systems.values():
        system(texts[:64])
    for _ in range(rounds):
        for name, system in systems.items():
            start = time.perf_counter()
            system(texts)
            speeds[name].append(n_words / (time.perf_counter() - start))

    print(f"{processor()}, one thread, torch {torch.__version__}")
    print(f"{len(texts)} texts, {n_words} words, median of {rounds} interleaved rounds")
    medians = {name: statistics.median(values) for name, values in speeds.items()}
    for name, speed in medians.items():
        ratio, spread = (
            speed / medians["DistilBERT"],
            f"{min(speeds[name]):,.0f} to {max(speeds[name]):,.0f}",
        )
        print(f"{name:<12}{speed:>9,.0f} words/s {ratio:>6.1f} x   ({spread})")


if __name__ == "__main__":
    typer.run(main)
