"""Finding the column that a command needs, by its name."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .rows import column_key

_WORD = re.compile(r"(?<![^\s(\"'])[^\W\d_]+(?![\w@/])")
#: The last word of a name such as `review_id` or `reviewerName`.
_NOT_PROSE = re.compile(
    r"(\b|_|(?<=[a-z])(?=[A-Z]))(?i:id|date|time|name|url|type|score|rating|status|language)s?$"
)


class Column(NamedTuple):
    """A column that a command needs."""

    option: str  # with which the user names it
    names: tuple[str, ...]  # its usual names. The first wins over the others
    required: bool = True

    def named(self, name: str | None) -> "Column":
        """The column that the user asked for, if any."""
        return self if name is None else Column(self.option, (name,))

    def matches(self, header: Sequence[str]) -> list[str]:
        """The names in a header that could be this column. "Stars (1-5)" is "stars"."""
        keys = [column_key(name) for name in self.names]
        exact = [name for name in header if name.strip() == self.names[0]]
        first = [name for name in header if column_key(name) == keys[0]]
        usual = [name for name in header if column_key(re.sub(r"\(.*\)", "", name)) in keys]
        return exact or first or usual

    def find(self, header: Sequence[str], place: str, hint: str = "") -> str | None:
        """The one match. None if there is none and it is not required."""
        found = self.matches(header)
        if len(found) == 1 or not (found or self.required):
            return found[0] if found else None
        if found:
            cause = f"{' and '.join(map(repr, found))} could each be the {self.names[0]!r} column"
            cause += f". Choose with {self.option}" if len(set(found)) > 1 else ". Rename one"
        else:
            names = ", ".join(repr(name[:30]) for name in header[:20])
            cause = f"no column {self.names[0]!r} among {names}. Name it with {self.option}{hint}"
        raise ValueError(f"{place}: {cause}.")


TEXT = Column(
    "--text-column",
    ("text", "review", "review text", "sentence", "comment", "content", "body", "tweet", "phrase"),
)


def check_text_column(name: str, rows: Iterable[Mapping[str, object]], place: str) -> None:
    """Refuse a column that was picked by its name, if these rows have their words elsewhere."""
    words = Counter[str]()
    for row in rows:
        for column, cell in row.items():
            if not (isinstance(cell, str) and cell.strip()):
                continue
            count = len(_WORD.findall(cell[:1000]))
            if column_key(column) == column_key(name):
                words[name] += count or 1  # an emoji is a text too
            else:
                words[column] += count
    for column, count in words.most_common():
        key = column_key(column)
        is_named_like_text = any(column_key(usual) in key for usual in TEXT.names)
        if column_key(name) == "text":  # no guess, unless it is empty and has a namesake
            is_likelier = not words[name] and is_named_like_text
        else:
            is_likelier = not words[name] or (is_named_like_text and count > 3 * words[name])
        if count and is_likelier and not _NOT_PROSE.search(column):
            raise ValueError(
                f"{place}: in the first rows, {name!r} has {'fewer' if words[name] else 'no'} "
                f"words, and {column!r} may be the text. Choose with {TEXT.option}."
            )
