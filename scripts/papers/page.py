"""The text of docs/paper-results.md, from the stored results."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from spacy_adacomp.training.evaluate.metrics import Figures, mean_and_spread
from spacy_adacomp.training.evaluate.trials import SCORES

from . import published
from .results import best_beta, binary_if_decided, cross_validated, finished, scores
from .runner import Workspace
from .runs import (
    ADAMC,
    BETAS,
    CM,
    DONG_CHANGES,
    LIU_CHANGES,
    ROOTS_ONLY,
    SUPERVISED_SWITCH,
    WITH_TAGS,
    PaperRun,
    runs_of,
    select,
    with_beta,
)
from .switch_auc import SHORT

PLOT_FILE = "images/beta.svg"
NOT_RUN = "not run"
_SCORE_NAMES = (
    "Five classes, all nodes",
    "Five classes, root",
    "Binary, all nodes",
    "Binary, root",
)

_PAGE = """\
# The papers' results, and ours

<!-- Generated from results/*.json by `spacy project run papers-report`. Do not edit. -->

[Papers](papers.md) has the models, the commands and the protocol.
{status}

Figures are in percent, on test, for the checkpoint that was best on dev. **The paper's figure is
in parentheses.** `±` is the standard deviation over seeds, and a figure without it has one seed.

## Targets

A target is met if our mean is at most the margin below the paper's figure.

{targets}

## Dong et al. 2014

### Table 1: SST with gold trees

Binary accuracy leaves out the nodes that are neutral in the gold, and compares the probability
of the two positive classes with that of the two negative ones. SVM, MNB and bi-MNB have a
separate binary classifier.

{dong_table_1}

### Figure 3: beta

{plot}{betas}

{best_betas}

### The paper's future work

{future_work}

## Liu et al. 2017

### Table 3: Idioment

Five-fold cross-validation with one seed, scored over the five test folds together. Each class is
weighted by its share of the gold. A row is "not run" until all its folds are.

{liu_table_3}

### Table 6: sentence accuracy

{liu_table_6}

### Phrase labels

{root_labels}

## Changes that might explain a gap

Each row differs from its model's first in that change alone. For Dong's models, the figure is
binary accuracy on roots, and two classes are those of SST-2.

{dong_changes}

The paper does not say how it gets two classes from five. These are the same predictions under two
definitions: ours, and one that also leaves out the sentences whose likeliest label is neutral.

{definitions}

For Liu's it is accuracy. On Idioment, `±` is over the five folds.

{liu_changes}

## The pool and the switch

HT-LSTM on SST-1, with both and with each taken out.

{ablations}

## The switch on MAGPIE

The area under the ROC curve of alpha, for figurative against literal uses, with the span given:
0.5 is chance. The paper's switch is trained on phrases of up to {short} words. {magpie_uses}

{magpie}
"""


def render(workspace: Workspace) -> str:
    both, cm = runs_of("adamc-adaht-lstm"), runs_of(CM)
    return _PAGE.format(
        status=_status(workspace),
        targets=_targets(workspace),
        dong_table_1=_dong_table_1(workspace),
        plot=f"![Root accuracy against beta]({PLOT_FILE})\n\n" if has_plot(workspace) else "",
        betas=_betas(workspace),
        best_betas=_best_betas(workspace),
        future_work=_on_sst(
            workspace,
            {
                "AdaMC-RNN": runs_of("adamc-rnn"),
                "AdaMC-RNN, with tags for the selector": [WITH_TAGS],
                "AdaMC-RNTN": runs_of("adamc-rntn"),
                "A pool of linear and tensor functions": runs_of("adamc-mixed"),
            },
        ),
        dong_changes=_changes(workspace, DONG_CHANGES, "root_binary"),
        definitions=_definitions(workspace),
        liu_changes=_changes(workspace, LIU_CHANGES, "root"),
        liu_table_3=_liu_table_3(workspace),
        liu_table_6=_liu_table_6(workspace),
        root_labels=_on_sst(
            workspace,
            {"AdaHT-LSTM-CM, every node": cm, "AdaHT-LSTM-CM, root labels only": [ROOTS_ONLY]},
        ),
        ablations=_on_sst(
            workspace,
            {
                "Pool and switch": both,
                "Pool only": runs_of("adamc-ht-lstm"),
                "Switch only (AdaHT-LSTM-CM)": cm,
                "Neither (HT-LSTM)": runs_of("ht-lstm"),
            },
        ),
        short=SHORT,
        **_magpie(workspace),
    ).replace(" \n", "\n")


def has_plot(workspace: Workspace) -> bool:
    return any(finished(workspace, with_beta(c, beta)) for c in ADAMC for beta in BETAS)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _cell(ours: Sequence[float], paper: float | None = None) -> str:
    text = mean_and_spread(ours) if ours else NOT_RUN
    return text if paper is None else f"{text} ({paper})"


def _status(workspace: Workspace) -> str:
    runs = select("all")
    results = finished(workspace, runs)
    text = f"{len(results)} of the {len(runs)} runs have a result, besides the baselines."
    if parsers := sorted({result.get("trees", "gold") for result in results} - {"gold"}):
        names = " and ".join(f"`{name}`" for name in parsers)
        text += f"\nThe trees of MR, SUBJ and Idioment are from the bundled weights {names}."
    return text


def _targets(workspace: Workspace) -> str:
    targets: list[tuple[str, str, list[float], float | None, float]] = []
    for model, margin in ("AdaMC-RNN", 1.0), ("AdaMC-RNTN", 1.5):
        for key, name, paper in zip(
            SCORES, _SCORE_NAMES, published.DONG_TABLE_1[model], strict=True
        ):
            if key != "all_nodes_binary":  # the paper does not define it
                ours = scores(workspace, runs_of(model.lower()), key)
                targets.append((model, name, ours, paper, margin))
    model = "AdaHT-LSTM-CM"
    for name, figure in zip(published.LIU_CORPORA, published.LIU_TABLE_6[model], strict=True):
        ours = scores(workspace, runs_of(CM, published.LIU_CORPORA[name]), "root")
        targets.append((model, name, ours, figure, 1.0))
    f_score = list(cross_validated(workspace, CM) or ())[2:]
    targets.append((model, "Idioment, weighted F", f_score, published.LIU_TABLE_3[model][2], 2.0))

    rows = []
    for model, name, ours, figure, margin in targets:
        assert figure is not None
        verdict = ["-", "-"]
        if ours:
            gap = round(round(fmean(ours), 1) - figure, 1)
            verdict = [f"{gap:+.1f}", "yes" if gap >= -margin else "**no**"]
        rows.append([model, name, _cell(ours, figure), f"{margin:g}", *verdict])
    return _table(["Model", "Measure", "Ours (paper)", "Margin", "Gap", "Met"], rows)


def _sst_row(name: str, results: list[Figures], paper: Sequence[float | None]) -> list[str]:
    cells = [
        _cell([result["test"][key] for result in results], figure)
        for key, figure in zip(SCORES, paper, strict=True)
    ]
    sizes = [result.get("parameters_outside_tables") for result in results]
    return [name, *cells, str(len(results) or "-"), f"{sizes[0]:,}" if any(sizes) else "-"]


def _sst_table(rows: Iterable[Sequence[str]]) -> str:
    return _table(["Model", *_SCORE_NAMES, "Seeds", "Parameters, less word tables"], rows)


def _on_sst(workspace: Workspace, models: dict[str, list[PaperRun]]) -> str:
    unpublished = [None] * len(SCORES)
    return _sst_table(
        _sst_row(name, finished(workspace, runs), unpublished) for name, runs in models.items()
    )


def _dong_table_1(workspace: Workspace) -> str:
    rows = []
    for model, paper in published.DONG_TABLE_1.items():
        prefix, adamc, base = model.partition("AdaMC-")
        if adamc:
            runs = with_beta((adamc + base).lower(), published.DONG_BETAS[prefix])
        else:  # the baselines' results are named like those of runs
            runs = runs_of(model.lower())
        rows.append(_sst_row(model, finished(workspace, runs), paper))
    return _sst_table(rows)


def _betas(workspace: Workspace) -> str:
    columns = [(config, key) for config in ADAMC for key in ("root", "root_binary")]
    rows = [
        [str(beta), *(_cell(scores(workspace, with_beta(c, beta), key)) for c, key in columns)]
        for beta in (*BETAS, "inf")
    ]
    names = [
        f"AdaMC-{base}, {kind} root"
        for base in ("RNN", "RNTN")
        for kind in ("five-class", "binary")
    ]
    return _table(["Beta", *names], rows)


def _best_betas(workspace: Workspace) -> str:
    rnn, rntn = (NOT_RUN if (beta := best_beta(workspace, c)) is None else beta for c in ADAMC)
    return (
        "The best beta on dev, by the mean of the two root accuracies, where the paper has 2: "
        f"AdaMC-RNN, {rnn};\nAdaMC-RNTN, {rntn}."
    )


def _changes(workspace: Workspace, models: dict[str, dict[str, list[PaperRun]]], key: str) -> str:
    rows = [
        [model, change, *(_cell(scores(workspace, runs, key, part)) for part in ("dev", "test"))]
        for model, changes in models.items()
        for change, runs in changes.items()
    ]
    return _table(["Model", "Change", "Dev", "Test"], rows)


def _definitions(workspace: Workspace) -> str:
    rows = []
    for model in "RNN", "RNTN", "AdaMC-RNN", "AdaMC-RNTN":
        tests = [result["test"] for result in finished(workspace, runs_of(model.lower()))]
        ours = _cell([test["root_binary"] for test in tests])
        decided = _cell([binary_if_decided(test["confusion"]) for test in tests])
        rows.append([model, str(published.DONG_TABLE_1[model][3]), ours, decided])
    return _table(["Binary, root", "Paper", "Ours", "Without neutral predictions"], rows)


def _liu_table_3(workspace: Workspace) -> str:
    rows = []
    for model, paper in published.LIU_TABLE_3.items():
        ours = cross_validated(workspace, model.lower()) or ()
        rows.append([model, *(_cell(ours[i : i + 1], figure) for i, figure in enumerate(paper))])
    return _table(["Model", "Precision", "Recall", "F"], rows)


def _liu_table_6(workspace: Workspace) -> str:
    def cell(model: str, corpus: str, paper: float | None) -> str:
        if paper is None:
            return "-"
        if model in published.QUOTED_ONLY:
            return f"({paper})"
        return _cell(scores(workspace, runs_of(model.lower(), corpus), "root"), paper)

    corpora = published.LIU_CORPORA
    rows = [
        [model, *(cell(model, *pair) for pair in zip(corpora.values(), paper, strict=True))]
        for model, paper in published.LIU_TABLE_6.items()
    ]
    return _table(["Model", *corpora], rows)


def _magpie(workspace: Workspace) -> dict[str, str]:
    def measured(runs: list[PaperRun]) -> list[Figures]:
        return [result["magpie"] for result in finished(workspace, runs)]

    def row(name: str, found: list[Figures], key: str = "switch") -> list[str]:
        cells = [[f[group][key] for f in found if f[group][key] is not None] for group in groups]
        return [name, *(mean_and_spread(cell, places=2) if cell else NOT_RUN for cell in cells)]

    groups = {"all": "All uses", "short": f"Uses of up to {SHORT} words"}
    switches = {
        "Unsupervised: AdaHT-LSTM-CM, trained on SST-1": measured(runs_of(CM)),
        "Unsupervised: AdaHT-LSTM-CM, trained on Idioment": measured(runs_of(CM, "idioment")[:1]),
        "Supervised: the bundled model": measured([SUPERVISED_SWITCH]),
    }
    first = [figures for found in switches.values() for figures in found][:1]
    rows = [row(name, found) for name, found in switches.items()]
    rows.append(row("Baseline: each idiom's share of figurative uses", first, "usual_sense"))
    note = f"\nThe random split's test part has {first[0]['all']['uses']:,} uses." if first else ""
    if first and first[0]["confident_only"]:
        note += " These are only its rows of full confidence,\nan easier set than papers report on."
    return {"magpie": _table(["Switch", *groups.values()], rows), "magpie_uses": note}
