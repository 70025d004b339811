"""Samples from a user's table, SST-style trees or MAGPIE file. Labels are still `label_key`s."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ...heads.gold import EITHER, FIGURATIVE, LITERAL
from ...io.columns import TEXT, Column
from ...io.files import TextFile
from ...io.rows import Row, column_key
from ...io.table import Table
from ...text.closed_classes import ARTICLES
from ...trees.brackets import Tree, read_trees
from .label_sets import label_key
from .marked_spans import read_marks
from .samples import SST_LABELS, Labelled, Sample, Target, Use, detokenize

MAGPIE_READINGS = {"i": FIGURATIVE, "l": LITERAL}

_LABEL_NAMES = "label", "sentiment", "rating", "stars", "star rating", "score", "class", "polarity"
_READINGS = {FIGURATIVE: FIGURATIVE, "idiomatic": FIGURATIVE, "idiom": FIGURATIVE, LITERAL: LITERAL}
#: "" is for an aspect that has no one class.
_TARGET_LABELS = {
    **dict.fromkeys(["negative", "very negative", "neg"], "negative"),
    **dict.fromkeys(["neutral", "neu"], "neutral"),
    **dict.fromkeys(["positive", "very positive", "pos"], "positive"),
    **dict.fromkeys(["conflict", "mixed"], ""),
}
_MAGPIE_KEYS = "context", "offsets", "idiom", "label"
_SUMMARIES = re.compile(r"(grand |sub)?totals?:?|(sum|average|mean):", re.IGNORECASE)


class Columns(NamedTuple):
    text: Column = TEXT
    label: Column = Column("--label-column", (*_LABEL_NAMES, "gold label"))
    phrases: Column = Column("--phrase-column", ("phrases",), required=False)
    idioms: Column = Column("--idiom-column", ("idioms",), required=False)
    targets: Column = Column("--target-column", ("targets",), required=False)


class RowSample(NamedTuple):
    """What a row or a tree gave: a sample, or the reason why it gave none."""

    line: int
    sample: Sample | str


def looks_like_trees(file: TextFile) -> bool:
    opening = file.opening.lstrip()
    return re.match(r"\([^()\s]*\s*\(|\([^()\s]+ [^()\s]+\) *(\n\s*\(|\s*$)", opening) is not None


def is_magpie(table: Table) -> bool:
    return set(_MAGPIE_KEYS) <= set(map(column_key, table.columns))


def from_trees(file: TextFile, *, rename: bool) -> Iterator[RowSample]:
    """With `rename`, labels from 0 to 4 get the bundled model's names."""
    text = file.read()
    try:
        trees = list(read_trees(text))
    except ValueError as error:
        raise ValueError(f"{file.name}, {error}") from None
    names = {b.label or "": label_key(b.label or "") for tree in trees for b in tree.brackets}
    found = set(names.values()) - {""}
    if rename and {"np", "vp"} <= found:
        raise ValueError(f"{file.name}: its nodes have categories, and not sentiment labels.")
    if rename and found <= set("01234") and found & set("34"):
        names = {label: SST_LABELS.get(key, key) for label, key in names.items()}
    for tree in trees:
        sample = from_tree(tree, names)
        sample.labels = [gold for gold in sample.labels if gold.label]
        yield RowSample(tree.line, sample)


def from_magpie_rows(table: Table) -> Iterator[RowSample]:
    unclear = []

    def clear_rows() -> Iterator[Row]:
        for row in table:
            if label_key(row.get("label")) in ("f", "o", "?"):
                unclear.append(row.line)
            else:
                yield row

    yield from _row_samples(clear_rows(), _magpie_sample)
    if unclear:
        note = f"left out {len(unclear)} rows, this one first, that MAGPIE labels f, o or ?"
        table.file.notes.append(table.file.at(unclear[0], note))


def _magpie_sample(row: Row) -> Sample:
    context, offsets, idiom, label = map(row.get, _MAGPIE_KEYS)
    if (reading := label_key(label)) not in ("i", "l"):
        raise ValueError(f"a MAGPIE label is 'i' or 'l', but got {label!r}")
    if not (isinstance(context, list) and len(context) == 5 and isinstance(context[2], str)):
        raise ValueError('"context" must be a list of five sentences')
    if not (isinstance(idiom, str) and idiom.strip()):
        raise ValueError('"idiom" is empty')
    try:
        pairs = [(int(start), int(end)) for start, end in offsets]
    except (TypeError, ValueError, OverflowError):
        pairs = []
    if not pairs:
        raise ValueError(f'"offsets" must be a list of pairs of numbers, but got {offsets!r}')
    if not all(0 <= start < end <= len(context[2]) for start, end in pairs):
        raise ValueError(f"the offsets {offsets} are outside the sentence")
    fields = context, pairs, " ".join(idiom.split()), reading
    return from_magpie(dict(zip(_MAGPIE_KEYS, fields, strict=True)))


def from_rows(table: Table, columns: Columns) -> Iterator[RowSample]:
    text_column = table.find(columns.text)
    phrases, idioms = table.find(columns.phrases), table.find(columns.idioms)
    targets = table.find(columns.targets)
    only_spans = bool(phrases or idioms or targets) and columns.label == Columns().label
    label_column = table.find(columns.label._replace(required=not only_spans))
    if text_column == label_column:
        raise ValueError(f"The text and the label cannot both be the column {text_column!r}.")
    targets = targets or "targets"
    has_targets = targets not in (text_column, label_column, phrases, idioms)

    def to_sample(row: Row) -> Sample:
        raw = _text(row.get(text_column or ""))
        sample, shift = Sample(raw.strip()), len(raw) - len(raw.lstrip())
        if label := _label(row.get(label_column) if label_column else None):
            sample.label(label)
        # In JSONL, the first row with spans may come late.
        for start, end, name, _ in read_marks(row.get(phrases or "phrases"), raw):
            if not (label := _label(name)):
                raise ValueError(f"the phrase {raw[start:end]!r} has no label")
            sample.labels.append(Labelled(start - shift, end - shift, label))
        for start, end, name, form in read_marks(row.get(idioms or "idioms"), raw):
            if (reading := _READINGS.get(_label(name) or FIGURATIVE)) is None:
                raise ValueError(f"an idiom is {FIGURATIVE!r} or {LITERAL!r}, but got {name!r}")
            sample.uses.append(
                Use(start - shift, end - shift, reading, form or raw[start:end].lower())
            )
        cell = row.get(targets) if has_targets else None
        for start, end, name, _ in read_marks(cell, raw):
            if not _label(name):
                raise ValueError(f"the target {raw[start:end]!r} has no label")
            sample.targets.append(Target(start - shift, end - shift, read_target_label(name)))
        is_only_gold = not (label_column or phrases or idioms)
        sample.coverage = float(bool(sample.targets) or cell in ([], "[]") or is_only_gold)
        if not (sample.labels or sample.uses or sample.coverage):
            raise ValueError("the label is empty")
        return sample

    return _row_samples(table.with_texts(text_column), to_sample)


def read_target_label(cell: Any) -> str:
    if (label := _TARGET_LABELS.get(_label(cell))) is None:
        raise ValueError(
            f"a target is negative, neutral, positive or conflict, but got {str(cell)[:40]!r}"
        )
    return label


def _text(cell: Any) -> str:
    if cell is not None and not isinstance(cell, str):
        raise ValueError(f"the text must be a string, but got {str(cell)[:40]}")
    if not cell or cell.isspace():
        raise ValueError("the text is empty")
    if _SUMMARIES.fullmatch(cell.strip()):
        raise ValueError(f"{cell.strip()!r} looks like a spreadsheet's summary row")
    if re.fullmatch(r"#(N/A|NAME\?|REF!|VALUE!|DIV/0!|ERROR!)", cell.strip()):
        raise ValueError(f"the text is the spreadsheet error {cell.strip()}")
    return cell


def _label(cell: Any) -> str:
    if isinstance(cell, list | dict):
        raise ValueError(f"a label must be a string or a number, but got {str(cell)[:40]}")
    keys = map(label_key, str("" if cell is None else cell).split(EITHER))
    return EITHER.join(dict.fromkeys(filter(None, keys)))


def _row_samples(rows: Iterable[Row], to_sample: Callable[[Row], Sample]) -> Iterator[RowSample]:
    for row in rows:
        try:
            if row.problem:
                raise ValueError(row.problem)
            yield RowSample(row.line, to_sample(row))
        except ValueError as error:
            yield RowSample(row.line, str(error))


def from_tree(tree: Tree, labels: dict[str, str] | None = None) -> Sample:
    """A tree's text and brackets. `labels` maps its node labels to sentiment labels."""
    text, bounds = detokenize(tree.words)
    nodes = {(bounds[b.start][0], bounds[b.end - 1][1]): b.label for b in reversed(tree.brackets)}
    sample = Sample(text, brackets=[(*extent, "") for extent in reversed(nodes)])
    if labels is not None:
        sample.labels = [Labelled(*extent, labels[label or ""]) for extent, label in nodes.items()]
    return sample


def from_magpie(row: dict[str, Any], context: int | None = None) -> Sample:
    """A row's sentence as ordinary text, with up to `context` tokens around the idiom."""
    tokens = list(re.finditer(r"\S+", row["context"][2]))
    start_char, end_char = min(a for a, _ in row["offsets"]), max(b for _, b in row["offsets"])
    inside = [
        i for i, token in enumerate(tokens) if token.end() > start_char and token.start() < end_char
    ]
    if not inside:
        raise ValueError(f"the offsets {row['offsets']} are outside the sentence")
    first, last = inside[0], inside[-1]
    words = [token[0] for token in tokens]
    # The offsets mostly skip articles.
    if first and row["idiom"].split()[0] in ARTICLES and words[first - 1].lower() in ARTICLES:
        first -= 1
    skipped = 0 if context is None else max(0, first - context)
    text, bounds = detokenize(words[skipped : None if context is None else last + 1 + context])
    extent = bounds[first - skipped][0], bounds[last - skipped][1]
    return Sample(text, uses=[Use(*extent, MAGPIE_READINGS[row["label"]], row["idiom"])])
