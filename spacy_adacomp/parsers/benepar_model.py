"""Loading and running a benepar 0.2 model beside today's spaCy, torch and transformers."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pickle import UnpicklingError
from typing import Any

import torch
from spacy.tokens import Token
from spacy.tokens.underscore import Underscore
from thinc.api import get_torch_default_device

from ..nn.devices import find_device
from ..trees.brackets import Bracket

#: How benepar turns down a sentence: too many word pieces, or a last word that has none.
REFUSALS = (ValueError, AssertionError, StopIteration)
#: Word pieces in one pass, as in benepar's own pipe. Memory is quadratic in a sentence's length.
_BATCH_PIECES = 500


def load(model: str, device: str | None) -> Any:
    """benepar's `ChartParser`, from a name or a folder."""
    target = get_torch_default_device() if device is None else find_device(device)
    import_benepar()
    from benepar.integrations.downloader import locate_model

    try:
        path = locate_model(model)
    except LookupError:
        raise ValueError(
            f"The benepar model {model!r} is neither a folder nor a downloaded model. To download "
            "one: python -c \"import benepar; benepar.download('benepar_en3')\""
        ) from None
    try:
        with torch.inference_mode(False), special_tokens_restored():
            return _parser_class().from_trained(path).to(target).eval()
    except (OSError, ValueError, AttributeError, RuntimeError, UnpicklingError) as error:
        raise ValueError(f"Cannot load a benepar model from {path}: {error}") from error


def _parser_class() -> Any:
    from benepar.parse_chart import ChartParser

    class CurrentChartParser(ChartParser):
        def load_state_dict(self, weights: dict[str, torch.Tensor]) -> Any:
            """BERT and XLM-R models hold a table of positions, which transformers 4.31 dropped."""
            weights.pop("pretrained_model.embeddings.position_ids", None)
            return super().load_state_dict(weights)

    return CurrentChartParser


def parse(parser: Any, sentences: Sequence[Any]) -> list[list[Bracket]]:
    """Each sentence's n-ary tree. A chain of unary nodes has the label of its top."""
    # Its decoder finds the best tree by taking a gradient, which inference mode forbids.
    with torch.inference_mode(False), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*TreeCRF.*arg_constraints")
        trees = parser.parse(sentences, return_compressed=True, subbatch_max_tokens=_BATCH_PIECES)
    chains = parser.decoder.label_from_index
    return [
        [
            Bracket(start, end, chains[label].partition("::")[0])
            for start, end, label in zip(tree.starts, tree.ends, tree.labels, strict=True)
        ]
        for tree in trees
    ]


def import_benepar() -> None:
    """The import raises if another plugin has a name such as `._.labels`, so set those aside."""
    if "benepar" not in sys.modules:
        ours = Underscore.get_state()
        Underscore.load_state(({}, {}, {}))
        try:
            import_module("benepar")
        finally:
            for extensions, added in zip(ours, Underscore.get_state(), strict=True):
                extensions.update(added | extensions)
            Underscore.load_state(ours)
    replace_lambdas()


def replace_lambdas() -> None:
    """benepar's Token getters cannot be pickled, which `n_process` needs under spawn."""
    for name in ("labels", "parse_string", "parent"):
        getter = (Token.get_extension(name) or (None,) * 4)[2]
        if getattr(getter, "__module__", "").startswith("benepar."):
            Token.set_extension(name, getter=partial(_of_span, name=name), force=True)


def _of_span(token: Token, *, name: str) -> Any:
    return token.doc[token.i : token.i + 1]._.get(name)


@contextmanager
def special_tokens_restored() -> Iterator[None]:
    """Lend tokenizers a method that benepar calls while loading, and transformers 5 removed."""
    from transformers import PreTrainedTokenizerFast

    name = "build_inputs_with_special_tokens"
    if hasattr(PreTrainedTokenizerFast, name):
        yield
        return
    setattr(PreTrainedTokenizerFast, name, _with_special_tokens)
    try:
        yield
    finally:
        delattr(PreTrainedTokenizerFast, name)


def _with_special_tokens(tokenizer: Any, ids: list[int]) -> list[int]:
    """`ids`, between whatever this tokenizer puts around a text."""
    sample = tokenizer("a", return_special_tokens_mask=True)
    words = [i for i, special in enumerate(sample["special_tokens_mask"]) if not special]
    return sample["input_ids"][: words[0]] + ids + sample["input_ids"][words[-1] + 1 :]
