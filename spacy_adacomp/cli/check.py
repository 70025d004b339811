"""`adacomp check`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..check.linter import Linter, batches
from ..check.paths import Patterns, find_files
from ..check.printers import CheckFormat, Printer
from ..check.settings import CheckSettings, find_settings_file, read_settings, read_threshold
from ..idioms.kinds import read_kinds
from ..io.documents.readers import Document, Syntax, read_document
from ..io.files import as_text, open_text
from ..io.lists import read_idioms
from ..io.terminal import describe_error, echo
from .environment import import_code
from .options import Code, Encoding, Model

_FINDS, _ERROR = 1, 2
_BATCH_CHARACTERS = 500_000


def check(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PATH...",
            help="Folders, or files of Markdown, HTML, reStructuredText, text, PO, SRT, WebVTT, "
            "JSON or YAML; - for standard input.",
        ),
    ],
    format: Annotated[
        CheckFormat, Option(help="How finds are printed.", case_sensitive=False)
    ] = CheckFormat.TEXT,
    kind: Annotated[
        list[str] | None,
        Option(
            "--kind",
            "--kinds",
            metavar="NAME",
            help="idiom (the default), phrasal-verb, light-verb, compound, fixed-phrase or all. "
            "May be repeated.",
        ),
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="NUMBER", help="From 0 to 1. A higher one reports fewer.")
    ] = None,
    allow: Annotated[
        list[str] | None, Option(metavar="WORDS", help="Never report this. May be repeated.")
    ] = None,
    idioms: Annotated[
        Path | None,
        Option(metavar="FILE", help="A house list: one a line, or JSONL or CSV with meanings."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Skip these paths, as in .gitignore. May be repeated."),
    ] = None,
    config: Annotated[
        Path | None,
        Option(metavar="FILE", help="By default the nearest adacomp.toml or pyproject.toml."),
    ] = None,
    syntax: Annotated[
        Syntax | None, Option(help="Read every file as this, whatever its name.")
    ] = None,
    encoding: Encoding = None,
    model: Model = None,
    code: Code = None,
) -> None:
    """Find idioms in documents, interface strings and subtitles, and say what they mean.

    The exit status is 0 with no finds, 1 with finds, and 2 after an error. For example:

    adacomp check docs/ locale/en.po
    """
    try:
        config = config or find_settings_file(paths)
        settings = CheckSettings() if config is None else read_settings(config)
        house_list, notes = read_idioms(idioms) if idioms else ([], [])
        settings = replace(
            settings,
            threshold=settings.threshold if threshold is None else read_threshold(threshold),
            kinds=read_kinds(kind) if kind else settings.kinds,
            allow=(*settings.allow, *(allow or ())),
            idioms=(*settings.idioms, *house_list),
            model=model or settings.model,
        )
        excluded = [
            Patterns.of(settings.root, settings.exclude),
            Patterns.of(Path(), exclude or ()),
        ]
        for note in notes:
            echo(f"Note: {note}", err=True)
        with redirect_stdout(sys.stderr):  # what a pipeline prints is no part of the results
            import_code(code)
            linter = Linter(settings)
        run = _Run(format.printer(), syntax, encoding)
        run.check(linter, find_files(paths, excluded, run.fail))
    except BrokenPipeError:
        raise
    except (ValueError, OSError) as error:
        echo(f"Error: {describe_error(error)}", err=True)
        raise typer.Exit(_ERROR) from None
    if run.n_errors or run.n_finds:
        raise typer.Exit(_ERROR if run.n_errors else _FINDS)


class _Run:
    """A file that cannot be read is reported, and the others are still checked."""

    def __init__(self, printer: Printer, syntax: Syntax | None, encoding: str | None) -> None:
        self._printer, self._syntax, self._encoding = printer, syntax, encoding
        self.n_files = self.n_finds = self.n_errors = 0

    def check(self, linter: Linter, paths: Iterable[Path]) -> None:
        for batch in batches(self._read(paths), _BATCH_CHARACTERS, lambda each: len(each[1].text)):
            with redirect_stdout(sys.stderr):
                results = linter.check(batch)
            for (_, document), findings in zip(batch, results, strict=True):
                for finding in findings:
                    self._printer.add(finding, document.lines)
                self.n_files, self.n_finds = self.n_files + 1, self.n_finds + len(findings)
        self._printer.finish()
        unread = f" Unreadable: {self.n_errors}." if self.n_errors else ""
        echo(f"Files checked: {self.n_files}. Finds: {self.n_finds}.{unread}", err=True)

    def fail(self, error: Exception, path: Path | None = None) -> None:
        name = as_text(path or getattr(error, "filename", ""))
        self._printer.add_error(name, describe_error(error))
        self.n_errors += 1

    def _read(self, paths: Iterable[Path]) -> Iterator[tuple[str, Document]]:
        for path in paths:
            try:
                with open_text(path, self._encoding) as file:
                    document = read_document(file, self._syntax or _syntax_of(path))
            except (ValueError, OSError) as error:
                self.fail(error, path)
            else:
                for note in file.notes:
                    echo(f"Note: {note}", err=True)
                yield as_text(path.as_posix()), document


def _syntax_of(path: Path) -> Syntax:
    if (syntax := Syntax.of(path.name)) is None and path.suffix:
        raise ValueError(f"{path}: cannot tell what is prose in {path.suffix}. Pass --syntax.")
    return syntax or Syntax.TEXT
