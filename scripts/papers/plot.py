"""Figure 3 of Dong et al.: root accuracy against beta."""

import io
from statistics import fmean, stdev

from spacy_adacomp.training.evaluate.trials import SCORES

from .published import DONG_BETAS, DONG_TABLE_1
from .results import scores
from .runner import Workspace
from .runs import BETAS, with_beta

_PANELS = {"root": "Five classes", "root_binary": "Positive or negative"}
_COLOURS = {"AdaMC-RNN": "#0072b2", "AdaMC-RNTN": "#d55e00"}


def plot_betas(workspace: Workspace) -> bytes:
    """As SVG, which is the same for the same results."""
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError:
        raise ValueError('The plot needs matplotlib: pip install "spacy_adacomp[papers]"') from None
    betas: list[int | str] = [*BETAS, "inf"]
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, 2), _PANELS.items(), strict=True):
        for model, colour in _COLOURS.items():
            found = [scores(workspace, with_beta(model.lower(), beta), key) for beta in betas]
            means = [fmean(values) if values else float("nan") for values in found]
            spreads = [stdev(values) if len(values) > 1 else 0 for values in found]
            axes.errorbar(range(len(betas)), means, spreads, fmt="o-", color=colour, label=model)
            axes.plot(
                [betas.index(beta) for beta in DONG_BETAS.values()],
                [DONG_TABLE_1[prefix + model][SCORES.index(key)] for prefix in DONG_BETAS],
                "x",
                color=colour,
                label=f"{model}, the paper's Table 1",
            )
        axes.set_xticks(range(len(betas)), [*map(str, BETAS), "\u221e"])
        axes.set(title=title, xlabel="\u03b2", ylabel="Root accuracy on SST test, %")
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    picture = io.BytesIO()
    with rc_context({"svg.hashsalt": "adacomp", "svg.fonttype": "none"}):
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return picture.getvalue()
