"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option


def _tab(delimiter: str | None) -> str | None:
    return "\t" if delimiter in ("\\t", "tab") else delimiter


Model = Annotated[
    str | None,
    Option(metavar="PIPELINE", help="A package or a folder. By default the bundled model."),
]
Code = Annotated[
    Path | None,
    Option(metavar="FILE", help="Python code that registers functions for the pipeline."),
]
GpuId = Annotated[int, Option(help="The GPU to use; -1 is the CPU.")]
TextColumn = Annotated[
    str | None, Option(metavar="NAME", help="By default text, review, sentence or the like.")
]
Lines = Annotated[
    bool, Option("--lines", help="Each line is a text, even if the input looks like a table.")
]
NoHeader = Annotated[
    bool, Option("--no-header", help="There is no header: the columns are 1, 2, 3 and so on.")
]
Delimiter = Annotated[
    str | None,
    Option(metavar="CHAR", help="Comma, semicolon, tab and | are detected.", callback=_tab),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="UTF-8, UTF-16 and Windows-1252 are detected.")
]
SheetName = Annotated[
    str | None,
    Option(metavar="NAME", help="A workbook's sheet. By default the one that has the texts."),
]
