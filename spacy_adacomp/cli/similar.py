"""`adacomp similar`."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from spacy.tokens import Doc, Span
from typer import Argument, Option

from ..analysis.similarity import similar_compositions
from ..display.wording import one_line
from ..heads.gold import BRACKETS_KEY
from ..io.sources import InputFiles
from ..io.tokenising import make_doc
from ..results.phrases import phrase_children
from ..training.corpus.samples import as_one_sentence
from .environment import import_code
from .options import Code, Delimiter, Encoding, Lines, Model, NoHeader, TextColumn
from .reading import CORPUS_HELP, AsJson, CorpusReader
from .tables import print_table


def similar(
    phrase: Annotated[
        str,
        Argument(
            metavar="PHRASE", help="Two or more words. Parentheses group them: '(arty and) jazzy'."
        ),
    ],
    corpus: Annotated[Path, Option(metavar="FILE", help=CORPUS_HELP)],
    model: Model = None,
    top: Annotated[int, Option(metavar="N", min=1, help="How many phrases to list.")] = 10,
    max_words: Annotated[int, Option(metavar="N", min=2, help="The longest to list.")] = 5,
    as_json: AsJson = False,
    text_column: TextColumn = None,
    lines: Lines = False,
    no_header: NoHeader = False,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    code: Code = None,
) -> None:
    """List a corpus's phrases that are composed most like this one.

    Nearness is the cosine of the weights with which the pool mixes its composition
    functions. For example:

    adacomp similar "really bad" --corpus reviews.csv
    """
    source = InputFiles(corpus, text_column, lines, not no_header, delimiter, encoding)
    import_code(code)
    reader = CorpusReader(model)
    (query,) = reader.annotate([_read_phrase(reader.nlp, phrase)])
    prefix = reader.pipe.settings.prefix
    docs = reader.docs(source)
    nearest = similar_compositions(query[:], docs, n=top, max_words=max_words, prefix=prefix)
    if as_json:
        for span, cosine in nearest:
            parts = [child.text for child in phrase_children(span, prefix) or ()]
            row = {"phrase": span.text, "parts": parts, "cosine": round(cosine, 6)}
            typer.echo(json.dumps(row))
    elif nearest:
        rows = [[_show_parts(span, prefix), f"{cosine:.4f}"] for span, cosine in nearest]
        print_table([f"Composed like: {_show_parts(query[:], prefix)}", "Cosine"], rows)
    else:
        typer.echo(f"The corpus has no other phrase of 2 to {max_words} words.")
    reader.raise_for_bad_rows()


def _read_phrase(nlp: Language, phrase: str) -> Doc:
    """One sentence, with a gold bracket for each pair of parentheses."""
    text, opened, groups = "", [], []
    for piece in re.findall(r"[()]|[^()\s]+", phrase):
        if piece == "(":
            opened.append(len(text))
        elif piece != ")":
            text += f"{piece} "
        elif opened:
            groups.append((opened.pop(), len(text) - 1))
        else:
            raise ValueError(f"{phrase!r} closes a parenthesis that it did not open.")
    if opened:
        raise ValueError(f"{phrase!r} opens a parenthesis that it does not close.")
    doc = as_one_sentence(make_doc(nlp, text.rstrip()))
    spans = (doc.char_span(start, end) for start, end in groups if start < end)
    doc.spans[BRACKETS_KEY] = [span for span in spans if span is not None]
    return doc


def _show_parts(span: Span, prefix: str) -> str:
    """As in the paper: a child of several words is in parentheses."""
    children = phrase_children(span, prefix) or (span,)
    return one_line(" ".join(f"({c.text})" if len(c) > 1 else c.text for c in children))
