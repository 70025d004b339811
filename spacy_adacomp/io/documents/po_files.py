"""The source messages of a PO or POT file."""

import re

import polib

from .messages import read_message
from .prose import find_comments
from .source import DamagedError, Lines, Parts, SourceText

_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*+)"')
_KEYWORD = r"^[^\S\n]*(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)[^\S\n]++"
_FIELD = re.compile(rf"{_KEYWORD}((?:{_STRING.pattern}\s*+)++)", re.MULTILINE)
_UNCLOSED = re.compile(rf'(?:{_KEYWORD}|^[ \t]*+(?="))(?![ \t]*{_STRING.pattern}[ \t]*$)', re.M)
_ESCAPE = re.compile(r"\\.")
#: The library would end a line at these.
_OTHER_LINE_ENDS = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")
_KEY = re.compile(r"\S+[._]\S*\w")


def read_po(source: SourceText) -> Parts:
    """A translation is not read, unless it is the English text of a `msgid` that is a key."""
    is_english = _language(source.text).startswith("en")
    yield from find_comments(source, r"^[ \t]*#\.?")
    context, key, is_keyed = None, "", False
    for field in _FIELD.finditer(source.text):
        keyword, strings = field[1], source.group(field, 2)
        text = SourceText.join(strings.group(each, 1) for each in _STRING.finditer(strings.text))
        text = text.sub(_ESCAPE, lambda escape: polib.unescape(escape[0]))
        if keyword == "msgctxt":
            context = text.text
            continue
        if keyword == "msgid":
            is_keyed = is_english and _KEY.fullmatch(text.text) is not None
            key = text.text if context is None else f"{context}|{text.text}"
            context = None
        if keyword.startswith("msgstr" if is_keyed else "msgid"):
            yield from read_message(text, key)


def _language(text: str) -> str:
    """The library checks the file, but keeps no places, and takes a string with no end."""
    if unclosed := _UNCLOSED.search(text):
        raise DamagedError(unclosed.start(), "expected one string in quotes")
    try:
        # With a line end, the library cannot take the text for a file's name.
        catalogue = polib.pofile(_OTHER_LINE_ENDS.sub(" ", text) + "\n", encoding="utf-8")
    except OSError as error:
        line = re.search(r"\(line (\d+)\)", str(error))
        raise DamagedError(Lines(text).start(int(line[1])) if line else 0, "not PO") from None
    return catalogue.metadata.get("Language", "")
