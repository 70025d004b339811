"""`span._.opinion` beside the whole sentence's score, on model-labelled feature mentions.

python benchmarks/opinions.py work/corpus
"""

import random
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import spacy
import typer
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from scripts.datasets.idiom_sets import sentence_key
from scripts.datasets.sentence_sets import read_table

LABELS = Path(__file__).parent.parent / "corpus" / "mentions"
SOURCES = ("dynasent", "vader")
SIGNS = {"negative": -1, "none": 0, "positive": 1}
#: The baseline says "none" inside one of these, whichever serves it best on the rows measured.
CUT_OFFS = (0.1, 0.2, 0.3, 0.4, 0.5)


class Mention(NamedTuple):
    text: str
    start_char: int
    end_char: int


def find_mentions(folder: Path) -> dict[tuple[str, str], Mention]:
    """The first use of each feature in each row, under the key that a label would have."""
    features = set((LABELS / "features.txt").read_text().split())
    mentions: dict[tuple[str, str], Mention] = {}
    for source in SOURCES:
        for doc in DocBin().from_disk(folder / f"{source}.spacy").get_docs(Vocab()):
            for token in doc:
                if (word := token.text.lower()) in features:
                    mention = Mention(doc.text, token.idx, token.idx + len(token))
                    mentions.setdefault((sentence_key(doc.text), word), mention)
    return mentions


def score(nlp: Language, mentions: list[Mention]) -> np.ndarray:
    """(mentions, 2): the sentiment of the opinion, or 0, and that of the whole sentence."""
    scores = []
    for mention, doc in zip(mentions, nlp.pipe(m.text for m in mentions), strict=True):
        span = doc.char_span(mention.start_char, mention.end_char, alignment_mode="expand")
        opinion, sentence = span._.opinion, span[:1]
        while parent := sentence._.phrase_parent:
            sentence = parent
        scores.append((opinion._.sentiment if opinion else 0, sentence._.sentiment))
    return np.array(scores)


def print_accuracies(labels: list[dict[str, str]], scores: np.ndarray) -> None:
    gold = np.array([SIGNS[row["opinion"]] for row in labels])
    opinions, sentences = scores.T
    baselines = {cut: np.sign(sentences) * (abs(sentences) >= cut) == gold for cut in CUT_OFFS}
    cut = max(baselines, key=lambda cut: baselines[cut].sum())
    groups = {
        "All": np.full(len(gold), True),
        "In mixed sentences": np.array([row["mixed"] == "yes" for row in labels]),
        "With an opinion": gold != 0,
        "Mere mentions": gold == 0,
    }
    print(f"| Mentions | Count | `opinion` | Whole sentence, none within {cut} |")
    print("|---|---|---|---|")
    for name, rows in groups.items():
        if rows.any():
            ours, theirs = (np.sign(opinions) == gold)[rows].mean(), baselines[cut][rows].mean()
            print(f"| {name} | {rows.sum()} | {100 * ours:.1f} | {100 * theirs:.1f} |")


def main(
    corpus: Path,
    part: Annotated[str, typer.Option(help="dev to report, train to work on the rules.")] = "dev",
    model: Annotated[str | None, typer.Option(help="A pipeline. Default: the bundled.")] = None,
    draw: Annotated[int, typer.Option(help="Print a seeded sample to label, and stop.")] = 0,
) -> None:
    mentions = find_mentions(corpus / part)
    if draw:
        for key in random.Random(0).sample(sorted(mentions), draw):
            print(*key, " ".join(mentions[key].text.split()), sep="\t")
        return
    listed = read_table(LABELS / f"{part}.tsv")
    labels = [row for row in listed if (row["key"], row["mention"]) in mentions]
    if not labels:
        raise SystemExit(f"{corpus / part} holds none of the {len(listed)} labelled mentions.")
    nlp = spacy.load(model) if model else spacy.blank("en")
    if not model:
        nlp.add_pipe("adacomp")
    print(f"{len(labels)} of the {len(listed)} model-labelled mentions were found in {part}\n")
    print_accuracies(labels, score(nlp, [mentions[row["key"], row["mention"]] for row in labels]))


if __name__ == "__main__":
    typer.run(main)
