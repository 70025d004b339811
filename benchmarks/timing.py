"""What the speed benchmarks share: interleaved rounds, the hardware's name and tables."""

import platform
import re
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import spacy
import torch

from scripts.datasets.treebanks import read_tree_file
from spacy_adacomp.core.library import instructions
from spacy_adacomp.training.corpus.user_samples import from_tree

Name = TypeVar("Name")


def processor() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return name[1] if name else platform.processor()


def print_hardware(rounds: int) -> None:
    print(
        f"{processor()} ({torch.backends.cpu.get_cpu_capability()}), PyTorch {torch.__version__}, "
        f"spaCy {spacy.__version__}, core {instructions()}. "
        f"One thread. Medians of {rounds} interleaved rounds."
    )


def read_texts(treebank: Path) -> list[str]:
    """A treebank's sentences as running text."""
    return [from_tree(tree).text for tree in read_tree_file(treebank)]


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def interleave(actions: Mapping[Name, Callable[[], object]], rounds: int) -> dict[Name, float]:
    """Each action's median time. They take turns, so a slow spell of the machine hits all alike."""
    times = [[seconds(action) for action in actions.values()] for _ in range(rounds)]
    return dict(zip(actions, map(statistics.median, zip(*times, strict=True)), strict=True))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """As Markdown."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print()
    for first, *rest in lines:
        print("|", " | ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]), "|")
