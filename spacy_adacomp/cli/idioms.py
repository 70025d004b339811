"""`adacomp idioms`."""

import json
import sys
from typing import Annotated

import typer
from typer import Argument, Option

from ..idioms.kinds import KINDS, kind_in_words, read_kinds
from ..idioms.lexicon import meaning_of, valence_of
from ..idioms.search import search
from ..io.pipelines import load_pipeline
from ..io.terminal import echo, escaped
from ..text.doc_words import DocWords
from .environment import import_code
from .options import Code, Model

_FORM_WIDTH = 32


def idioms(
    query: Annotated[
        list[str] | None,
        Argument(
            metavar="[QUERY]",
            help="Words of an expression, in any form, or of its meaning. By default, list all.",
        ),
    ] = None,
    kind: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Only idiom, phrasal-verb, light-verb, compound or fixed-phrase. May be repeated.",
        ),
    ] = None,
    jsonl: Annotated[bool, Option("--jsonl", help="Print JSON Lines, with valences.")] = False,
    model: Model = None,
    code: Code = None,
) -> None:
    """List or search the expressions that a pipeline knows, with their kinds and meanings.

    The exit status is 1 if none is found. For example:

    adacomp idioms "spilled the beans"
    """
    kinds = read_kinds(kind) if kind else KINDS
    import_code(code)
    nlp, pipe = load_pipeline(model)
    words = DocWords(nlp.make_doc(" ".join(query or ()))).words
    found = [each for each in search(pipe.state.idioms.inventory, words) if each.kind in kinds]
    if not found:
        echo("No expression was found.", err=True)
        raise typer.Exit(1)
    for idiom in found:
        meaning = meaning_of(idiom)
        if jsonl:
            about = {"kind": idiom.kind, "meaning": meaning, "sentiment": valence_of(idiom)}
            line = json.dumps({"idiom": idiom.form, "id": idiom.id, **about})
        else:
            line = f"{idiom.form:<{_FORM_WIDTH}}  {kind_in_words(idiom.kind):<12}  {meaning or ''}"
        sys.stdout.write(escaped(line.rstrip()) + "\n")
