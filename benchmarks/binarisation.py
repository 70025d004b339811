"""How near to SST's binary trees each way of binarising an n-ary tree comes.

python benchmarks/binarisation.py work/corpus/test/sst.spacy

SST does not publish the n-ary trees that it started from. In their place stand the subtrees of a
dependency parse that are SST brackets too. The score is the share of SST's other brackets that a
method restores.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import spacy
import typer
from spacy.tokens import Doc, DocBin

from spacy_adacomp.heads.gold import BRACKETS_KEY

Extent = tuple[int, int]
#: Given a parse and a node's children, the brackets to add.
Rule = Callable[[Doc, list[Extent]], set[Extent]]


def left_branching(parse: Doc, children: list[Extent]) -> set[Extent]:
    return {(children[0][0], end) for _, end in children}


def right_branching(parse: Doc, children: list[Extent]) -> set[Extent]:
    return {(start, children[-1][1]) for start, _ in children}


def head_outward(parse: Doc, children: list[Extent]) -> set[Extent]:
    """The head takes the children to its right, then those to its left."""
    root = parse[children[0][0] : children[-1][1]].root.i
    head = next(i for i, (start, end) in enumerate(children) if start <= root < end)
    after = left_branching(parse, children[head:])
    return after | right_branching(parse, [*children[:head], (children[head][0], children[-1][1])])


RULES: dict[str, Rule] = {
    "Left-branching": left_branching,
    "Right-branching": right_branching,
    "Head outward, with the parse's heads": head_outward,
}


def families(tree: set[Extent]) -> Iterator[list[Extent]]:
    """The children of each node above the words."""
    for start, end in tree:
        widest = dict(sorted(node for node in tree - {(start, end)} if node[1] <= end))
        children, at = [], start
        while at < end and at in widest:
            children.append((at, at := widest[at]))
        if children:
            yield children


def main(corpus: Path, dependency_pipeline: str = "en_core_web_sm") -> None:
    parser = spacy.load(dependency_pipeline, exclude=["ner", "lemmatizer"])
    nlp = spacy.blank("en")
    nlp.add_pipe("adacomp", config={"parser": {"@misc": "spacy_adacomp.GivenTrees.v1"}})
    references = list(DocBin().from_disk(corpus).get_docs(parser.vocab))
    restored: Counter[str] = Counter()
    n_missing = 0
    for parse in parser.pipe(references):
        gold = {(span.start, span.end) for span in parse.spans[BRACKETS_KEY]}
        words = set(dict(sorted(gold, reverse=True)).items())
        if sum(end - start for start, end in words) != len(parse):
            continue  # SST's words cut one of spaCy's tokens
        subtrees = {(token.left_edge.i, token.right_edge.i + 1) for token in parse}
        tree = (subtrees & gold) | words | {(0, len(parse))}
        missing = gold - tree
        n_missing += len(missing)
        for name, rule in RULES.items():
            restored[name] += sum(len(rule(parse, family) & missing) for family in families(tree))
        parse.spans["brackets"] = [parse[start:end] for start, end in tree]
        nodes = {(node.start, node.end) for node in nlp(parse)._.phrase_nodes}
        restored["The model's decoder"] += len(nodes & missing)

    print(f"{n_missing} brackets to restore\n\n| Method | Restored, % |\n|---|---|")
    for name, count in restored.items():
        print(f"| {name} | {100 * count / n_missing:.1f} |")


if __name__ == "__main__":
    typer.run(main)
