"""The Arrow types of our columns."""

from typing import Any

from .extras import require


def own_types() -> dict[str, Any]:
    """Inferred types would differ between batches, since many lists are empty."""
    pa = require("pyarrow", "Parquet")
    string, number = pa.string(), pa.float64()
    span = {"text": string, "start": pa.int64(), "end": pa.int64()}
    score = {"sentiment": number, "label": string}
    phrase = span | score
    lists = {
        "sentences": phrase,
        "idioms": phrase | {"id": string, "idiomaticity": number},
        "key_phrases": phrase,
        "phrases": phrase | {"compositionality": number},
        "opinions": {"term": string} | span | {"opinion": pa.struct(phrase)},
    }
    return score | {key: pa.list_(pa.struct(lists[key])) for key in lists} | {"error": string}
