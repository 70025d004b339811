"""`adacomp report`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..analysis.topics import Topics
from ..io.annotations import OWN_KEYS, read_annotation
from ..io.columns import Column
from ..io.files import as_text
from ..io.lists import read_terms
from ..io.opening import open_table
from ..io.rows import Row, column_key
from ..io.table import Table
from ..io.terminal import echo
from ..io.writing import refuse_to_overwrite
from ..reporting.dates import DateOrder
from ..reporting.report import Report, ReportColumn, ReportOptions
from ..saving import write_files
from .options import Encoding, SheetName

_OWN_COLUMNS = [Column("", (name,)) for name in ("text", "sentiment", "label", "idioms")]
_OWN_NAMES = {column_key(key): key for key in OWN_KEYS}
_DATE_NAMES = "date", "review date", "created at", "created", "timestamp", "posted at", "at"
_RATING_NAMES = "stars", "rating", "star rating", "overall rating", "review rating"


def report(
    source: Annotated[
        Path,
        Argument(
            metavar="ANNOTATIONS",
            help="A workbook, CSV or JSONL from `adacomp annotate`; - for standard input.",
        ),
    ],
    output: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="FILE", help="The web page to write; - for standard output."
        ),
    ],
    title: Annotated[str | None, Option(metavar="TEXT", help="The page's heading.")] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Also report on each value of this column. May be repeated."),
    ] = None,
    date_column: Annotated[
        str | None, Option(metavar="NAME", help="For trends. By default date or the like.")
    ] = None,
    date_order: Annotated[
        DateOrder | None, Option(help="How to read 03/04/2024, if the column does not show it.")
    ] = None,
    rating_column: Annotated[
        str | None,
        Option(metavar="NAME", help="To compare the scores with. By default stars or rating."),
    ] = None,
    terms: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your own groups of aspects, as in 'Staff: crew, waiter'."),
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="The length of each list.")] = 15,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="List unreadable rows and go on without them.")
    ] = False,
    sheet: SheetName = None,
    encoding: Encoding = None,
) -> None:
    """Sum up an annotated corpus on one web page.

    It shows what people complain about and what they praise, trends, how the scores agree with
    ratings, and the commonest phrases and idioms. For example:

    adacomp report scored.xlsx --output report.html --date-column date --by product
    """
    refuse_to_overwrite(filter(None, [source, terms]), [output])
    groups, notes = read_terms(terms) if terms else ({}, [])
    name = "standard input" if str(source) == "-" else as_text(source.name)
    with open_table(source, _OWN_COLUMNS, encoding, sheet) as table:
        for own in _OWN_COLUMNS:
            if not own.matches(table.columns):
                raise ValueError(
                    f"{table.file.name} has no column {own.names[0]!r}, so it is not from `adacomp "
                    f"annotate`. Score it first: adacomp annotate {source} --output scored.csv"
                )
        splits = {each.name: each for each in (_find(table, "--by", name) for name in by or ())}
        options = ReportOptions(
            title=title or f"Sentiment in {name}",
            by=list(splits.values()),
            dates=_find_or_guess(table, "--date-column", date_column, _DATE_NAMES),
            date_order=date_order,
            ratings=_find_or_guess(table, "--rating-column", rating_column, _RATING_NAMES),
            topics=Topics(groups),
        )
        result = Report(options)
        result.read(_annotations(table, result, skip_bad_rows))

    for note in notes + table.file.notes + result.notes:
        echo(f"Note: {note}", err=True)
    left_out = result.left_out and f" Left out: {result.left_out}."
    if not (n_texts := result.overall.texts.count):
        raise ValueError(f"{table.file.name} has no scored texts.{left_out}")
    page = result.to_html(top).encode()
    if str(output) == "-":
        typer.echo(page)
    else:
        write_files({output: page})
        echo(f"Wrote {output}, on {n_texts:,} text{'s' * (n_texts > 1)}.{left_out}")


def _annotations(table: Table, result: Report, skip_bad_rows: bool) -> Iterator[dict[str, Any]]:
    for row in table.with_texts("text", "label"):
        try:
            yield read_annotation(_tidied(row))
        except ValueError as error:
            problem = table.file.at(row.line, error)
            if not skip_bad_rows:
                raise ValueError(f"{problem} (--skip-bad-rows goes on without it)") from None
            echo(f"Skipped: {problem}", err=True)
            result.n_unreadable += 1


def _tidied(row: Row) -> Row:
    """Undo what editing a file may do: "Key Phrases" for key_phrases, and padded cells."""
    cells = {}
    for name, cell in row.cells.items():
        own = _OWN_NAMES.get(column_key(name))
        may_be_padded = own not in (None, "text") and isinstance(cell, str)
        cells[own or name] = cell.strip() if may_be_padded else cell
    return row._replace(cells=cells)


def _find(table: Table, option: str, name: str) -> ReportColumn:
    """The input's own `label`, say, is `input_label` here, and wins over the model's."""
    renamed = Column(option, (f"input_{name}",), required=False)
    if found := table.find(renamed) or table.find(Column(option, (name,), required=False)):
        return ReportColumn(found, name)
    columns = ", ".join(repr(column[:30]) for column in table.columns[:30])
    raise ValueError(f"{table.file.name} has no column {name!r} for {option}. It has {columns}.")


def _find_or_guess(
    table: Table, option: str, name: str | None, usual: tuple[str, ...]
) -> ReportColumn | None:
    if name is not None:
        return _find(table, option, name)
    found = Column(option, usual).matches(table.columns)
    return ReportColumn(found[0], found[0], is_asked_for=False) if found else None
