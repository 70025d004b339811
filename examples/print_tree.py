"""Print each sentence's tree with its scores: `python examples/print_tree.py ["some text"]`."""

import sys

import spacy
from spacy.tokens import Span

TEXT = "The plot is not bad at all, but the ending went to the dogs."


def show(span: Span, depth: int = 0) -> None:
    print(f"{span._.sentiment:+9.2f} {span._.idiomaticity:12.2f}  {'  ' * depth}{span.text}")
    for child in span._.phrase_children:
        show(child, depth + 1)


nlp = spacy.blank("en")
nlp.add_pipe("adacomp")
doc = nlp(" ".join(sys.argv[1:]) or TEXT)
print("sentiment idiomaticity")
for phrase in doc._.phrase_nodes:
    if phrase._.phrase_parent is None:
        show(phrase)
print(f"\n{doc._.sentiment_label}; idioms: {[span.id_ for span in doc._.idioms]}")
