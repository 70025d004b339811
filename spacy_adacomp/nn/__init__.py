"""The tree networks in plain PyTorch. This package imports without spaCy."""

from .cells import Cell
from .reference import check_cell

__all__ = ["Cell", "check_cell"]
