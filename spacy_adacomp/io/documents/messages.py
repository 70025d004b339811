"""The strings of an interface, in nested JSON or YAML."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from .html_pages import read_html
from .prose import BLANK_LINE, find_comments
from .source import Comment, DamagedError, Parts, SourcePassage, SourceText

#: React's numbered tags, and the words of ICU's `{count, plural, one {...} other {...}}`.
_NUMBERED_TAG = re.compile(r"</?\d+ ?/?>")
_ICU_CHOICE = re.compile(
    r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,[^{}]*\{|\}\s*(?:=\d+|other|few|many|two|one)\s*\{"
)
#: Values that tools read, or that are notes for translators.
_NOT_SHOWN = re.compile(r"[@$].*|run|scripts?|commands?|placeholders")
_MESSAGE_KEYS = "message", "defaultMessage"
#: With no space, and a mark or a capital inside: a key, a path or a class.
_IDENTIFIER = re.compile(r"[a-z0-9]++(?:[-./:#][a-z0-9]++|[A-Z][a-z0-9]*+)++")

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_JSON_EXTRAS = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//.*|/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?')
_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*[}\]])')
_JSON_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_YAML_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\(?:x..|u....|U.{8}|\n[ \t]*|.)")
_YAML_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")
_TOO_DEEP = "its lists and objects are nested too deeply"

_Path = tuple[str, ...]


def read_message(text: SourceText, key: str | None) -> Parts:
    """One passage for a whole message, which may hold HTML."""
    if _IDENTIFIER.fullmatch(text.text):
        return
    paragraphs = []
    for paragraph in text.sub(_NUMBERED_TAG, "").sub(_ICU_CHOICE, "\n\n").split(BLANK_LINE):
        paragraphs += [
            part.prose for part in read_html(paragraph) if isinstance(part, SourcePassage)
        ]
    yield SourcePassage(SourceText.join(paragraphs, "\n\n"), key)


def _read_value(text: SourceText, path: _Path, siblings: list[str]) -> Parts:
    is_note = path[-1:] == ("description",) and any(key in siblings for key in _MESSAGE_KEYS)
    if not (is_note or any(map(_NOT_SHOWN.fullmatch, path[:-1])) or _is_for_tools(text, path)):
        yield from read_message(text, ".".join(path))


def _is_for_tools(text: SourceText, path: _Path) -> bool:
    """Under `run`, "Run the tests" is a button's label, and "make test" a command."""
    return bool(path and _NOT_SHOWN.fullmatch(path[-1])) and not text.text.lstrip()[:1].isupper()


def _whole_characters(text: str) -> str:
    """A pair of surrogates becomes its character, and half of one a mark."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Pairs(list[tuple[str, Any]]):
    """A JSON object, in which a key may come twice."""


def read_json(source: SourceText) -> Parts:
    text = source.text
    for match in _JSON_EXTRAS.finditer(text):
        if not match[1]:
            yield Comment(source.group(match)[2:])
    for pattern in _JSON_EXTRAS, _LAST_COMMA:
        text = pattern.sub(lambda match: match[1] or re.sub(".", " ", match[0]), text)
    # The file's strings come in the order in which the walk meets them.
    strings = (source.group(match)[1:-1] for match in _JSON_STRING.finditer(text))

    def decode(escape: re.Match[str]) -> str:
        return _whole_characters(json.loads(f'"{escape[0]}"'))

    def walk(value: Any, path: _Path, siblings: list[str]) -> Parts:
        if isinstance(value, str):
            yield from _read_value(next(strings).sub(_JSON_ESCAPE, decode), path, siblings)
        elif isinstance(value, _Pairs):
            keys = [key for key, _ in value if key in _MESSAGE_KEYS]
            for key, item in value:
                next(strings)
                yield from walk(item, (*path, _whole_characters(key)), keys)
        elif isinstance(value, list):
            for number, item in enumerate(value):
                yield from walk(item, (*path, str(number)), [])

    try:
        if text.strip():
            root = json.loads(text, object_pairs_hook=_Pairs, parse_int=float, strict=False)
            yield from walk(root, (), [])
    except json.JSONDecodeError as error:
        raise DamagedError(error.pos, f"not JSON: {error.msg.removesuffix(' at')}") from None
    except RecursionError:
        raise DamagedError(0, _TOO_DEEP) from None


def read_yaml(source: SourceText) -> Parts:
    yield from find_comments(source, r"(?<!\S)#")
    seen: set[yaml.Node] = set()  # an alias repeats a node

    def walk(node: yaml.Node, path: _Path, siblings: list[str]) -> Parts:
        if node in seen:
            return
        seen.add(node)
        if isinstance(node, yaml.MappingNode):
            keys = [_key_text(key) for key, _ in node.value]
            message_keys = [key for key in keys if key in _MESSAGE_KEYS]
            for key, (_, value) in zip(keys, node.value, strict=True):
                yield from walk(value, (*path, key), message_keys)
        elif isinstance(node, yaml.SequenceNode):
            for number, value in enumerate(node.value):
                yield from walk(value, (*path, str(number)), [])
        elif node.tag == "tag:yaml.org,2002:str":
            yield from _read_value(_scalar_text(node, source), path, siblings)

    try:
        for root in _compose(source.text):
            yield from walk(root, (), [])
    except RecursionError:
        raise DamagedError(0, _TOO_DEEP) from None


def _compose(text: str) -> Iterator[yaml.Node]:
    """Nodes alone, so no tag constructs anything."""
    try:
        yield from yaml.compose_all(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        is_unclosed = error.problem_mark is None or error.problem_mark.index >= len(text)
        mark = (is_unclosed and error.context_mark) or error.problem_mark
        raise DamagedError(mark.index if mark else 0, f"not YAML: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        raise DamagedError(error.position, f"not YAML: {error.reason}") from None


def _key_text(key: yaml.Node) -> str:
    return _whole_characters(key.value) if isinstance(key, yaml.ScalarNode) else "?"


def _scalar_text(node: Any, source: SourceText) -> SourceText:
    properties = _YAML_PROPERTIES.match(source.text, node.start_mark.index, node.end_mark.index)
    assert properties is not None
    text = source[properties.end() : node.end_mark.index]
    if node.style == '"':
        return text[1:-1].sub(
            _YAML_ESCAPE, lambda m: _whole_characters(yaml.safe_load(f'"{m[0]}"'))
        )
    if node.style == "'":
        return text[1:-1].sub(re.compile("''"), "'")
    return text[len(text.text.partition("\n")[0]) :] if node.style else text
