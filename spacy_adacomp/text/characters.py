"""One spelling for characters that can be written in several ways."""

import re
import unicodedata

#: The ranges of emoji, for a class in a regular expression.
EMOJI = "\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001f3fa\U0001f400-\U0001faff"
TREEBANK_BRACKETS = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}

_QUOTES = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u02bc`\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011", "-")
)
#: Variation selectors, keycaps and skin tones, which only modify an emoji.
_MODIFIERS = re.compile("[\ufe00-\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")
_PART_LENGTH = 2000


def unescape(word: str) -> str:
    """Undo a treebank's spelling of brackets, slashes and stars."""
    return TREEBANK_BRACKETS.get(word) or word.replace("\\/", "/").replace("\\*", "*")


def normalise(text: str) -> str:
    """NFKC, with plain quotes and without invisible characters."""
    if text.isascii() and text.isalnum():
        return text
    text = _MODIFIERS.sub("", text.translate(_QUOTES))
    if not text.isprintable():
        text = "".join(map(_visible, text))
    # In parts, since a run of combining marks takes quadratic time.
    parts = [text[at : at + _PART_LENGTH] for at in range(0, len(text), _PART_LENGTH)]
    return "".join([unicodedata.normalize("NFKC", part) for part in parts])


def _visible(character: str) -> str:
    if character.isspace():
        return " "
    return "" if unicodedata.category(character) in ("Cc", "Cf", "Cs") else character
