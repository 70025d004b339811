"""Tables with a row for each aspect or each expression, from those with a row for each text."""

from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import Any

from ..analysis.mentions import named_mentions
from ..analysis.topics import topic_name
from .annotations import MORE, OWN_KEYS
from .rows import column_key

#: In characters: the most of its sentence that is shown on each side.
_CONTEXT = 200
_PLACE = {"context": str, "start": int, "end": int}


class TidyTable(StrEnum):
    ASPECTS = "aspects"
    EXPRESSIONS = "expressions"

    @property
    def types(self) -> dict[str, type]:
        """Of its own columns, which the input's follow."""
        if self is TidyTable.ASPECTS:
            about = {"topic": str, "aspect": str, "label": str, "sentiment": float, "opinion": str}
        else:
            about = {"id": str, "expression": str, "kind": str, "meaning": str}
            about |= {"idiomaticity": float, "sentiment": float}
        return {"row": int, **about, **_PLACE}

    def input_names(self, columns: Iterable[str]) -> dict[str, str]:
        """Each input column's name here. One that has a name of this table's gets `input_`."""
        inputs = [column for column in columns if column not in OWN_KEYS or column == MORE]
        names, used = {}, set(inputs)
        for column in inputs:
            name = column
            while column_key(column) in self.types and name in used:
                name = f"input_{name}"
            used.add(name)
            names[column] = name
        return names

    def rows(self, number: Any, scored: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        """For one row of `adacomp annotate`, which `number` names."""
        inputs = {name: scored[key] for key, name in self.input_names(scored).items()}
        found = _aspects(scored) if self is TidyTable.ASPECTS else _expressions(scored)
        for each in found:
            cells = each | {"row": number, "context": _context(each, scored)}
            yield {key: cells[key] for key in self.types} | inputs


def _listed(scored: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    """pandas reads a list from Parquet as an array."""
    return [] if scored.get(key) is None else list(scored[key])


def _aspects(scored: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    aspects, terms = _listed(scored, "aspects"), _listed(scored, "opinions")
    for name, each in named_mentions(scored["text"], aspects, terms):
        yield dict(each) | {
            "topic": each.get("term") or topic_name(name) or None,
            "aspect": each["text"],
            "opinion": each["opinion"] and each["opinion"]["text"],
        }


def _expressions(scored: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    return (each | {"expression": each["text"]} for each in _listed(scored, "expressions"))


def _context(span: Mapping[str, Any], scored: Mapping[str, Any]) -> str:
    start, end = max(span["start"] - _CONTEXT, 0), span["end"] + _CONTEXT
    for sentence in _listed(scored, "sentences"):
        if sentence["start"] <= span["start"] and span["end"] <= sentence["end"]:
            start, end = max(start, sentence["start"]), min(end, sentence["end"])
    return scored["text"][start:end]


def tidy_table(scored: Any, table: str = "aspects") -> Any:
    """A DataFrame with a row for each of the "aspects" or "expressions" in `Annotator`'s.

    Its column `row` holds the index of `scored`.
    """
    if table not in list(TidyTable):
        raise ValueError(f"`table` is 'aspects' or 'expressions', but got {table!r}.")
    if not hasattr(scored, "iloc") or table not in scored.columns:
        raise ValueError(f"Expected a DataFrame from `Annotator`, with the column {table!r}.")
    tidy, own = TidyTable(table), [key for key in OWN_KEYS if key in scored.columns]
    records = scored[own].to_dict("records")
    rows = [row for number, each in enumerate(records) for row in tidy.rows(number, each)]
    frame = type(scored)(rows, columns=list(tidy.types))
    names = tidy.input_names(scored.columns)
    inputs = scored.iloc[frame["row"].tolist()][list(names)].rename(columns=names)
    return frame.assign(row=inputs.index.to_flat_index()).join(inputs.reset_index(drop=True))
