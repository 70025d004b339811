"""`adacomp mine`."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from typer import Argument, Option

from ..analysis.mining import KINDS, Mined, kind_of, mine_phrases
from ..display.wording import one_line
from ..io.pipelines import load_saved
from ..io.sources import InputFiles
from ..io.tokenising import make_doc
from .environment import import_code
from .options import Code, Delimiter, Encoding, Lines, Model, NoHeader, TextColumn
from .reading import CORPUS_HELP, AsJson, CorpusReader
from .tables import print_table

#: The words of an example that a table shows on each side of the phrase.
_CONTEXT = 5


def mine(
    corpus: Annotated[Path, Argument(metavar="FILE", help=CORPUS_HELP)],
    model: Model = None,
    tagger: Annotated[
        str | None,
        Option(
            metavar="PIPELINE",
            help="Group by kind with its tags, if the model has none. For example en_core_web_sm.",
        ),
    ] = None,
    threshold: Annotated[
        float, Option(metavar="ALPHA", help="The least idiomaticity at which a use counts.")
    ] = 0.9,
    min_count: Annotated[int, Option(metavar="N", min=1, help="The fewest uses to list.")] = 1,
    top: Annotated[int, Option(metavar="N", min=1, help="How many to list of each kind.")] = 20,
    as_json: AsJson = False,
    text_column: TextColumn = None,
    lines: Lines = False,
    no_header: NoHeader = False,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    code: Code = None,
) -> None:
    """List a corpus's least compositional phrases, with counts and an example.

    Where there are part-of-speech tags, the phrases are grouped by kind. For example:

    adacomp mine reviews.csv --tagger en_core_web_sm
    """
    if not 0 < threshold <= 1:
        raise ValueError(f"--threshold must be over 0 and at most 1, but got {threshold}.")
    source = InputFiles(corpus, text_column, lines, not no_header, delimiter, encoding)
    import_code(code)
    tag = None if tagger is None else _load_tagger(tagger)
    reader = CorpusReader(model)
    found = mine_phrases(reader.docs(source), threshold, reader.pipe.settings.prefix)
    found = [mined for mined in found if mined.count >= min_count]
    if tag is not None:
        examples = tag.pipe(make_doc(tag, mined.example) for mined in found)
        for mined, doc in zip(found, examples, strict=True):
            span = doc.char_span(*mined.extent, alignment_mode="expand")
            mined.kind = None if span is None else kind_of(span, listed=mined.listed)

    groups = {kind: [m for m in found if m.kind == kind][:top] for kind in (*KINDS, None)}
    if as_json:
        for mined in (mined for group in groups.values() for mined in group):
            typer.echo(json.dumps(_as_row(mined)))
    else:
        typer.echo(
            f"Texts: {reader.n_texts}. Phrases with an idiomaticity of {threshold} or more: "
            f"{len(found)}.\n"
        )
        for kind, group in groups.items():
            _print_group((kind or "phrase").capitalize(), group)
    reader.raise_for_bad_rows()


def _load_tagger(name: str) -> Language:
    try:
        nlp = load_saved(name)
    except ValueError as error:
        hint = "" if Path(name).exists() else " One is installed by: spacy download en_core_web_sm"
        raise ValueError(f"--tagger {error}{hint}") from None
    if not nlp("This has tags.").has_annotation("POS"):
        raise ValueError(f"--tagger {name} sets no part-of-speech tags (token.pos).")
    return nlp


def _as_row(mined: Mined) -> dict[str, object]:
    return {
        "phrase": mined.phrase,
        "kind": mined.kind,
        "count": mined.count,
        "idiomaticity": round(mined.idiomaticity, 4),
        "listed": mined.listed,
        "example": mined.example,
        "start": mined.extent[0],
        "end": mined.extent[1],
    }


def _print_group(title: str, group: list[Mined]) -> None:
    examples = [_excerpt(mined) for mined in group]
    rows = [
        [one_line(m.phrase), m.count, f"{m.idiomaticity:.2f}", "yes" if m.listed else "no", example]
        for m, example in zip(group, examples, strict=True)
    ]
    if rows:
        print_table([title, "Uses", "Idiomaticity", "Listed", "Example"], rows, text_last=True)


def _excerpt(mined: Mined) -> str:
    text, (start, end) = mined.example, mined.extent
    before, after = re.split(r"\s+", text[:start]), re.split(r"\s+", text[end:])
    before = before if len(before) <= _CONTEXT + 1 else ["...", *before[-_CONTEXT - 1 :]]
    after = after if len(after) <= _CONTEXT + 1 else [*after[: _CONTEXT + 1], "..."]
    return one_line(f"{' '.join(before)}[{text[start:end]}]{' '.join(after)}")
