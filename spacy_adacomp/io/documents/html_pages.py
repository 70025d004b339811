"""The prose of HTML, whole or inside another format."""

import html
import re
from html.parser import HTMLParser

from ...text.closed_classes import word_set
from ...text.markup import BLOCK_TAGS
from .prose import CODE, masked, unwrapped
from .source import Comment, DamagedError, Lines, Parts, SourcePassage, SourceText

_CODE_TAGS = word_set("code kbd samp tt var math")
_UNREAD_TAGS = _CODE_TAGS | word_set("script style pre svg textarea rt")
_VOID_TAGS = word_set("area base br col embed hr img input link meta source track wbr")
_BREAKING_TAGS = BLOCK_TAGS | word_set("button label hgroup select")
_READ_ATTRIBUTES = word_set("alt title aria-label placeholder")
_ATTRIBUTE = re.compile(r"""([\w:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_ENTITY = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9A-Fa-f]{1,8}|[A-Za-z][A-Za-z0-9]{1,30});?")
#: Of Jinja, Liquid, mdBook, Hugo, ERB and PHP. A plain `{{ name }}` is a placeholder, and stays.
_TEMPLATE = re.compile(
    r"\{%[^{}]*?%\}|\{\{[#<%/][^{}]*+\}\}|\{#[^{}]*?#\}|<%[^<%]*+%>|<\?php[^?]*+\?>"
)
_EXPRESSION = re.compile(r"\{\{(?! ?[\w.]{1,60} ?\}\})[^{}]*+\}\}")


def read_html(source: SourceText) -> Parts:
    collector = ProseCollector()
    collector.add_html(source)
    return collector.finish()


def decode_entities(text: SourceText) -> SourceText:
    def decode(entity: re.Match[str]) -> str:
        decoded = html.unescape(entity[0])
        # The library reads the start of "&notice" as an entity.
        return decoded if len(decoded) <= 2 else entity[0]

    return text.sub(_ENTITY, decode)


class ProseCollector(HTMLParser):
    """Gathers text into passages, which end at block tags.

    Attributes:
        unread: The element whose content is being passed over, once for each that is open.
    """

    def __init__(self) -> None:
        super().__init__()
        self.unread: list[str] = []
        self._parts: list[SourcePassage | Comment] = []
        self._pieces: list[SourceText] = []
        self._text_start: int | None = None

    def add_text(self, text: SourceText) -> None:
        if not self.unread:
            self._pieces.append(text)

    def add_html(self, source: SourceText) -> None:
        self._source, self._lines = source, Lines(source.text)
        self.reset()
        try:
            self.feed(source.text)
            self.close()
        except AssertionError as error:  # how the library refuses a declaration
            raise DamagedError(source[self._offset :].extent[0], str(error)) from None
        self._end_text(len(source))

    def end_passage(self) -> None:
        if self._pieces:
            self._add_passage(SourceText.join(self._pieces))
            self._pieces = []

    def finish(self) -> Parts:
        self.end_passage()
        return iter(self._parts)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._end_text(self._offset)
        markup = self._source[self._offset : self._offset + len(self.get_starttag_text() or "<")]
        if self.unread:
            self.unread += [tag] * (tag == self.unread[0])
            return
        if tag in _BREAKING_TAGS:
            self.end_passage()
        if tag in _UNREAD_TAGS or (("translate", "no") in attrs and tag not in ("html", "body")):
            self.add_text(markup.replaced(CODE if tag in _CODE_TAGS else " "))
            self.unread += [tag] * (tag not in _VOID_TAGS)
            return
        if tag in ("br", "img", "input"):
            self.add_text(markup.replaced(" "))
        for attribute in _ATTRIBUTE.finditer(markup.text):
            if attribute[1].lower() in _READ_ATTRIBUTES:
                self._add_passage(
                    decode_entities(markup.group(attribute, attribute.lastindex or 0))
                )

    def handle_endtag(self, tag: str) -> None:
        self._end_text(self._offset)
        if tag in self.unread:
            self.unread.pop()
        elif not self.unread and tag in _BREAKING_TAGS:
            self.end_passage()

    def handle_data(self, data: str) -> None:
        """`data` is decoded, so its length says nothing. It ends where the next markup starts."""
        if self._text_start is None:
            self._text_start = self._offset

    def handle_comment(self, data: str) -> None:
        self._end_text(self._offset)
        self._parts.append(Comment(self._source[self._offset :][len("<!--") :][: len(data)]))

    def handle_decl(self, data: str) -> None:
        self._end_text(self._offset)

    handle_pi = unknown_decl = handle_decl

    @property
    def _offset(self) -> int:
        line, column = self.getpos()
        return self._lines.start(line) + column

    def _end_text(self, end: int) -> None:
        if self._text_start is not None:
            self.add_text(decode_entities(self._source[self._text_start : end]))
            self._text_start = None

    def _add_passage(self, text: SourceText) -> None:
        text = text.sub(_TEMPLATE, " ").sub(_EXPRESSION, CODE)
        if prose := unwrapped(masked(text)):
            self._parts.append(SourcePassage(prose))
