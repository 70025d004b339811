"""What every reader does to its text: masking what is no prose, and unwrapping lines."""

import re
from collections.abc import Iterator

from .source import Comment, SourceText

#: These keep a sentence whole. As placeholders, they fill an expression's slots and no more.
CODE, URL = "{code}", "{url}"
MASK = re.compile(r"\{(?:code|url)\}")
BLANK_LINE = re.compile(r"\n[^\S\n]*+\n\s*+")

_BACKTICKS = re.compile(r"(?<!`)(`{1,3})(?!`)[^`]{1,500}+\1(?![`\w])")
_ADDRESS = re.compile(
    r"""(?<![\w.+@/-])
    (?: (?:[a-z][a-z0-9+.-]{0,20}://|www\.|mailto:) [^\s<>"]*[^\s<>".,;:!?)\]'*_]
      | [\w.+-]++@[\w-]++(?:\.[\w-]++)++
    )""",
    re.VERBOSE | re.IGNORECASE,
)
#: As in docs/a-b.md, /usr/bin, a_b_c, a::b and --long-option.
_NAME = re.compile(
    r"""(?<![\w.~/:-])
    (?: [~.]{0,2}(?:/[\w.-]*\w)++
      | [\w/-]++(?:\.[\w/-]++)*?\.(?:com|org|net|io|md|html?|txt|json|ya?ml|toml|py|js|png|pdf)
        (?![\w-])(?:[/\#?]\S*\w)?
      | (?:[\w-]++/)++[\w-]++\.[a-z]{1,4}\b
      | (?:[\w-]++/)*+[^\W_]++(?:(?:_|::)[^\W_]++)++(?:\.[a-z]{1,4}\b)?
      | --[a-z][\w-]++
    )""",
    re.VERBOSE,
)
_SPACES = re.compile(r"\s{2,}|[^\S ]")


def masked(text: SourceText) -> SourceText:
    return text.sub(_BACKTICKS, CODE).sub(_ADDRESS, URL).sub(_NAME, CODE)


def unwrapped(text: SourceText) -> SourceText:
    return text.strip().sub(_SPACES, " ")


def find_comments(source: SourceText, opening: str) -> Iterator[Comment]:
    """From this mark to the end of its line."""
    for match in re.finditer(f"(?:{opening})(.+)", source.text, re.MULTILINE):
        yield Comment(source.group(match, 1))
