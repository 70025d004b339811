"""`adacomp check` beside proselint, its positions in real documents, and its time.

python benchmarks/linter.py assets [--rounds 3]

The documents are the folders `text-*`. Positions and code are checked by patterns of this
script, which share nothing with the readers.
"""

import html
import io
import json
import random
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import typer
from proselint.checks import __register__
from proselint.registry import CheckRegistry
from proselint.tools import LintFile

sys.path.insert(0, str(Path(__file__).parent.parent))

from timing import interleave, print_hardware, print_table

from scripts.datasets.idiom_sets import read_magpie
from spacy_adacomp.check.linter import Linter
from spacy_adacomp.check.settings import CheckSettings
from spacy_adacomp.cli.app import main as adacomp
from spacy_adacomp.heads.gold import FIGURATIVE, LITERAL
from spacy_adacomp.io.documents.readers import Document, Syntax, read_document
from spacy_adacomp.io.files import open_text
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.training.corpus.samples import Sample

OWN = Path(__file__).parent.parent / "corpus" / "idioms"
N_EACH = 100
NOT_PROSE = re.compile(
    r"^[ >]*```.*?^[ >]*```|``.+?``|<(code|pre)\b.*?</\1>|https?://[^\s)>\"]+",
    re.MULTILINE | re.DOTALL,
)
MARKDOWN_CODE = re.compile(rf"{NOT_PROSE.pattern}|`[^`]+`", NOT_PROSE.flags)


def check(*arguments: object) -> list[dict[str, Any]]:
    with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        adacomp(["check", *map(str, arguments), "--format", "jsonl"])
    return [json.loads(line) for line in output.getvalue().splitlines()]


def compare(data: Path) -> None:
    """A sentence is flagged if a find overlaps its marked use."""
    test = read_magpie(data / "magpie" / "MAGPIE_filtered_split_random.jsonl", OWN)["test"]
    random.Random(0).shuffle(test)
    CheckRegistry().register_many(__register__)
    rows = []
    for reading in FIGURATIVE, LITERAL:
        samples = [sample for sample in test if sample.uses[0].reading == reading][:N_EACH]
        counts = [
            sum(map(overlaps, samples, finder(samples))) for finder in (by_adacomp, by_proselint)
        ]
        rows.append([f"Of {len(samples)} {reading} uses", *map(str, counts)])
    print_table(["Flagged", "adacomp check", "proselint"], rows)


def overlaps(sample: Sample, finds: list[tuple[int, int]]) -> bool:
    use = sample.uses[0]
    return any(start < use.end and use.start < end for start, end in finds)


def by_adacomp(samples: Sequence[Sample]) -> list[list[tuple[int, int]]]:
    finds: list[list[tuple[int, int]]] = [[] for _ in samples]
    with TemporaryDirectory() as folder:
        for number, sample in enumerate(samples):
            Path(folder, f"{number}.txt").write_text(sample.text, encoding="utf-8")
        for find in check(folder):
            finds[int(Path(find["path"]).stem)].append((find["column"] - 1, find["end_column"] - 1))
    return finds


def by_proselint(samples: Sequence[Sample]) -> Iterator[list[tuple[int, int]]]:
    """With its default checks. It puts a line break before the text."""
    for sample in samples:
        spans = (result.check_result.span for result in LintFile("text", sample.text).lint())
        yield [(start - 1, end - 1) for start, end in spans]


def audit(folders: Sequence[Path]) -> None:
    rows = []
    for folder in folders:
        faults = list(map(find_faults, check(folder, "--kind", "all")))
        counts = [sum(name in each for each in faults) for name in ("misplaced", "in code")]
        rows.append([folder.name, *map(str, [len(faults), *counts])])
    print_table(["Documents", "Finds of any kind", "Misplaced", "In code or a URL"], rows)


def find_faults(find: dict[str, Any]) -> set[str]:
    path = Path(find["path"])
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".rst":  # a row of backticks underlines a heading there
        text = re.sub(r"(?m)^`+$", lambda row: "=" * len(row[0]), text)
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
    start = line_starts[find["line"] - 1] + find["column"] - 1
    end = line_starts[find["end_line"] - 1] + find["end_column"] - 1
    said, there = (
        re.findall(r"[^\W_]+", html.unescape(s).replace("*", ""))
        for s in (find["text"], text[start:end])
    )
    faults = set()
    if not there or (said[0], said[-1]) != (there[0], there[-1]):
        faults.add("misplaced")
    code = (MARKDOWN_CODE if path.suffix == ".md" else NOT_PROSE).finditer(text)
    if any(each.start() <= at < each.end() for each in code for at in (start, end - 1)):
        faults.add("in code")
    for fault in faults:
        print(f"{path}:{find['line']}:{find['column']}: {fault}: {find['text']}", file=sys.stderr)
    return faults


def time_book(folder: Path, rounds: int) -> None:
    """The linter's time includes reading the files."""

    def read() -> Iterator[tuple[str, Document]]:
        for path in sorted(folder.rglob("*.md")):
            with open_text(path) as file:
                yield path.name, read_document(file, Syntax.MARKDOWN)

    prose = [passage.prose.text for _, document in read() for passage in document.passages]
    nlp, linter = load_pipeline(None)[0], Linter(CheckSettings())
    actions = {
        "nlp.pipe": lambda: sum(1 for _ in nlp.pipe(prose)),
        "check": lambda: linter.check(list(read())),
    }
    times = interleave(actions, rounds)
    n_words = sum(len(text.split()) for text in prose)
    rows = [
        [name, f"{each:.1f}", f"{each / times['nlp.pipe']:.2f}"] for name, each in times.items()
    ]
    print_table([f"{n_words:,} words of prose", "Seconds", "Ratio"], rows)


def main(data: Path, rounds: int = 3) -> None:
    torch.set_num_threads(1)
    print_hardware(rounds)
    compare(data)
    audit(sorted(data.glob("text-*")))
    if rounds:
        time_book(data / "text-rust-book", rounds)


if __name__ == "__main__":
    typer.run(main)
