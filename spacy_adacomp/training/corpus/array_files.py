"""Prepared texts in a safetensors file."""

import json
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ...heads.texts import TextArrays
from ...saving import replacing
from ...trees.span_table import SpanTable


def write_arrays(texts: TextArrays, path: Path) -> None:
    numbers: dict[str, int] = {}
    words = [numbers.setdefault(word, len(numbers)) for word in texts.words]
    arrays: dict[str, np.ndarray] = {
        "spellings": np.frombuffer(json.dumps(list(numbers)).encode(), np.uint8),
        "words": np.array(words, dtype=np.int32),
        "tokens": texts.tokens.astype(np.int32),
    }
    for name, table in texts.tables.items():
        arrays[f"bounds/{name}"] = table.bounds.astype(np.int32, order="C")
        arrays[f"values/{name}"] = np.ascontiguousarray(table.values)
    with replacing(path) as draft:
        safetensors.numpy.save_file(arrays, draft)


def read_arrays(path: Path) -> TextArrays:
    try:
        arrays = safetensors.numpy.load_file(path)
    except SafetensorError:
        raise ValueError(f"{path} is truncated or corrupt. Delete it, and train again.") from None
    spellings = np.array(json.loads(arrays["spellings"].tobytes()), dtype=object)
    names = [key.removeprefix("bounds/") for key in arrays if key.startswith("bounds/")]
    tables = {
        name: SpanTable(arrays[f"bounds/{name}"].astype(np.int64), arrays[f"values/{name}"])
        for name in names
    }
    return TextArrays(spellings[arrays["words"]], arrays["tokens"].astype(np.int64), tables)
