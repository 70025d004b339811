"""Hiding HTML, Markdown's emphasis and other markup. Every character keeps its offset."""

import html
import re

from .closed_classes import word_set

#: Stands for a character that is not read. It does not separate words.
HIDDEN = "\0"
#: Stands for a tag that ends a paragraph.
PARAGRAPH = "\u2029"

BLOCK_TAGS = word_set(
    "address article aside blockquote body caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol "
    "option p pre section summary table tbody td tfoot th thead title tr ul"
)
#: These can stand inside a word. Any other tag separates words.
_INLINE_TAGS = word_set(
    "a abbr b bdi big cite code del dfn em font i ins kbd mark q s samp small span strike strong "
    "tt u var wbr"
)

#: An opening that is never closed matches to the end, so that the text is searched only once.
_NOT_TEXT = [
    re.compile(rf"{opening}.*?(?:(?P<closing>{closing})|\Z)", re.DOTALL | re.IGNORECASE)
    for opening, closing in [
        ("<!--", "-->"),
        (r"<script(?:\s[^<>]*+)?>", r"</script\s*+>"),
        (r"<style(?:\s[^<>]*+)?>", r"</style\s*+>"),
    ]
]
_TAG = re.compile(
    r"""
    <br\s*+/?>(?:[ \t\r]*+\n)?
    | </?(?P<name>[a-z][\w:-]*+)
      (?: (?:\s++[\w:-]++=(?:"[^"<]*+"|'[^'<]*+'))++\s*+ | \s[^<>]{0,300} )? /?>
    | <(?:!doctype|\?xml)[^<>]{0,300}>
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
#: The braces of placeholders, and a treebank's escapes.
_STRAY = re.compile(r"[{}]|\\(?=[/*])")
_LINK = re.compile(r"!?\[(?P<text>[^\[\]]++)\]\((?=[^\s()]*[./#])[^\s()]++\)")
_EMPHASES = [
    re.compile(
        rf"(?<![^\W_])(?<![\\{mark}])({mark}{{{least},3}}+)(?!\s)"
        rf"(?P<text>[^{mark}]{{1,500}}+)(?<![\s\\])\1(?![^\W_])"
    )
    # Asterisks come twice, since they can nest.
    for mark, least in [(r"\*", 1), (r"\*", 1), ("_", 1), ("~", 2)]
]


def hide_markup(text: str) -> str:
    """The text as a reader sees it, padded to its length with `HIDDEN`.

    A tag that separates words, lines or paragraphs leaves the blank that does so.
    """
    if "<" in text:
        for pattern in _NOT_TEXT:
            text = pattern.sub(_hide_if_closed, text)
        text = _TAG.sub(_hide_tag, text)
    if "](" in text:
        text = _LINK.sub(_keep_text, text)
    if "*" in text or "_" in text or "~~" in text:
        for pattern in _EMPHASES:
            text = pattern.sub(_keep_text, text)
    text = _STRAY.sub(HIDDEN, text).replace("``", '"' + HIDDEN)
    return _ENTITY.sub(_decode, text)


def _in_place_of(match: re.Match[str], text: str) -> str:
    return text.ljust(len(match[0]), HIDDEN)


def _hide_if_closed(match: re.Match[str]) -> str:
    return _in_place_of(match, " ") if match["closing"] else match[0]


def _hide_tag(tag: re.Match[str]) -> str:
    name = (tag["name"] or "br").lower()
    if name == "br":
        return _in_place_of(tag, "\n")
    if name in _INLINE_TAGS:
        return _in_place_of(tag, "")
    return _in_place_of(tag, PARAGRAPH if name in BLOCK_TAGS else " ")


def _keep_text(match: re.Match[str]) -> str:
    opening = HIDDEN * (match.start("text") - match.start())
    return _in_place_of(match, opening + match["text"])


def _decode(entity: re.Match[str]) -> str:
    character = html.unescape(entity[0])
    return _in_place_of(entity, character) if len(character) == 1 else entity[0]
