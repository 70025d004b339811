"""Composition functions g(v_l, v_r) from Dong et al. (2014), before the non-linearity."""

from torch import Tensor, nn


class Composition(nn.Module):
    """Maps two children side by side, (nodes, 2 * width), to (nodes, width)."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.width = width

    def mixture(self, children: Tensor) -> Tensor | None:
        """(nodes, functions): the weight of each function in a pool. None for any other."""
        return None


class Affine(Composition):
    """Equation 3: g = W [v_l; v_r] + b."""

    def __init__(self, *, width: int) -> None:
        super().__init__(width=width)
        self.linear = nn.Linear(2 * width, width)

    def forward(self, children: Tensor) -> Tensor:
        return self.linear(children)


class Pool(Composition):
    """AdaMC: a pool of `size` affine functions, mixed to suit the children.

    Equation 6:  g = sum_h P(g_h | v_l, v_r) g_h(v_l, v_r)
    Equation 8:  P = softmax(beta * S [v_l; v_r])
    """

    def __init__(self, *, width: int, size: int, beta: float) -> None:
        super().__init__(width=width)
        if size < 1 or not 0 <= beta < float("inf"):
            raise ValueError(
                f"A pool needs size >= 1 and a finite beta >= 0, but got size={size}, beta={beta}."
            )
        self.beta = beta
        self.functions = nn.Linear(2 * width, size * width)
        self.selector = nn.Linear(2 * width, size, bias=False)

    def mixture(self, children: Tensor) -> Tensor:
        return (self.beta * self.selector(children)).softmax(dim=1)

    def forward(self, children: Tensor) -> Tensor:
        results = self.functions(children).unflatten(1, (-1, self.width))  # (nodes, size, width)
        return (self.mixture(children).unsqueeze(2) * results).sum(dim=1)
