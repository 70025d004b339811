"""The prose of Markdown. The parser gives blocks their lines, and we add the inline places."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin

from .html_pages import ProseCollector
from .prose import CODE, URL
from .source import Lines, Parts, SourceText

_Rule = Callable[[StateInline, bool], bool]

_FRONT_MATTER = re.compile(
    r"\A\s*+(---|\+\+\+)[ \t]*\n(?=[\w\"'#\[]).*?\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
#: Code that the parser would take for a paragraph: Liquid's, MDX's imports, and display maths.
_OTHER_CODE = re.compile(
    r"""\{%-?\s*highlight\b(?:(?!\{%-?\s*highlight\b)[\s\S])*?\{%-?\s*endhighlight\s*-?%\}
    | ^import\ .*["'];?$ | ^export\ (?:const|default|function)\ .*
    | ^\$\$[^$]++\$\$$""",
    re.MULTILINE | re.VERBOSE,
)
#: As kramdown and Python-Markdown mark an element.
_HOLDS_MARKDOWN = re.compile(r"\s*<[^<>]*\smarkdown\b")


def read_markdown(source: SourceText) -> Parts:
    text = source.text
    for pattern in _FRONT_MATTER, _OTHER_CODE:
        text = pattern.sub(lambda match: re.sub(".", " ", match[0]), text)
    source, lines = SourceText(text, source.bounds), Lines(text)
    collector = ProseCollector()
    in_table, cell_end = False, 0
    for block in _parser().parse(text):
        if block.type in ("table_open", "table_close"):
            in_table = block.type == "table_open"
        if block.type not in ("inline", "html_block") or not (block.map and block.content):
            continue
        first_line = block.map[0] + 1
        if in_table:
            start = max(cell_end, lines.start(first_line))
            content, cell_end = _locate_cell(block.content, source, start)
        else:
            content = _locate_lines(block.content, source, lines, first_line)
        if block.type == "html_block" and _HOLDS_MARKDOWN.match(content.text):
            _add_inline(_parser().parseInline(content.text)[0].children or (), content, collector)
        elif block.type == "html_block":
            collector.add_html(content)
        else:
            unread = list(collector.unread)
            _add_inline(block.children or (), content, collector)
            collector.unread = unread  # a stray <code> hides no more than its paragraph
        collector.end_passage()
    return collector.finish()


def _locate_lines(content: str, source: SourceText, lines: Lines, first: int) -> SourceText:
    """Each line of a block's content is the end of a line of the file, less its marks."""
    parts = []
    for number, line in enumerate(content.split("\n"), first):
        line_start, line_end = lines.start(number), lines.start(number + 1)
        bare = line.lstrip(" \t")  # the parser turns some tabs into spaces
        start = max(source.text.rfind(bare, line_start, line_end), line_start)
        if number > first:
            blank = "\n" + " " * (len(line) - len(bare))
            parts.append(source[line_start - 1 : line_start].replaced(blank))
        elif len(bare) < len(line):
            parts.append(source[start : start + 1].replaced(" " * (len(line) - len(bare))))
        parts.append(source[start : start + len(bare)])
    return SourceText.join(parts)


def _locate_cell(content: str, source: SourceText, start: int) -> tuple[SourceText, int]:
    """Also where it ends. The parser has taken the backslash from each escaped bar."""
    parts = []
    for piece in re.split(r"(\|)", content):
        start = source.text.index(piece, start)
        parts.append(source[start : start + len(piece)])
        start += len(piece)
    return SourceText.join(parts), start


def _add_inline(tokens: Iterable[Token], content: SourceText, collector: ProseCollector) -> None:
    is_autolink = False
    for token in tokens:
        if "extent" not in token.meta or is_autolink:
            is_autolink &= token.type != "link_close"
            continue
        start, end = token.meta["extent"]
        markup = content[start:end]
        if token.type == "link_open" and token.markup == "autolink":
            collector.add_text(markup.replaced(URL))
            is_autolink = True
        elif token.type == "text" and token.content:  # an empty one was a mark of emphasis
            collector.add_text(markup)
        elif token.type == "text_special":  # an escape or an entity
            collector.add_text(markup.replaced(token.content))
        elif token.type in ("softbreak", "hardbreak"):
            collector.add_text(markup.replaced(" "))
        elif token.type == "code_inline":
            collector.add_text(markup.replaced(CODE))
        elif token.type == "html_inline":
            collector.add_html(markup)
        elif token.type == "image":
            collector.add_text(markup[:1].replaced(" "))
            _add_inline(token.children or (), markup[len("![") :], collector)
            collector.add_text(markup[-1:].replaced(" "))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(admon_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.disable(["fragments_join", "text_join"])  # they would merge the tokens' places
    ruler = parser.inline.ruler
    ruler.push("character", _take_character)
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        ruler.at(name, _with_extents(rule))
    return parser


def _take_character(state: StateInline, silent: bool) -> bool:
    """What the parser does when no rule applies, as a rule, so that it gets a place too."""
    if not silent:
        state.pending += state.src[state.pos]
    state.pos += 1
    return True


def _with_extents(rule: _Rule) -> _Rule:
    """The rule, which notes on its tokens what it consumed."""

    def noting_rule(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if silent:
            return True
        if state.pending:
            state.pushPending()
        new = [token for token in state.tokens[count:] if "extent" not in token.meta]
        # A run of emphasis marks is a token for each.
        is_run = len(new) > 1 and all(token.type == "text" for token in new)
        for token in new:
            end = start + len(token.content) if is_run else state.pos
            token.meta["extent"] = start, end
            start = end if is_run else start
        return True

    return noting_rule
