"""A user's text and a model's numbers, made fit to show."""

import re
import unicodedata

from rich.cells import cell_len

#: Control characters, marks that reorder the text after them, and what no encoding can write.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
#: In characters: the most that a report keeps of a phrase or a name.
LONGEST_KEY = 120


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str, width: int | None = None) -> str:
    """Without line breaks, and with its middle left out if it is over `width` columns."""
    text = printable(" ".join(text.split()))
    if width is None or cell_len(text) <= width:
        return text
    head, tail = text[: width // 2], text[-((width - 1) // 2) :]
    while cell_len(head + tail) >= width:  # some characters take two columns
        head, tail = head[:-1], tail[1:]
    return f"{head}…{tail}"


def folded(text: str) -> str:
    """The same for texts that differ only in case, spacing or Unicode's forms."""
    text = unicodedata.normalize("NFKC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(text.lower().split())


def phrase_key(text: str) -> str:
    """One spelling for "Great food!" and "great  food"."""
    text = folded(text)
    trimmed = text.strip(" .,!?")
    return (trimmed or text)[:LONGEST_KEY]


def signed(value: float) -> str:
    """Such as +0.25. Zero has no sign."""
    if abs(value) >= 10:
        return f"{value:+.0f}"
    return f"{value:+.2f}" if round(value, 2) else "0.00"
