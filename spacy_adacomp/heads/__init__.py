"""The model's outputs. A head owns its layers, its gold, its loss, its scores and its columns."""

from ..results.scores import column_values
from ..trees.span_table import SpanTable
from .base import Head, Placement

__all__ = ["Head", "Placement", "SpanTable", "column_values"]
