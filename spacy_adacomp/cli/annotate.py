"""`adacomp annotate`."""

import os
import stat
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, redirect_stdout, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Annotated, Any

from rich import progress
from rich.console import Console
from typer import Argument, Option

from ..io.annotator import BatchError
from ..io.cluster import run_on_ray
from ..io.extras import require
from ..io.files import COMPRESSIONS
from ..io.formats import Format
from ..io.job import ChunkTask, Job, ScoredChunk, Worker, tasks
from ..io.lists import read_idioms, read_terms
from ..io.outputs import Draft, Stream, is_file, open_output
from ..io.processes import run_in_processes
from ..io.sources import InputFiles
from ..io.terminal import echo
from ..io.tidy import TidyTable
from ..io.workbook_output import MOST_ROWS
from ..io.writing import refuse_to_overwrite
from .options import Code, Delimiter, Encoding, Lines, Model, NoHeader, SheetName, TextColumn


def annotate(
    path: Annotated[
        Path,
        Argument(
            metavar="INPUT",
            help="CSV, TSV, JSONL or lines of text, compressed or not; a workbook; Parquet; a "
            "document, message file or subtitles; a folder; or - for standard input.",
        ),
    ],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Its name decides the format. By default JSONL goes to standard output.",
        ),
    ] = None,
    format: Annotated[
        Format | None, Option(help="The output's format, whatever its name.", case_sensitive=False)
    ] = None,
    table: Annotated[
        TidyTable | None, Option(help="Write a row for each of these, and not for each text.")
    ] = None,
    model: Model = None,
    phrases: Annotated[
        bool, Option("--phrases", help="Add every phrase of the trees, with its scores.")
    ] = False,
    idioms: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your own idioms: one a line, or JSONL or CSV entries."),
    ] = None,
    terms: Annotated[
        Path | None,
        Option(metavar="FILE", help="Terms, one a line. Adds the sentiment towards each mention."),
    ] = None,
    text_column: TextColumn = None,
    sheet: SheetName = None,
    lines: Lines = False,
    no_header: NoHeader = False,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    n_process: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Processes, each with a pipeline; -1 is one for each core. By default 1, and "
            "with --ray one for each of the cluster's CPUs or GPUs.",
        ),
    ] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="cpu, cuda, cuda:N or mps.")] = None,
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run on the Ray cluster of which this machine is a node."),
    ] = None,
    code: Code = None,
) -> None:
    """Score every text of a file, and keep its other columns.

    A bad row keeps its place, with an `error`, and makes the exit status 1. If a run
    with --output is killed, the same command resumes it. For example:

    adacomp annotate reviews.csv --output scored.csv --terms features.txt
    """
    if n_process is not None and n_process < 1 and n_process != -1:
        raise ValueError(f"--n-process must be 1 or more, or -1, but got {n_process}.")
    output = None if str(output) in ("-", "/dev/stdout") else output
    format = format or (Format.of(output) if output else Format.JSONL)
    if table is not None and format is Format.SPACY:
        raise ValueError("A .spacy file holds Docs, so it cannot go with --table.")
    to_parquet = format is Format.PARQUET and table is None
    source = InputFiles(
        path, text_column, lines, not no_header, delimiter, encoding, to_parquet, sheet
    )
    suffix = output.suffix.lower() if output else None
    compression = suffix if suffix in COMPRESSIONS else None
    _check_output(source, output, format, compression, [idioms, terms, code], model)
    if ray is not None:
        _check_ray(ray, source, device)
    entries, idiom_notes = read_idioms(idioms) if idioms else ([], [])
    words, term_notes = read_terms(terms) if terms else (None, [])
    for note in idiom_notes + term_notes:
        echo(f"Note: {note}", err=True)
    job = Job(model, code, entries, words, phrases, device, format, compression, table)
    try:
        rows, bad_rows = _run(source, job, output, n_process, ray)
    except BatchError as error:
        raise ValueError(str(error)) from error
    if output is not None:
        echo(f"Wrote {f'the {table} of ' if table else ''}{rows} rows to {output}.", err=True)
    if bad_rows:
        fate = f"They have no {table}" if table else "Each is in the output, with an `error`"
        raise ValueError(f"Bad rows: {bad_rows} of {rows}. {fate}.")


def _run(
    source: InputFiles, job: Job, output: Path | None, n_process: int | None, ray: str | None
) -> tuple[int, int]:
    """The number of rows, and of bad ones."""
    rows = bad_rows = 0
    shown = sys.stderr.isatty() and (output is not None or not sys.stdout.isatty())
    with ExitStack() as stack:
        rest = stack.enter_context(closing(tasks(source)))
        todo = chain([next(rest)], rest)  # a mistake in the input shows before a pipeline loads
        with redirect_stdout(sys.stderr):  # what a pipeline prints is no part of the results
            worker = Worker(job if ray is None else replace(job, device="cpu"))
        out = stack.enter_context(open_output(output, job.format, worker.digest))
        stack.enter_context(redirect_stdout(sys.stderr))

        def do(task: ChunkTask) -> Iterator[ScoredChunk]:
            """This task and those that follow it."""
            if ray is not None:
                actors = None if n_process == -1 else n_process
                return run_on_ray(ray, job, worker.digest, source, task.number, actors)
            if (count := _cores() if n_process == -1 else n_process or 1) > 1:
                return run_in_processes(job, chain([task], todo), count)
            return map(worker, chain([task], todo))

        results = stack.enter_context(closing(_resumed(out, todo, do)))
        bar = stack.enter_context(_progress_bar(shown))
        line = bar.add_task("", total=source.size(), rows=0)
        for result in results:
            out.write(result)
            for note in result.notes:
                echo(f"Note: {note}", err=True)
            for problem in result.problems:
                echo(f"Bad row: {problem}", err=True)
            rows, bad_rows = rows + result.rows, bad_rows + len(result.problems)
            if job.format is Format.XLSX and job.table is None and rows > MOST_ROWS:
                raise ValueError(f"A sheet holds {MOST_ROWS:,} rows. Write another format.")
            bar.update(line, completed=result.position, rows=rows)
    return rows, bad_rows


def _resumed(
    out: Stream | Draft, todo: Iterator[ChunkTask], do: Callable[[ChunkTask], Iterator[ScoredChunk]]
) -> Generator[ScoredChunk, None, None]:
    """What an earlier run has done, and then the rest."""
    rows = 0
    for task in todo:
        if (result := out.recall(task)) is None:
            if out.is_stale:
                note = "the input, the model or an option has changed since the unfinished run"
                echo(f"Note: {note}", err=True)
            if rows:
                echo(f"Note: resuming after {rows} rows", err=True)
            yield from do(task)
            return
        rows += result.rows
        yield result


def _check_output(
    source: InputFiles,
    output: Path | None,
    format: Format,
    compression: str | None,
    others: list[Path | None],
    model: str | None,
) -> None:
    if format.joiner and (compression or not is_file(output)):
        raise ValueError(
            f"The {format} format needs --output FILE, and cannot be compressed further."
        )
    if format is Format.PARQUET:
        require("pyarrow.parquet", "Parquet")
    if format is Format.XLSX:
        require("openpyxl", "Excel", "excel")
    reads_stdin = str(source.path) == "-"
    if output is None:
        written = _file_status(sys.stdout)
    elif output.is_dir():
        raise ValueError(f"--output must be a file, but {output} is a folder.")
    else:
        written = output.stat() if output.is_file() else None
        saved = Path(model).rglob("*") if model and Path(model).is_dir() else ()
        model_files = (path for path in saved if path.suffix[1:] not in list(Format))
        files = () if reads_stdin else source.files()
        refuse_to_overwrite(chain(files, filter(None, others), model_files), [output])
        if source.would_read(output):
            raise ValueError(f"{output} would become part of the input. Write it elsewhere.")
    if written is not None:
        inputs = (path.stat() for path in source.files() if path.exists())
        for read in [_file_status(sys.stdin)] if reads_stdin else inputs:
            if read is not None and os.path.samestat(read, written):
                raise ValueError("The output is the input file. Write it elsewhere.")


def _file_status(stream: IO[Any]) -> os.stat_result | None:
    """That of the file to or from which the shell has redirected a standard stream."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := os.fstat(stream.fileno())).st_mode):
            return status
    return None


def _check_ray(address: str, source: InputFiles, device: str | None) -> None:
    require("ray.data", "--ray")
    if address.startswith("ray://"):
        raise ValueError("Ray Data cannot run through ray://. Run this on a node of the cluster.")
    if str(source.path) == "-" or not (is_file(source.path) or source.path.is_dir()):
        raise ValueError("--ray reads a file or a folder, and cannot read a pipe.")
    if device not in (None, "cpu", "cuda"):
        raise ValueError(f"With --ray, --device is cpu or cuda, but got {device!r}.")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _progress_bar(shown: bool) -> progress.Progress:
    return progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[rows]:,} rows"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        refresh_per_second=2,
        transient=True,
        disable=not shown,
    )
