"""The manual as data: its code blocks, command lines, links and anchors."""

import re
import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from conftest import ROOT
from markdown_it import MarkdownIt

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OTHER_PAGES = [ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
OTHER_PAGES += sorted((ROOT / "corpus").rglob("README.md"))


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str

    def run(self, scope):
        """Padded, so that a traceback shows the page's own lines."""
        exec(compile("\n" * self.line + self.text, self.page, "exec"), scope)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page, *languages):
    """The page's fenced blocks in these languages, or all of them."""
    return [
        Block(page, token.map[0] + 1, token.info.strip(), token.content)
        for token in _tokens(page)
        if token.type == "fence" and (not languages or token.info.strip() in languages)
    ]


def commands(page):
    """The words of each command in the page's shell blocks, without variables or redirections."""
    for block in blocks(page, "sh", "bash", ""):
        for line in block.text.replace("\\\n", " ").splitlines():
            if re.search(r"adacomp|spacy", line):
                yield from _commands_in(line)


def _commands_in(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words, parts = [], iter([*lexer, ";"])
    for word in parts:
        if word in {"|", "||", "&&", "&", ";"}:
            if words[:2] == ["python", "-m"]:
                words = [{"spacy_adacomp": "adacomp"}.get(words[2], words[2]), *words[3:]]
            if words:
                yield words
            words = []
        elif word in {"<", ">", ">>"}:
            next(parts)
        elif words or not re.match(r"\w+=", word):
            words.append(word)


def inline_code(page):
    return [part.content for part in _inline(page) if part.type == "code_inline"]


def links(page):
    """The targets of the page's links and images, other than web addresses."""
    targets = (part.attrs.get("href") or part.attrs.get("src") for part in _inline(page))
    return [target for target in targets if target and not re.match(r"[a-z]+:", target)]


def _inline(page):
    return [part for token in _tokens(page) for part in token.children or ()]


def anchors(page):
    """As GitHub makes them from the headings."""
    found, tokens = set(), _tokens(page)
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(part.content for part in tokens[index + 1].children)
            anchor = stem = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            repeats = 0
            while anchor in found:
                anchor = f"{stem}-{(repeats := repeats + 1)}"
            found.add(anchor)
    return found
