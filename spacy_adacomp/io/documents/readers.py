"""Choosing a file's reader, and reading it."""

import re
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from ..files import TextFile, kind_of
from .html_pages import read_html
from .markdown import read_markdown
from .messages import read_json, read_yaml
from .plain import read_restructured_text, read_text
from .po_files import read_po
from .prose import MASK
from .source import Comment, DamagedError, Lines, Parts, SourcePassage, SourceText
from .subtitles import read_srt, read_vtt

#: In characters. A document is held in memory, with eight bytes for the place of each.
LONGEST_DOCUMENT = 20_000_000


class Syntax(StrEnum):
    TEXT = "txt"
    MARKDOWN = "md"
    HTML = "html"
    RST = "rst"
    PO = "po"
    JSON = "json"
    YAML = "yaml"
    SRT = "srt"
    VTT = "vtt"

    @classmethod
    def of(cls, name: str) -> "Syntax | None":
        """By the end of a file's name."""
        return SUFFIXES.get(kind_of(name))


SUFFIXES = {syntax.value: syntax for syntax in Syntax} | {
    **dict.fromkeys(["markdown", "mdx"], Syntax.MARKDOWN),
    **dict.fromkeys(["htm", "xhtml"], Syntax.HTML),
    **dict.fromkeys(["jsonc", "arb"], Syntax.JSON),
    "pot": Syntax.PO,
    "yml": Syntax.YAML,
}
_READERS: dict[Syntax, Callable[[SourceText], Parts]] = {
    Syntax.TEXT: read_text,
    Syntax.MARKDOWN: read_markdown,
    Syntax.HTML: read_html,
    Syntax.RST: read_restructured_text,
    Syntax.PO: read_po,
    Syntax.JSON: read_json,
    Syntax.YAML: read_yaml,
    Syntax.SRT: read_srt,
    Syntax.VTT: read_vtt,
}


class Document(NamedTuple):
    text: str  # the file's, with each line ended by "\n"
    lines: Lines
    passages: list[SourcePassage]
    comments: list[Comment]


def read_document(file: TextFile, syntax: Syntax) -> Document:
    """Raises a ValueError, which names the line, if the file is damaged."""
    text = file.read(LONGEST_DOCUMENT)
    lines = Lines(text)
    try:
        if "\0" in text:
            raise DamagedError(text.index("\0"), "it holds a zero byte. Is --encoding needed?")
        parts = list(_READERS[syntax](SourceText.of(text)))
    except DamagedError as error:
        raise ValueError(file.at(lines.position(error.offset)[0], error)) from None
    passages = [part for part in parts if isinstance(part, SourcePassage) and _has_prose(part)]
    passages.sort(key=lambda passage: passage.prose.extent)
    comments = [part for part in parts if isinstance(part, Comment) and part.content]
    return Document(text, lines, passages, comments)


def _has_prose(passage: SourcePassage) -> bool:
    return re.search(r"\S", MASK.sub("", passage.prose.text)) is not None
