"""A document, a message file or subtitles as the rows of `adacomp annotate`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .columns import TEXT
from .documents.readers import Document, Syntax
from .files import PEEK_CHARACTERS, TextFile

#: In a folder, each of these is one row.
PAGES = Syntax.MARKDOWN, Syntax.HTML, Syntax.RST
#: An object that has a text column is a record, unless it has more strings than this.
_MOST_FIELDS = 20


def passage_columns(syntax: Syntax) -> list[str]:
    if syntax in (Syntax.SRT, Syntax.VTT):
        return ["line", "start_time", "end_time", "text"]
    return ["line", "text"] if syntax in PAGES else ["line", "key", "text"]


def passage_cells(document: Document, syntax: Syntax) -> Iterator[dict[str, Any]]:
    columns = passage_columns(syntax)
    for prose, key, times in document.passages:
        line, _ = document.lines.position(prose.extent[0])
        about = times or ([] if key is None else [key])
        yield dict(zip(columns, [line, *about, prose.text], strict=True))


def is_message_file(file: TextFile) -> bool:
    """Whether some JSON is one object that holds only strings, and no record."""
    if not re.match(r"\s*\{", file.opening):
        return False
    try:
        root = json.loads("".join(line.text for line in file.peek(PEEK_CHARACTERS)), strict=False)
    except (ValueError, RecursionError):
        return False
    n_strings, waiting = 0, [root]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str):
            n_strings += 1
        elif value is not None:
            return False
    fields = [key for key, value in root.items() if not isinstance(value, dict | list)]
    return n_strings > (_MOST_FIELDS if TEXT.matches(fields) else 0)
