"""What the writer thinks of a span. docs/reasons.md gives the rules."""

from collections.abc import Iterator
from itertools import chain

from spacy.tokens import Span

from ..sentiment_scale import NEUTRAL_BAND, polarity
from ..text.closed_classes import ARTICLES, AUXILIARIES, DETERMINERS, POSSESSIVES, PREPOSITIONS
from .clauses import ScoredNode, ScoredTree, scored_trees
from .cues import ANAPHORS, CONTRASTS, NEGATORS, SUPPOSITIONS

#: The strength that a phrase needs where its tie to the mention is loose.
STRONG = 0.3
#: In words: how far a noun phrase reaches from its head, and an opinion before and after it.
NOUN_PHRASE, BEFORE, AFTER = 3, 7, 14

#: A phrase that may be the opinion, and the strength that it needs.
PossibleOpinion = tuple[ScoredNode, float]


class Mention:
    """A span's place in its clause, judged from the function words around it."""

    def __init__(self, tree: ScoredTree, words: range, clause: range, *, is_name: bool) -> None:
        self.tree, self.clause, self.head = tree, clause, words[-1]
        #: The words whose own sentiment is no opinion: "quality", or all of "Best Buy".
        self.name = words if is_name else words[-1:]
        start, stop = self.name.start, words.stop
        if " " in tree.words[self.head] and not is_name:  # merged, with its modifiers inside
            self.name = range(0)
        while start > max(clause.start, self.head - NOUN_PHRASE) and self._is_modifier(start - 1):
            start -= 1
        self.with_modifiers = range(start, stop)

        start = min(start, words.start)
        while start > clause.start and tree.words[start - 1] in DETERMINERS:
            start -= 1
        while stop < min(clause.stop, self.head + NOUN_PHRASE) and tree.has_content([stop]):
            stop += 1
        self.first_word = tree.words[start]
        self.word_before = tree.words[start - 1] if start > clause.start else None
        self.rest = range(stop, clause.stop)
        self.has_predicate = bool(tree.find(AUXILIARIES, self.rest[:1]))
        self.is_subject = self.word_before is None or self.has_predicate
        self.is_aside = self.word_before in PREPOSITIONS and not self.is_subject

    def _is_modifier(self, index: int) -> bool:
        return self.tree.has_content([index]) or self.tree.words[index] in ("-", "'s")

    @property
    def is_judged(self) -> bool:
        """Not if it is only supposed or wished for, or is what something else is compared with."""
        lead = range(max(0, self.clause.start - 1), self.head)
        return not self.tree.find(SUPPOSITIONS, lead) and self.word_before != "than"

    def opinion(self) -> ScoredNode | None:
        """The first candidate that is strong enough, from the closest tie to the loosest."""
        for node, least in chain(self._in_clause(), self._beyond_clause()):
            if (node.strength >= least or _is_denial(self.tree, node)) and not self._echoes(node):
                return self._narrowed(node)
        return None

    def _in_clause(self) -> Iterator[PossibleOpinion]:
        tree, clause = self.tree, self.clause
        if self.has_predicate:  # "the screen is gorgeous"
            yield tree.with_negation(tree.verdict(self.rest), clause), NEUTRAL_BAND
        modified = tree.verdict(self.with_modifiers)  # "a gorgeous screen"
        if modified.strength >= STRONG and not self._echoes(modified):
            yield tree.with_negation(modified, clause), NEUTRAL_BAND
        near = range(max(clause.start, self.head - BEFORE), min(clause.stop, self.head + 1 + AFTER))
        yield (
            tree.with_negation(tree.verdict(near), clause),
            STRONG if self.is_aside else NEUTRAL_BAND,
        )

    def _beyond_clause(self) -> Iterator[PossibleOpinion]:
        tree, position = self.tree, self.tree.clauses.index(self.clause)
        earlier, later = tree.clauses[:position][::-1], tree.clauses[position + 1 :]
        if later and _goes_on(tree, later[0]) and not self.is_aside:  # "..., and it was cold"
            yield tree.verdict(later[0]), STRONG
        if self.word_before is None and not self.rest:  # "the food, the wine and the view were..."
            yield from chain(self._along_list(later), self._along_list(earlier))
        is_topic = self.is_subject or self.first_word in ("this", "these")
        if is_topic and not any(map(self._is_rival, earlier + later)):
            yield tree.root, NEUTRAL_BAND

    def _along_list(self, clauses: list[range]) -> Iterator[PossibleOpinion]:
        """The other items of a list, up to the one that has the verb."""
        for clause in clauses:
            if self._is_contrasted(clause):
                return
            yield self.tree.verdict(clause), NEUTRAL_BAND
            if len(clause) > NOUN_PHRASE:
                return

    def _is_contrasted(self, clause: range) -> bool:
        between = range(min(clause.stop, self.clause.stop), max(clause.start, self.clause.start))
        return bool(self.tree.find(CONTRASTS, between))

    def _is_rival(self, clause: range) -> bool:
        """Does this other clause hold an opinion of something else?"""
        has_subject = bool(self.tree.find(ARTICLES | POSSESSIVES, clause[:1]))
        has_opinion = polarity(self.tree.verdict(clause).sentiment) != 0
        return has_opinion and (has_subject or self._is_contrasted(clause))

    def _echoes(self, node: ScoredNode) -> bool:
        """Has this node no more sentiment than the mention's own words gave it?"""
        if not self.name:
            return False
        named = self.tree.verdict(self.name)
        same_side = node.sentiment * named.sentiment > 0
        is_part = self.name.start <= node.words.start and node.words.stop <= self.name.stop
        return is_part or (
            node.holds(named.words) and same_side and node.strength <= named.strength
        )

    def _narrowed(self, node: ScoredNode) -> ScoredNode:
        """Without the mention and the function words beside the opinion, where they come off."""
        while child := self.tree.carrier(node):
            lost = set(node.words) - set(child.words) - set(self.name)
            if self.tree.has_content(lost) or self._echoes(child):
                break
            node = child
        return node


def _is_denial(tree: ScoredTree, node: ScoredNode) -> bool:
    """Praise or blame that is denied is an opinion, however mild the result."""
    for index in tree.find(NEGATORS, node.words[:-1]):
        denied = tree.verdict(range(index + 1, node.words.stop))
        if denied.strength >= STRONG and denied.sentiment * node.sentiment < 0:
            return True
    return False


def _goes_on(tree: ScoredTree, clause: range) -> bool:
    """Does this clause, which is not the first, say more about something named before it?"""
    is_relative = tree.words[clause.start - 1] == "which"
    return is_relative or bool(tree.find(ANAPHORS | AUXILIARIES, clause[:1]))


def _in_next_sentence(following: Span, prefix: str) -> ScoredNode | None:
    """The second sentence of "I ordered the soup. It was cold.", given its first tokens."""
    for tree in (scored_trees(following, prefix) or [])[:1]:
        if tree.clauses and tree.find(ANAPHORS, tree.clauses[0][:1]):
            node = tree.verdict(tree.clauses[0])
            return node if node.strength >= STRONG else None
    return None


def opinion(span: Span, prefix: str) -> Span | None:
    trees = scored_trees(span, prefix)
    if trees is None or len(trees) != 1:
        return None
    doc, tree = span.doc, trees[0]
    words = tree.between(span.start_char, span.end_char)
    # Of a span over several clauses, such as "the food and the wine", the last part has the verb.
    clause = next((c for c in reversed(tree.clauses) if c.start < words.stop), None)
    if clause is None or clause.stop <= words.start:
        return None
    words = range(max(words.start, clause.start), min(words.stop, clause.stop))
    mention = Mention(tree, words, clause, is_name=span.text.istitle())
    if not mention.is_judged:
        return None
    node = mention.opinion()
    if node is None and clause == tree.clauses[-1] and not mention.is_aside:
        end = tree.span(doc, tree.root.words).end
        node = _in_next_sentence(doc[end : end + 2], prefix)  # the first may be white space
    return node.span(doc) if node else None
