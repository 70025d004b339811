"""Phrase sentiment, compositionality and idioms for spaCy. See `nlp.add_pipe("adacomp")`."""

import sys
from importlib.util import find_spec

__all__ = [
    "Annotator",
    "Parser",
    "doc_from_brackets",
    "render",
    "similar_compositions",
    "tidy_table",
    "to_brackets",
    "to_dict",
]

# For `python -m spacy_adacomp`, Python runs this file before `__main__.py`.
if sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] == __name__:
    from spacy_adacomp_command import exit_on_interrupt

    exit_on_interrupt()

# `trees` and `nn` also work on a machine that has PyTorch and no spaCy.
if find_spec("spacy") is not None:
    import spacy_adacomp_factory  # noqa: F401

    from .analysis.similarity import similar_compositions
    from .display.rendering import render
    from .io.annotator import Annotator
    from .io.export import to_brackets, to_dict
    from .io.tidy import tidy_table
    from .parsers.given import doc_from_brackets
    from .parsers.protocol import Parser
    from .pipeline.extensions import register_if_free

    register_if_free()
