"""Composition functions g(v_l, v_r) from Dong et al. (2014), before the non-linearity."""

import math
from typing import Literal

import torch
from torch import Tensor, nn

#: The parts of speech of Universal Dependencies.
TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)


class Composition(nn.Module):
    """Maps two children side by side, (nodes, 2 * width), to (nodes, width)."""

    #: Whether the children are followed by the tags of each one's first and last word.
    reads_tags = False

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.width = width

    def mixture(self, children: Tensor) -> Tensor | None:
        """(nodes, functions): the weight of each function in a pool. None for any other."""
        return None

    def lean_to_mean(self) -> None:
        """Add [I/2, I/2] to each W, so that g starts near the mean of the children."""


class Affine(Composition):
    """Equation 3: g = W [v_l; v_r] + b."""

    def __init__(self, *, width: int) -> None:
        super().__init__(width=width)
        self.linear = nn.Linear(2 * width, width)

    def lean_to_mean(self) -> None:
        add_mean(self.linear.weight)

    def forward(self, children: Tensor) -> Tensor:
        return self.linear(children)


class Bilinear(Affine):
    """Equations 4 and 5: g = x' T x + W x + b, with x = [v_l; v_r]."""

    def __init__(self, *, width: int) -> None:
        super().__init__(width=width)
        self.tensor = QuadraticForms(2 * width, width)

    def forward(self, children: Tensor) -> Tensor:
        return self.tensor(children) + self.linear(children)


class Pool(Composition):
    """AdaMC: a pool of `size` functions, mixed to suit the children.

    Equation 6:  g = sum_h P(g_h | v_l, v_r) g_h(v_l, v_r)
    Equation 8:  P = softmax(beta * S [v_l; v_r])

    Args:
        beta: "inf" picks the one likeliest function. That choice has no gradient, so the
            selector learns by that of beta = 1 (a straight-through estimate).
        tensors: How many of the functions are equation 4's. The others are equation 3's.
        tags: The selector also reads parts of speech.
    """

    def __init__(
        self,
        *,
        width: int,
        size: int,
        beta: float | Literal["inf"],
        tensors: int = 0,
        tags: bool = False,
    ) -> None:
        super().__init__(width=width)
        if size < 1 or not float(beta) >= 0:
            raise ValueError(
                f"A pool needs size >= 1 and beta >= 0, but got size={size}, beta={beta}."
            )
        if not 0 <= tensors <= size:
            raise ValueError(f"A pool of size={size} cannot have tensors={tensors}.")
        self.beta = float(beta)
        self.reads_tags = tags
        self.functions = nn.Linear(2 * width, size * width)
        self.selector = nn.Linear(2 * width + tags * 4 * len(TAGS), size, bias=False)
        self.tensor = QuadraticForms(2 * width, tensors * width) if tensors else None

    def lean_to_mean(self) -> None:
        add_mean(self.functions.weight)

    def mixture(self, children: Tensor) -> Tensor:
        scores = self.selector(children)
        if self.beta < math.inf:
            return (self.beta * scores).softmax(dim=1)
        soft = scores.softmax(dim=1)
        hard = torch.zeros_like(soft).scatter(1, scores.argmax(dim=1, keepdim=True), 1)
        return hard + (soft - soft.detach()) if self.training else hard

    def forward(self, children: Tensor) -> Tensor:
        vectors = children[:, : 2 * self.width] if self.reads_tags else children
        results = self.functions(vectors)
        if self.tensor is not None:
            forms = self.tensor(vectors)
            results = results + nn.functional.pad(forms, (0, results.shape[1] - forms.shape[1]))
        results = results.unflatten(1, (-1, self.width))  # (nodes, size, width)
        return (self.mixture(children).unsqueeze(2) * results).sum(dim=1)


class QuadraticForms(nn.Linear):
    """Equation 5: x' T[k] x for each slice k. Row k of `weight` is T[k], flattened."""

    def __init__(self, input_width: int, slices: int) -> None:
        super().__init__(input_width**2, slices, bias=False)

    def forward(self, inputs: Tensor) -> Tensor:
        return super().forward((inputs.unsqueeze(2) * inputs.unsqueeze(1)).flatten(1))


@torch.no_grad()
def add_mean(weight: Tensor) -> None:
    """Add [I/2, I/2] to each (width, 2 * width) matrix of a stack."""
    width = weight.shape[1] // 2
    weight += torch.eye(width, device=weight.device).repeat(len(weight) // width, 2) / 2
