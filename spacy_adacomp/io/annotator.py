"""Scoring batches of texts into rows."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from spacy.tokens import Doc

from ..nn.devices import find_device
from ..reasons.key_phrases import key_phrases
from ..results import scores
from ..results.phrases import phrase_nodes
from ..text.words import UNDECODED
from .annotations import kept_names, list_keys
from .export import describe_phrase, describe_target, to_dict
from .parquet import own_types
from .pipelines import load_pipeline
from .terms import TermFinder
from .tokenising import make_doc

T = TypeVar("T")

#: These are the machine's fault, not a text's.
_FATAL = MemoryError, OSError, ImportError, torch.cuda.OutOfMemoryError


class BatchError(RuntimeError):
    """A failure that no single text explains."""


class Annotator:
    """A batch callable for Ray Data, which loads its pipeline once.

        dataset.map_batches(Annotator, batch_size=512, batch_format="pyarrow", compute=actors)

    Args:
        model: An installed pipeline or a folder. By default the bundled model.
        idioms: Entries to add, as for `add_idioms`.
        terms: Words whose mentions go into the column `opinions`. A dict gives each its group.
        phrases: Add the column `phrases`, with every constituent.
        device: "cpu", "cuda", "cuda:N" or "mps". By default the pipeline's own.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        text_column: str = "text",
        idioms: Iterable[Mapping[str, Any]] = (),
        terms: Iterable[str] | None = None,
        phrases: bool = False,
        device: str | None = None,
    ) -> None:
        self._scorer = RowScorer(model, idioms, terms, phrases, device)
        self._text_column = text_column

    def __call__(self, batch: Any) -> Any:
        """The batch's columns and ours. A text that cannot be scored gets an `error`.

        Raises:
            RuntimeError: The pipeline fails on the batch, and on none of its texts alone.

        Returns:
            An Arrow table with a fixed schema for an Arrow table, a DataFrame for a DataFrame,
            and a dict of NumPy arrays for a dict of arrays or lists.
        """
        arrow = sys.modules.get("pyarrow")
        is_arrow = arrow is not None and isinstance(batch, arrow.Table)
        columns = batch.column_names if is_arrow else list(batch.keys())
        if self._text_column not in columns:
            raise ValueError(
                f"The batch has no column {self._text_column!r}, only {columns}. Set `text_column`."
            )
        texts = batch[self._text_column]
        rows = self._scorer.rows(texts.to_pylist() if is_arrow else list(texts))
        names = kept_names(columns, self._text_column)
        keys = ["sentiment", "label", *self._scorer.lists, "error"]
        ours = {key: [row.get(key) for row in rows] for key in keys}
        if arrow and is_arrow:
            table, types = batch.rename_columns(list(names.values())), own_types()
            for key, values in ours.items():
                table = table.append_column(key, arrow.array(values, types[key]))
            return table
        arrays = {key: np.fromiter(values, object, len(rows)) for key, values in ours.items()}
        arrays["sentiment"] = np.array(ours["sentiment"], dtype=float)
        if isinstance(batch, Mapping):
            return {names[name]: batch[name] for name in columns} | arrays
        return batch.rename(columns=names).assign(**arrays)


class RowScorer:
    """A pipeline with the options that decide what a row holds."""

    def __init__(
        self,
        model: str | Path | None,
        idioms: Iterable[Mapping[str, Any]],
        terms: Iterable[str] | None,
        phrases: bool,
        device: str | None,
    ) -> None:
        self.find_terms = None if terms is None else TermFinder(terms)
        self.lists = list_keys(phrases=phrases, opinions=terms is not None)
        self.nlp, self.pipe = load_pipeline(None if model is None else str(model))
        self.pipe.add_idioms(idioms)
        network = self.pipe.state.shim.network
        if device is not None:
            network.to(find_device(device))

    def rows(self, texts: Sequence[object]) -> list[dict[str, Any]]:
        with self.nlp.memory_zone():  # or the vocabulary would keep every new word
            results = self.map(self.to_row, texts)
        return [self.bad_row(r.args[0]) if isinstance(r, Exception) else r for r in results]

    def map(self, function: Callable[[Doc], T], texts: Sequence[object]) -> list[T | ValueError]:
        """For each text, the function of its Doc, or else what is wrong with the text."""
        problems = list(map(self._check, texts))
        good = [str(text) for text, problem in zip(texts, problems, strict=True) if not problem]
        results = iter(self._map(function, good))
        return [ValueError(problem) if problem else next(results) for problem in problems]

    def _map(self, function: Callable[[Doc], T], texts: list[str]) -> list[T | ValueError]:
        try:
            tokenised = (make_doc(self.nlp, text) for text in texts)
            docs = self.nlp.pipe(tokenised, batch_size=max(len(texts), 1))
            return [function(doc) for doc, _ in zip(docs, texts, strict=True)]
        except _FATAL:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            if len(texts) == 1:
                return [ValueError(f"the pipeline failed: {cause}")]
            results = [result for text in texts for result in self._map(function, [text])]
            if not any(isinstance(result, ValueError) for result in results):
                raise BatchError(
                    f"The pipeline failed on a batch of {len(texts)} texts, though on none of them "
                    f"alone, so the fault is its own or the machine's: {cause}"
                ) from error
            return results

    def _check(self, text: object) -> str | None:
        if text is None or (isinstance(text, float) and np.isnan(text)):
            return "it has no text"
        if not isinstance(text, str):
            return f"the text must be a string, but got {str(text)[:40]}"
        if len(text) > self.nlp.max_length:
            return f"the text has {len(text)} characters, and the limit is {self.nlp.max_length}"
        return "it holds a broken character" if UNDECODED.search(text) else None

    def to_row(self, doc: Doc) -> dict[str, Any]:
        prefix = self.pipe.settings.prefix
        row = to_dict(doc, prefix=prefix)
        found = key_phrases(doc, prefix) or ()
        row["key_phrases"] = [describe_phrase(span, prefix) for span in found]
        if "phrases" in self.lists:
            row["phrases"] = [
                describe_phrase(span, prefix)
                | {"compositionality": scores.compositionality(span, prefix)}
                for span in phrase_nodes(doc, prefix) or ()
            ]
        if self.find_terms:
            row["opinions"] = [
                {"term": span.label_} | describe_target(span, prefix)
                for span in self.find_terms(doc)
            ]
        return row

    def bad_row(self, error: str) -> dict[str, Any]:
        return {"sentiment": None, "label": None, **{key: [] for key in self.lists}, "error": error}
