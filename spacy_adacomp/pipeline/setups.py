"""Naming what, beside its weights, decides a component's score for a span.

Stored Docs hold this name. If it changed for the same component, their spans off the tree could
no longer be scored, so it leaves out whatever is at its default.
"""

import hashlib
import inspect
import json
from collections.abc import Iterator

from torch import nn

from ..idioms.idiom_list import IdiomList
from ..nn.network import TreeNetwork


def name_setup(network: TreeNetwork, idioms: IdiomList, idiom_threshold: float) -> str:
    arguments = {argument for module in network.fresh_modules() for argument in _arguments(module)}
    described = json.dumps([sorted(arguments), idioms.digest, float(idiom_threshold)])
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def _arguments(module: nn.Module) -> Iterator[str]:
    """The config's values that a part has kept, such as a pool's `beta`. Weights tell widths."""
    if type(module).__module__.startswith("torch."):  # training sets their dropout
        return
    for name, parameter in inspect.signature(type(module)).parameters.items():
        value = vars(module).get(name)
        is_plain = isinstance(value, int | float | str)
        if is_plain and value != parameter.default and not name.endswith("width"):
            yield f"{name}={value}"
