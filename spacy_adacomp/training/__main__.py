"""The steps of project.yml: `python -m spacy_adacomp.training --help`."""

import sys
from pathlib import Path

import spacy
import typer

from .convert import build_corpus, write_corpus
from .vectors import build_word_table

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def convert(data: Path, own: Path, output: Path, magpie_split: str = "random") -> None:
    """Write the train, dev and test corpora, and the idiom inventory."""
    corpus, forms = build_corpus(data, own, magpie_split)
    write_corpus(corpus, forms, output)
    for name, parts in corpus.items():
        print(f"{name:<12}", ", ".join(f"{len(rows)} {part}" for part, rows in parts.items()))
    print(len(forms), "idioms")


@app.command()
def vectors(pipeline: str, output: Path, words: int = 80_000) -> None:
    """Compress a pipeline's word vectors."""
    print(build_word_table(spacy.load(pipeline).vocab, words, output), "words")


if __name__ == "__main__":
    try:
        app()
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
