"""`adacomp report`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..display.report import Report
from ..io.annotations import OWN_KEYS, as_string, read_annotation
from ..io.columns import Column
from ..io.files import open_text
from ..io.rows import Row, column_key
from ..io.table import Table
from ..io.terminal import echo
from ..io.writing import refuse_to_overwrite
from ..saving import write_files
from .options import Encoding

_OWN_COLUMNS = [Column("", (name,)) for name in ("text", "sentiment", "label", "idioms")]
_OWN_NAMES = {column_key(key): key for key in OWN_KEYS}


def report(
    source: Annotated[
        Path,
        Argument(
            metavar="ANNOTATIONS",
            help="JSONL or CSV from `adacomp annotate`, compressed or not; - for standard input.",
        ),
    ],
    output: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="FILE", help="The web page to write; - for standard output."
        ),
    ],
    by: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="Also report on each value of this column, such as stars. Repeat it to "
            "combine columns.",
        ),
    ] = None,
    top: Annotated[
        int, Option(min=1, metavar="N", help="How many phrases and idioms each list shows.")
    ] = 15,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="List unreadable rows and go on without them.")
    ] = False,
    encoding: Encoding = None,
) -> None:
    """Sum up an annotated corpus on one web page.

    It shows the distribution of sentiment, the commonest positive and negative phrases, the
    opinions on each term, and the idioms with examples. For example:

    adacomp report scored.csv --output report.html --by product
    """
    refuse_to_overwrite([source], [output])
    with open_text(source, encoding) as file:
        table = Table(file, _OWN_COLUMNS)
        for own in _OWN_COLUMNS:
            if not own.matches(table.columns):
                raise ValueError(
                    f"{file.name} has no column {own.names[0]!r}, so it is not from `adacomp "
                    f"annotate`. Score it first: adacomp annotate {source} --output scored.csv"
                )
        columns = {_find_column(table, name): name for name in by or ()}
        result = Report(Path(file.name).name, " / ".join(columns.values()) or None)
        for row in table:
            try:
                annotation = read_annotation(_tidied(row))
            except ValueError as error:
                problem = file.at(row.line, error)
                if not skip_bad_rows:
                    raise ValueError(f"{problem} (--skip-bad-rows goes on without it)") from None
                echo(f"Skipped: {problem}", err=True)
                result.n_unreadable += 1
            else:
                result.add(annotation, _group(row._replace(cells=annotation), columns))

    for note in file.notes:
        echo(f"Note: {note}", err=True)
    left_out = result.left_out and f" Left out: {result.left_out}."
    if not (n_texts := result.overall.texts.count):
        raise ValueError(f"{file.name} has no scored texts.{left_out}")
    page = result.to_html(top).encode()
    if str(output) == "-":
        typer.echo(page)
    else:
        write_files({output: page})
        echo(f"Wrote {output}, on {n_texts:,} text{'s' * (n_texts > 1)}.{left_out}")


def _tidied(row: Row) -> Row:
    """Undo what editing a file may do: "Key Phrases" for key_phrases, and padded cells."""
    cells = {}
    for name, cell in row.cells.items():
        own = _OWN_NAMES.get(column_key(name))
        may_be_padded = own not in (None, "text") and isinstance(cell, str)
        cells[own or name] = cell.strip() if may_be_padded else cell
    return row._replace(cells=cells)


def _group(row: Row, columns: Iterable[str]) -> str:
    values = [(as_string(row.get(column)) or "").strip() for column in columns]
    return " / ".join(value or "(empty)" for value in values) if any(values) else ""


def _find_column(table: Table, name: str) -> str:
    """The input's own `label`, say, is `input_label` here, and wins over the model's."""
    renamed = Column("--by", (f"input_{name}",), required=False)
    if found := table.find(renamed) or table.find(Column("--by", (name,), required=False)):
        return found
    columns = ", ".join(repr(column[:30]) for column in table.columns[:20])
    raise ValueError(f"{table.file.name} has no column {name!r} to split by. It has {columns}.")
