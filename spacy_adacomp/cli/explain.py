"""`adacomp explain`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from typer import Argument, Option

from ..display.nodes import read_passage
from ..display.rendering import to_html
from ..display.terminal import print_trees
from ..display.wording import one_line
from ..io.files import LONGEST_LINE, open_text
from ..io.pipelines import load_pipeline
from ..io.tokenising import make_doc
from ..io.writing import refuse_to_overwrite
from ..saving import write_files
from ..text.words import UNDECODED
from .environment import import_code
from .options import Code, Model


class Style(StrEnum):
    tree = "tree"
    text = "text"


def explain(
    text: Annotated[
        str,
        Argument(metavar="TEXT", help="A sentence or a few, in quotes; - for standard input."),
    ],
    model: Model = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a web page too; - prints only the page.")
    ] = None,
    style: Annotated[
        Style, Option(help="The page's picture: a tree for each sentence, or shaded text.")
    ] = Style.tree,
    code: Code = None,
) -> None:
    """Show a text's tree, with each phrase's sentiment, the expressions and the aspects.

    The column "literal" is the share of a phrase's words that are read literally. There
    is no colour in a pipe, or if NO_COLOR is set. For example:

    adacomp explain "The plot is not bad at all." --html tree.html
    """
    if html is None and style is Style.text:
        raise ValueError("--style text is a kind of web page, so add --html FILE.")
    if html is not None:
        refuse_to_overwrite(filter(None, [code]), [html])
    if text == "-":
        with open_text(text) as file:
            text = file.read(LONGEST_LINE)
    if UNDECODED.search(text):
        raise ValueError("The text holds a broken character. Pass it as UTF-8.")
    import_code(code)
    nlp, pipe = load_pipeline(model)
    if len(text) > nlp.max_length:
        raise ValueError(f"The text is over {nlp.max_length:,} characters. Explain a part of it.")
    doc, prefix = nlp(make_doc(nlp, text)), pipe.settings.prefix
    passage = read_passage(doc, prefix)
    if not passage.sentences:
        raise ValueError("The text has no words.")

    if str(html) != "-":
        console = Console(highlight=False)
        print_trees(passage, console)
        whole = passage.whole
        score = "" if whole.sentiment is None else f" ({whole.mark})"
        typer.echo(f"Overall: {one_line(whole.label)}{score}")
    if html is not None:
        page = to_html(doc, style, page=True, prefix=prefix).encode()
        if str(html) == "-":
            typer.echo(page)
        else:
            write_files({html: page})
