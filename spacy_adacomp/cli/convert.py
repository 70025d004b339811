"""`adacomp convert`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import Doc
from typer import Argument, Option

from ..heads.gold import USES_KEY, gold_labels, gold_targets
from ..io.files import TextFile, open_text
from ..io.opening import check_sheet_option
from ..io.table import Table
from ..io.terminal import echo
from ..io.workbooks import is_workbook, open_sheet
from ..io.writing import refuse_to_overwrite
from ..saving import write_files
from ..training.corpus import semeval, user_corpus, user_samples
from ..training.corpus.label_sets import parse_labels
from ..training.corpus.user_corpus import UserCorpus
from ..training.corpus.user_samples import Columns, RowSample
from .options import Delimiter, Encoding, NoHeader, SheetName
from .tables import print_table


def _column(purpose: str) -> typer.models.OptionInfo:
    return Option(metavar="NAME", help=f"The column of {purpose}")


def convert(
    source: Annotated[
        Path,
        Argument(
            metavar="INPUT",
            help="CSV, TSV, JSONL, SST trees, MAGPIE or SemEval's XML, gzipped or not; a "
            "workbook; or - for standard input.",
        ),
    ],
    output_dir: Annotated[
        Path,
        Argument(
            metavar="OUTPUT_DIR", help="Gets train.spacy, dev.spacy, test.spacy and labels.json."
        ),
    ],
    text_column: Annotated[
        str | None, _column("texts. By default text, review, sentence or the like.")
    ] = None,
    label_column: Annotated[
        str | None, _column("labels. By default label, sentiment, rating, stars or the like.")
    ] = None,
    phrase_column: Annotated[
        str | None, _column("phrase labels, as in 'not bad=positive'. By default phrases.")
    ] = None,
    idiom_column: Annotated[
        str | None, _column("idioms, as in 'last straw; hot water=literal'. By default idioms.")
    ] = None,
    target_column: Annotated[
        str | None, _column("targets, as in 'screen=positive; price=negative'. By default targets.")
    ] = None,
    labels: Annotated[
        str | None,
        Option(
            metavar="LIST",
            help="Every label in order, with values from -1 to 1 (bad=-1,fair=0,good=1) or "
            "without (calm,angry). Ratings and negative, neutral, positive need none.",
        ),
    ] = None,
    dev: Annotated[float, Option(help="The share of the texts for dev.spacy.")] = 0.1,
    test: Annotated[float, Option(help="The share of the texts for test.spacy.")] = 0.1,
    seed: Annotated[int, Option(help="Decides the split.")] = 0,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="List bad rows and go on without them.")
    ] = False,
    no_header: NoHeader = False,
    delimiter: Delimiter = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
) -> None:
    """Turn a file of labelled texts into train, dev and test sets.

    One label for each sentence or whole review is enough. For example:

    adacomp convert reviews.csv corpus --text-column body --label-column stars
    """
    if not (dev >= 0 and test >= 0 and dev + test <= 1):
        raise ValueError(f"--dev and --test are shares of 1 in all, but got {dev} and {test}.")
    if output_dir.exists() and not output_dir.is_dir():
        raise ValueError(f"OUTPUT_DIR must be a folder, but {output_dir} is a file.")
    refuse_to_overwrite([source], [output_dir / name for name in user_corpus.FILES])
    given = None if labels is None else parse_labels(labels)
    names = text_column, label_column, phrase_column, idiom_column, target_column
    columns = Columns(*(column.named(name) for column, name in zip(Columns(), names, strict=True)))

    check_sheet_option(source, sheet)
    if is_workbook(source):
        with open_sheet(source, columns, sheet, header=not no_header) as table:
            file = table.file
            corpus = user_corpus.build(file, user_samples.from_rows(table, columns), given)
    else:
        with open_text(source, encoding) as file:
            rows = _read_samples(file, columns, delimiter, not no_header, rename=given is None)
            corpus = user_corpus.build(file, rows, given)

    if corpus.problems and not skip_bad_rows:
        raise ValueError(
            f"{corpus.problems[0].rstrip('.')} (bad rows: {len(corpus.problems)}; "
            "--skip-bad-rows lists them and converts the rest)"
        )
    for note in file.notes:
        echo(f"Note: {note}", err=True)
    for problem in corpus.problems:
        echo(f"Skipped: {problem}", err=True)
    if not corpus.docs:
        raise ValueError(f"{file.name} has no rows to convert.")
    if len(corpus.label_set.labels) == 1:
        (only,) = corpus.label_set.labels
        raise ValueError(
            f"{file.name}: every label is {only!r}. Check --label-column, or list the other "
            "labels too with --labels."
        )
    parts = user_corpus.split(corpus.docs, dev, test, seed)
    contents = user_corpus.serialise(parts, corpus.label_set)
    write_files({output_dir / name: data for name, data in contents.items()})
    _summarise(corpus, parts)
    skipped = f", and skipped {len(corpus.problems)}" if corpus.problems else ""
    echo(f"Wrote {len(corpus.docs)} texts to {output_dir}{skipped}.")


def _read_samples(
    file: TextFile, columns: Columns, delimiter: str | None, header: bool, *, rename: bool
) -> Iterator[RowSample]:
    """A file whose columns the user names is a table. Otherwise its content decides."""
    is_open = columns == Columns()
    if is_open and user_samples.looks_like_trees(file):
        return user_samples.from_trees(file, rename=rename)
    if is_open and semeval.looks_like_xml(file):
        return semeval.from_semeval(file)
    table = Table(file, columns, delimiter=delimiter, header=header)
    if is_open and user_samples.is_magpie(table):
        return user_samples.from_magpie_rows(table)
    return user_samples.from_rows(table, columns)


def _summarise(corpus: UserCorpus, parts: Mapping[str, list[Doc]]) -> None:
    values = corpus.label_set.label_values or {}
    counts = [Counter(name for doc in docs for name in _gold(doc)) for docs in parts.values()]
    found = sorted(set().union(*counts))
    rows: list[list[object]] = []
    for name in dict.fromkeys([*corpus.label_set.labels, *found]):
        value = f"{values[name]:g}" if name in values else ""
        rows.append([name, value, *(count[name] for count in counts)])
    rows.append(["Texts", "", *map(len, parts.values())])
    print_table(["Label", "Value", *parts], rows)
    if corpus.origin:
        echo(f"{corpus.origin} To set values, pass --labels LABEL=VALUE,LABEL=VALUE.")


def _gold(doc: Doc) -> list[str]:
    uses = [f"{use.label_} use" for use in doc.spans.get(USES_KEY, ())]
    targets = [f"{target.label_} target" for target in gold_targets(doc)]
    return [" or ".join(gold.labels) for gold in gold_labels(doc)] + uses + targets
