"""The time and peak memory of `adacomp annotate`, and the cost of a million sentences.

python benchmarks/annotate.py work/corpus/test/sst.spacy --sentences 10 --n-process 2 --report

Each row has sentences drawn from the corpus, and a word of its own, so that a vocabulary that
grew would show. It runs on a tenth of the rows and then on all, with one thread a process.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import spacy
import typer
from spacy.tokens import DocBin

from spacy_adacomp.io.sources import InputFiles


class Usage(NamedTuple):
    seconds: float
    peak_megabytes: float


def write_reviews(path: Path, pool: list[str], rows: int, sentences: int) -> int:
    """Returns the number of words, counted by spaces."""
    generator, words = random.Random(0), 0
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        if path.suffix == ".csv":
            writer.writerow(["id", "review"])
        for number in range(rows):
            text = f"Guest{number:x}: {' '.join(generator.choices(pool, k=sentences))}"
            words += len(text.split())
            if path.suffix == ".csv":
                writer.writerow([number, text])
            else:
                print(json.dumps({"id": number, "review": text}), file=file)
    return words


def measure(*arguments: object) -> Usage:
    """Run adacomp. The memory is that of it and its children, without a Ray cluster's."""
    command = [sys.executable, "-m", "spacy_adacomp", *map(str, arguments)]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"})
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        except psutil.NoSuchProcess:
            pass
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Usage(time.perf_counter() - start, peak / 1e6)


def main(
    corpus: Path,
    rows: int = 100_000,
    sentences: int = 1,
    suffix: str = "csv",
    n_process: int = 1,
    ray: str | None = None,
    report: bool = False,
    dollars_a_core_hour: float = 0.04,
) -> None:
    pool = [doc.text for doc in DocBin().from_disk(corpus).get_docs(spacy.blank("en").vocab)]
    options = ["--n-process", n_process, *(["--ray", ray] if ray else [])]
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, f"reviews.{suffix}"), Path(folder, f"scored.{suffix}")
        for count in rows // 10, rows:
            words = write_reviews(source, pool, count, sentences)
            runs = {"annotate": measure("annotate", source, "--output", output, *options)}
            if report:
                runs["report"] = measure("report", output, "--output", Path(folder, "report.html"))
            for name, (seconds, peak) in runs.items():
                print(
                    f"{name:<9}{count:>10,} rows{words:>12,} words{seconds:>8.1f} s{peak:>6.0f} MB"
                )
        start = time.perf_counter()
        for _ in InputFiles(source).chunks():
            pass
        reading, size = time.perf_counter() - start, output.stat().st_size

    millions = rows * sentences / 1e6
    core_hours = runs["annotate"].seconds * n_process / 3600 / millions
    print(f"From {rows * sentences:,} sentences, at ${dollars_a_core_hour} a core-hour:")
    for name, factor in ("million", 1), ("billion", 1000):
        hours = core_hours * factor
        print(
            f"A {name}: {hours:,.2f} core-hours, ${hours * dollars_a_core_hour:,.3f}, "
            f"{size / millions * factor / 1e9:,.2f} GB of output, "
            f"{reading / millions * factor:,.0f} s of reading"
        )


if __name__ == "__main__":
    typer.run(main)
