"""Brackets from spaCy's dependency parse.

The rules suit the labels of spaCy's English pipelines. They were chosen by bracket F1 on
SST's dev part, and leave coordination, punctuation and premodifiers to the decoder.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from spacy.tokens import Span, Token

from ..trees.brackets import Bracket
from .protocol import by_doc

_CATEGORIES = {
    **dict.fromkeys(["NOUN", "PROPN", "PRON", "NUM"], "NP"),
    **dict.fromkeys(["VERB", "AUX"], "VP"),
    **dict.fromkeys(["ADP", "SCONJ"], "PP"),
    "ADJ": "ADJP",
    "ADV": "ADVP",
}
_SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"})
#: A treebank's noun compounds are flat, and its lists do not hang from their first item.
_NOT_PHRASES = frozenset({"compound", "conj"})
#: A single word in one of these roles is a phrase of its own.
_ARGUMENTS = _SUBJECTS | {"dobj", "pobj", "dative", "attr", "acomp"}
_NOUN_POSTMODIFIERS = frozenset({"prep", "relcl", "acl"})
_ENDS_VERB_PHRASE = frozenset({"punct", "cc", "conj"})


class DependencyParser:
    """Makes phrases of the heads in the Doc's dependency parse, projective or not."""

    force_idioms = True

    def __call__(self, sentences: Sequence[Span]) -> list[list[Span]]:
        for doc, _ in by_doc(sentences):
            if not doc.has_annotation("DEP"):
                raise ValueError(
                    f"DependencyParser needs a dependency parse, but {doc[:8].text[:60]!r} has "
                    "none. Put adacomp after a parser, such as en_core_web_sm's. In training, "
                    "also list that parser in [training.annotating_components]."
                )
        return [
            [Span(sentence.doc, start, end, label or "") for start, end, label in brackets]
            for sentence, brackets in zip(sentences, map(_brackets, sentences), strict=True)
        ]


def _brackets(sentence: Span) -> Iterator[Bracket]:
    reaches = _reaches(sentence)
    for head in sentence:
        start, end = reaches[head.i]
        if head.dep_ in _ARGUMENTS or (end - start > 1 and head.dep_ not in _NOT_PHRASES):
            yield Bracket(start, end, _category(head))
        rights = [child for child in head.rights if child.i < end and not child.is_space]
        kind = _CATEGORIES.get(head.pos_)
        if kind == "VP":  # a verb takes what follows it one dependent at a time
            taken = takewhile(lambda child: child.dep_ not in _ENDS_VERB_PHRASE, rights)
            ends = [reaches[child.i][1] for child in taken]
            yield from (Bracket(head.i, at, "VP" if at == ends[-1] else "") for at in ends)
        elif kind == "NP" and rights and rights[0].dep_ in _NOUN_POSTMODIFIERS:
            yield Bracket(start, head.i + 1, "NP")


def _reaches(sentence: Span) -> dict[int, tuple[int, int]]:
    """For each token, the unbroken run of its descendants around it.

    In a projective parse that is its whole subtree. Otherwise a dependent that stands
    apart is left out, and no two runs cross.
    """
    heads = {token.i: token.head.i for token in sentence}
    subtrees: dict[int, set[int]] = {index: set() for index in heads}
    for index in heads:
        above = index
        while above in heads and index not in subtrees[above]:
            subtrees[above].add(index)
            above = heads[above]
    reaches = {}
    for index, subtree in subtrees.items():
        start, end = index, index + 1
        while start - 1 in subtree:
            start -= 1
        while end in subtree:
            end += 1
        reaches[index] = start, end
    return reaches


def _category(head: Token) -> str:
    roles = {child.dep_ for child in head.children}
    if "mark" in roles or head.dep_ == "relcl":
        return "SBAR"
    if roles & _SUBJECTS:
        return "S"
    return "PP" if head.dep_ in ("prep", "agent") else _CATEGORIES.get(head.pos_, "")
