"""The prose of plain text and of reStructuredText."""

import re
from collections.abc import Iterator

from ...text.closed_classes import word_set
from .prose import CODE, find_comments, masked, unwrapped
from .source import Parts, SourcePassage, SourceText

_FENCED = re.compile(r"^[ \t]*```[^`\n]*\n(?:(?![ \t]*```).*\n)*+[ \t]*```", re.MULTILINE)
_QUOTE_MARKS = re.compile(r"^[ \t]*+(?:>[ \t]*+)++", re.MULTILINE)
_TEXT_COMMENT = re.compile(r"(?:#|//|<!--)[ \t]*adacomp-.*")
#: A blank line, a heading's rule, or the bullet of a list's item.
_PARAGRAPH_END = re.compile(
    r"""\n[^\S\n]*+\n
    | ^[ \t]*+([-=~^*\#+"'`])\1{2,}+[ \t]*+$
    | ^[ \t]*+(?:[-*+\u2022]|\d{1,2}[.)]|\#\.)[ \t]""",
    re.MULTILINE | re.VERBOSE,
)

#: The directives whose content is prose.
_PROSE_DIRECTIVES = word_set(
    "admonition attention caution danger deprecated error hint important note seealso tip "
    "versionadded versionchanged warning topic sidebar epigraph only container figure list-table "
    "tabs tab group-tab glossary rubric class function method attribute data exception option"
)
_TITLED_DIRECTIVES = word_set("admonition attention caution hint important note tip warning")
_DIRECTIVE = re.compile(r"[ \t]*\.\.(?: (?:\w+:)?(?P<name>[\w-]+)::| (?P<footnote>\[\S+\])| |$)")
_FIELD = re.compile(r"[ \t]*:[\w -]{1,60}:(?=\s|$)")
_LITERAL = re.compile(r"``(?:[^`]|`(?!`)){1,1000}+``|\|[\w.-]{1,60}\|_{0,2}")
_INTERPRETED = re.compile(
    r"(?P<role>(?::[\w-]{1,30}){1,2}:)?`(?P<text>[^`<]{0,500}+)(?P<target><[^`]{0,500}+)?`(?P<link>__?)?"
)
_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?)(?=\S)(?P<text>[^*]{1,500}+)\1")
_REFERENCE_MARK = re.compile(r"(?<=[^\W_])__?(?!\w)| ?\[[\w#*-]{1,30}\]_|(?<=:):$|\\(?=\W)")


def read_text(source: SourceText) -> Parts:
    yield from find_comments(source, "#|//|<!--")
    text = source.sub(_FENCED, "\n\n").sub(_TEXT_COMMENT, "").sub(_QUOTE_MARKS, "")
    for paragraph in text.split(_PARAGRAPH_END):
        yield SourcePassage(unwrapped(masked(paragraph)))


def read_restructured_text(source: SourceText) -> Parts:
    """Docutils keeps no columns, and refuses Sphinx's directives, so this goes by indentation."""
    yield from find_comments(source, r"^[ \t]*\.\. ")
    for paragraph in SourceText.join(_prose_lines(source)).split(_PARAGRAPH_END):
        yield SourcePassage(unwrapped(masked(_without_inline_markup(paragraph.strip()))))


def _prose_lines(source: SourceText) -> Iterator[SourceText]:
    code_after: int | None = None  # lines that are indented further than this are no prose
    in_doctest = False
    for match in re.finditer(r"[^\n]*\n|[^\n]+", source.text):
        line, bare = source.group(match), match[0].strip()
        indent = len(match[0]) - len(match[0].lstrip())
        in_doctest = bool(bare) and (in_doctest or bare.startswith(">>>"))
        if not bare or in_doctest or (code_after is not None and indent > code_after):
            yield line.replaced("\n")
            continue
        code_after = indent if bare.endswith("::") else None
        if directive := _DIRECTIVE.match(line.text):
            is_prose = directive["name"] in _PROSE_DIRECTIVES or directive["footnote"]
            code_after = None if is_prose else indent
            yield line.replaced("\n\n")
            if directive["name"] in _TITLED_DIRECTIVES or directive["footnote"]:
                yield line[directive.end() :]
        elif field := _FIELD.match(line.text):
            yield from (line.replaced("\n\n"), line[field.end() :])
        else:
            yield line


def _without_inline_markup(paragraph: SourceText) -> SourceText:
    text = paragraph.sub(_LITERAL, CODE)

    def shown(match: re.Match[str]) -> str | SourceText:
        is_title = match["target"] and match["role"] in (None, ":ref:", ":doc:")
        is_prose = match["link"] or is_title or match["role"] in (":term:", ":guilabel:")
        return text.group(match, "text").strip() if is_prose else CODE

    linked = text.sub(_INTERPRETED, shown)
    return linked.sub(_EMPHASIS, lambda match: linked.group(match, "text")).sub(_REFERENCE_MARK, "")
