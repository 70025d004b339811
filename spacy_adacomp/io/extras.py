"""Importing what an extra installs."""

from importlib import import_module
from typing import Any


def require(module: str, purpose: str, extra: str = "ray") -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ValueError(
            f'{purpose} needs an extra: pip install "spacy_adacomp[{extra}]"'
        ) from None
