"""Registering the `._.` attributes. Each is a getter over the stored records."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from spacy.tokens import Doc, Span, Token

from ..reasons import key_phrases, opinions, shifts
from ..results import aspects, expressions, phrases, scores

#: An extension has its getter's name.
EXTENSIONS: dict[Callable[..., Any], tuple[Any, ...]] = {
    scores.sentiment: (Doc, Span, Token),
    scores.sentiment_label: (Doc, Span, Token),
    scores.sentiment_probs: (Doc, Span, Token),
    scores.idiomaticity: (Span,),
    scores.compositionality: (Doc, Span),
    scores.composition_weights: (Span,),
    scores.phrase_vector: (Span,),
    phrases.sentences: (Doc,),
    phrases.phrase_nodes: (Doc, Span),
    phrases.is_phrase: (Span,),
    phrases.phrase_children: (Span,),
    phrases.phrase_parent: (Span,),
    phrases.phrase_label: (Span,),
    expressions.idioms: (Doc,),
    expressions.idiom_candidates: (Doc,),
    expressions.expressions: (Doc,),
    expressions.expression_words: (Span,),
    expressions.meaning: (Span,),
    aspects.target_sentiment: (Span, Token),
    aspects.target_label: (Span, Token),
    aspects.aspects: (Doc,),
    opinions.opinion: (Span,),
    key_phrases.key_phrases: (Doc,),
    shifts.sentiment_shifts: (Doc,),
}


def _refuse(item: Any, value: Any, *, name: str) -> NoReturn:
    raise AttributeError(f"._.{name} is computed by the adacomp component, and cannot be set.")


def register(prefix: str) -> None:
    """Register every extension, or none if another plugin owns one of the names."""
    wanted = [
        (owner, prefix + getter.__name__, getter)
        for getter, owners in EXTENSIONS.items()
        for owner in owners
    ]
    for owner, name, getter in wanted:
        if owner.has_extension(name):
            present = owner.get_extension(name)[2]
            if getattr(present, "func", None) is not getter:
                raise ValueError(
                    f"Another plugin owns the extension {owner.__name__}._.{name}. Set `prefix` "
                    'for adacomp, as in nlp.add_pipe("adacomp", config={"prefix": "ada_"}).'
                )
    # Partials of module-level functions can be pickled, which `n_process` needs under spawn.
    for owner, name, getter in wanted:
        read, write = partial(getter, prefix=prefix), partial(_refuse, name=name)
        owner.set_extension(name, getter=read, setter=write, force=True)


def register_if_free() -> None:
    """Make stored scores readable after a plain import. A clash is reported by `add_pipe`."""
    with suppress(ValueError):
        register("")
