"""`spacy_adacomp.render`."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span
from spacy.util import is_in_jupyter

from .drawing import Drawing
from .nodes import read_passage
from .shading import cut_runs
from .templating import fill

STYLES = "tree", "text"


def render(
    docs: Doc | Span | Iterable[Doc | Span],
    style: str = "tree",
    *,
    page: bool = False,
    jupyter: bool | None = None,
    prefix: str = "",
) -> str | None:
    """Draw the sentiment, expressions and aspects of annotated text as HTML, as displaCy would.

    Args:
        style: "tree" for each sentence's tree as SVG, or "text" for shaded running text.
        page: Make a whole page, which needs no outside resources.
        jupyter: Display the picture and return None. By default, only in a notebook.
        prefix: The component's `prefix` setting.
    """
    markup = to_html(docs, style, page=page, prefix=prefix)
    if not (is_in_jupyter() if jupyter is None else jupyter):
        return markup
    try:
        from IPython.display import HTML, display
    except ImportError:
        raise ImportError("jupyter=True needs IPython: pip install ipython") from None
    display(HTML(markup))
    return None


def to_html(docs: Doc | Span | Iterable[Doc | Span], style: str, *, page: bool, prefix: str) -> str:
    if style not in STYLES:
        raise ValueError(f"`style` must be 'tree' or 'text', but got {style!r}.")
    passages = []
    several = isinstance(docs, Iterable) and not isinstance(docs, Doc | Span | str)
    items: Iterable[object] = docs if several else [docs]
    for item in items:
        if not isinstance(item, Doc | Span):
            raise TypeError(
                f"Expected a Doc, a Span or several of them, but got {type(item).__name__}. "
                "For a text, pass nlp(text)."
            )
        passages.append(read_passage(item, prefix))
    template = "page.html" if page else "fragment.html"
    return fill(template, passages=passages, style=style, draw=Drawing, cut_runs=cut_runs)
