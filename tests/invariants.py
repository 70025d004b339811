"""What must hold for any input. The property tests and the fuzzers in fuzz/ share these."""

import math
import re

from spacy_adacomp import to_brackets, to_dict
from spacy_adacomp.idioms.entries import Idiom
from spacy_adacomp.idioms.inventory import Inventory
from spacy_adacomp.idioms.patterns import MAX_PATTERN_WORDS, parse
from spacy_adacomp.text.doc_words import DocWords
from spacy_adacomp.text.words import MAX_WORDS
from spacy_adacomp.trees.brackets import read_trees, write_tree


def check_scores(doc):
    result = to_dict(doc)
    for item in result, *result["sentences"], *result["idioms"]:
        assert -1 <= item["sentiment"] <= 1  # which NaN is not
    assert math.isclose(sum(doc._.sentiment_probs.values()), 1, abs_tol=1e-5)
    assert 0 <= doc._.compositionality <= 1
    edges = [edge for idiom in doc._.idioms for edge in (idiom.start, idiom.end)]
    assert edges == sorted(edges)
    assert [(s.start, s.end) for s in doc.spans["idioms"]] == [
        (s.start, s.end) for s in doc._.idioms
    ]


def check_leaves(doc):
    """Each token that has a word is a leaf of exactly one tree, and no other token is."""
    trees = list(read_trees(to_brackets(doc)))
    tokens = set(DocWords(doc).tokens)
    assert sum(len(tree.words) for tree in trees) == len(tokens)
    assert not any(doc[i].is_space for i in tokens)
    assert all(len(tree.brackets) == 2 * len(tree.words) - 1 < 2 * MAX_WORDS for tree in trees)


def check_tree(doc):
    seen = set()
    for node in doc._.phrase_nodes:
        left, right = node._.phrase_children
        assert node.start == left.start < left.end <= right.start < right.end == node.end
        assert left._.phrase_parent == right._.phrase_parent == node
        parent = node._.phrase_parent
        assert parent is None or (parent.start, parent.end) in seen
        assert node._.is_phrase and -1 <= node._.sentiment <= 1 and 0 <= node._.idiomaticity <= 1
        seen.add((node.start, node.end))


def check_bracket_text(text):
    """It is refused with a line number, or its trees nest and survive writing and reading."""
    try:
        trees = list(read_trees(text))
    except ValueError as error:
        assert 1 <= int(re.match(r"line (\d+): ", str(error))[1]) <= text.count("\n") + 1
        return
    for words, brackets, _ in trees:
        assert brackets[0][:2] == (0, len(words))
        ends = [len(words)]
        for start, end, _ in brackets:
            while ends[-1] <= start:
                ends.pop()
            assert start < end <= ends[-1]
            ends.append(end)
        (again,) = read_trees(write_tree(words, brackets))
        assert again.brackets == brackets and len(again.words) == len(words)


def check_notation(form):
    """It is refused by name, or it can be looked up, saved and matched."""
    try:
        idiom = Idiom.from_entry({"idiom": form})
    except ValueError as error:
        assert repr(form)[:40] in str(error)
        return
    key = parse(form)
    assert 2 <= len(key) <= MAX_PATTERN_WORDS
    inventory = Inventory([idiom])
    assert inventory.get(form) == idiom == Idiom.from_entry(idiom.to_entry())
    assert idiom.id.encode()  # or spaCy could not store it
    filled = [{"one's": "my", "someone": "him"}.get(word, word) for word in key]
    for words in filled, form.split():
        for match in inventory.find(words):
            assert 0 <= match.start < match.end - 1 < len(words)
