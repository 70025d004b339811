"""Reading and writing trees in the bracket notation of the Penn Treebank and of SST."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# Only ASCII white space separates: SST has no-break spaces inside words.
_PIECE = re.compile(r"\(([^() \t\r\n]*)|\)|[^() \t\r\n]+")


class Bracket(NamedTuple):
    """A constituent from word `start` up to, but not including, word `end`."""

    start: int
    end: int
    label: str | None = None


class Tree(NamedTuple):
    words: list[str]
    brackets: list[Bracket]  # parents first
    line: int  # where it starts in the text


def read_trees(text: str) -> Iterator[Tree]:
    """Read any number of trees, each on any number of lines, without recursion."""
    words: list[str] = []
    brackets: list[Bracket] = []
    unclosed: list[int] = []
    line, position, first_line = 1, 0, 1
    for piece in _PIECE.finditer(text):
        line += text.count("\n", position, piece.start())
        position = piece.start()
        if piece[1] is not None:
            first_line = first_line if unclosed else line
            unclosed.append(len(brackets))
            brackets.append(Bracket(len(words), -1, piece[1] or None))
        elif not unclosed:
            raise ValueError(
                f"line {line}: expected '(' to start a tree, but got {piece[0][:40]!r}"
            )
        elif piece[0] != ")":
            words.append(piece[0])
        else:
            index = unclosed.pop()
            if brackets[index].start == len(words):
                raise ValueError(f"line {line}: a pair of brackets holds no word")
            brackets[index] = brackets[index]._replace(end=len(words))
            if not unclosed:
                yield Tree(words, brackets, first_line)
                words, brackets = [], []
    if unclosed:
        raise ValueError(f"line {first_line}: the tree that starts here lacks {len(unclosed)} ')'")


def write_tree(words: Sequence[str], brackets: Iterable[Bracket]) -> str:
    """One line that `read_trees` and NLTK read. The brackets must nest, parents first."""
    openings, closings = [""] * len(words), [""] * len(words)
    for start, end, label in brackets:
        openings[start] += f"({label or ''} "
        closings[end - 1] += ")"
    return " ".join(map("".join, zip(openings, map(_as_leaf, words), closings, strict=True)))


def _as_leaf(word: str) -> str:
    leaf = ("_".join(word.split()) or "_").replace("(", "-LRB-").replace(")", "-RRB-")
    # NLTK takes a backslash before a parenthesis as an escape.
    return leaf + " " if leaf.endswith("\\") else leaf


def restore_parentheses(leaf: str) -> str:
    return leaf.replace("-LRB-", "(").replace("-RRB-", ")")


def prune(tree: Tree, labels: frozenset[str]) -> Tree:
    """Remove the constituents with these labels, and all that is then empty."""
    gone = {i for b in tree.brackets if b.label in labels for i in range(b.start, b.end)}
    before = [0]
    for index in range(len(tree.words)):
        before.append(before[-1] + (index not in gone))
    brackets = [Bracket(before[b.start], before[b.end], b.label) for b in tree.brackets]
    words = [word for index, word in enumerate(tree.words) if index not in gone]
    return Tree(words, [b for b in brackets if b.start < b.end], tree.line)
