"""Every run of the two reproductions, those with a target first."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import chain
from typing import Any, NamedTuple

from .corpora import IDIOMENT

#: Figure 3 of Dong et al. The configs have 2, and "inf" is the Max model.
BETAS = (0, 1, 2, 4, 8, 16, 32, 64)
ADAMC = ("adamc-rnn", "adamc-rntn")
CM = "adaht-lstm-cm"
TREE_LSTMS = ("t-lstm", "ht-lstm", "adaht-lstm-rm", CM)
#: In place of a config: the bundled model, which is measured and not trained.
BUNDLED = "bundled"

_THREE_SEEDS = (*ADAMC, "rnn", "rntn", *TREE_LSTMS)
#: The paper's settings for Idioment, where an epoch is about 75 batches.
_FOR_IDIOMENT = {
    "vars.hidden_width": 200,
    "vars.learn_rate": 0.01,
    "vars.l2": 0.00001,
    "training.eval_frequency": 75,
    "training.patience": 225,
    "training.max_epochs": 10,
}
#: One label a sentence gives tiny gradients, on which the settings for SST learn nothing.
_FOR_ROOT_LABELS = {"training.optimizer.initial_sum": 0, "vars.learn_rate": 0.01, "vars.l2": 0}


class PaperRun(NamedTuple):
    model: str  # the config's name, with any variant
    config: str
    corpus: str
    seed: int
    overrides: Mapping[str, Any]

    @property
    def name(self) -> str:
        return f"{self.model}.{self.corpus}.seed{self.seed}"

    @property
    def judges_magpie(self) -> bool:
        """Whether the model's switch is also measured on MAGPIE."""
        return self.model == CM and self.corpus in ("sst1", IDIOMENT[0])


SUPERVISED_SWITCH = PaperRun(BUNDLED, BUNDLED, "magpie", 0, {})
ROOTS_ONLY = PaperRun(f"{CM}-roots", CM, "sst1", 0, {"vars.phrase_weight": 0})
WITH_TAGS = PaperRun("adamc-rnn-pos", "adamc-rnn-pos", "sst1-tagged", 0, {})


def runs_of(config: str, corpus: str = "sst1") -> list[PaperRun]:
    """The runs behind one figure: its seeds, or the folds of "idioment"."""
    if corpus == "idioment":
        return [PaperRun(config, config, fold, 0, _FOR_IDIOMENT) for fold in IDIOMENT]
    if (config, corpus) == ("mv-rnn", "mr"):
        return [PaperRun(config, config, corpus, 0, _FOR_ROOT_LABELS)]
    n_seeds = 3 if corpus == "sst1" and config in _THREE_SEEDS else 1
    return [PaperRun(config, config, corpus, seed, {}) for seed in range(n_seeds)]


def with_beta(config: str, beta: int | str) -> list[PaperRun]:
    if beta == 2:
        return runs_of(config)
    return [PaperRun(f"{config}-beta{beta}", config, "sst1", 0, {"vars.beta": beta})]


def _by_seed(*groups: list[PaperRun]) -> list[PaperRun]:
    """Every figure gets its first seed before any gets its second."""
    return sorted((run for group in groups for run in group), key=lambda run: run.seed)


def _varied(config: str, corpus: str, name: str, overrides: Mapping[str, Any]) -> list[PaperRun]:
    return [
        run._replace(model=f"{config}-{name}", overrides={**run.overrides, **overrides})
        for run in runs_of(config, corpus)
        if not run.seed
    ]


_DROPOUT = {"training.dropout": 0.3}
#: For a model that falls short of its paper: its own runs, and changes that might explain the gap.
DONG_CHANGES = {
    "AdaMC-RNN": {
        "None": runs_of("adamc-rnn"),
        "Trained on two classes": runs_of("adamc-rnn", "sst2"),
        "Ten times the L2": _varied("adamc-rnn", "sst1", "l2", {"vars.l2": 0.0001}),
        "Dropout 0.3": _varied("adamc-rnn", "sst1", "dropout", _DROPOUT),
    },
    "AdaMC-RNTN": {
        "None": runs_of("adamc-rntn"),
        "Trained on two classes": runs_of("adamc-rntn", "sst2"),
    },
    "VecAvg": {
        "None": runs_of("vecavg"),
        "The mean of the words": _varied("vecavg", "sst1", "words", {"vars.by_words": True}),
    },
}
_FIXED = {"training.optimizer.table_scale": 0}
LIU_CHANGES = {
    "AdaHT-LSTM-CM on MR": {
        "None": runs_of(CM, "mr"),
        "Fixed word vectors": _varied(CM, "mr", "fixed", _FIXED),
    },
    "AdaHT-LSTM-CM on Idioment": {
        "None": runs_of(CM, "idioment"),
        "Dropout 0.3": _varied(CM, "idioment", "dropout", _DROPOUT),
    },
}


def _changed(models: Mapping[str, Mapping[str, list[PaperRun]]]) -> list[PaperRun]:
    return [run for rows in models.values() for runs in [*rows.values()][1:] for run in runs]


_LARGE = ("sst1", "sst2", "mr", "subj")
_RIVALS = TREE_LSTMS[-2::-1]
PAPERS = {
    "dong2014": [
        *_by_seed(*map(runs_of, ADAMC)),
        *_by_seed(*map(runs_of, ["rnn", "rntn", "vecavg", "mv-rnn"])),
        *_by_seed(*(with_beta(c, beta) for beta in (0, 1, "inf", *BETAS[3:]) for c in ADAMC)),
        *runs_of("adamc-mixed"),
        WITH_TAGS,
        *_changed(DONG_CHANGES),
    ],
    "liu2017": [
        *_by_seed(*(runs_of(CM, corpus) for corpus in (*_LARGE, "idioment"))),
        SUPERVISED_SWITCH,
        *_by_seed(
            *(runs_of(config) for config in (*_RIVALS, "nbow")),
            [ROOTS_ONLY],
            *map(runs_of, ["adamc-adaht-lstm", "adamc-ht-lstm"]),
            *(runs_of(config, "idioment") for config in (*_RIVALS, "bilstm", "lstm", "nbow")),
            *(runs_of(config, corpus) for corpus in _LARGE[1:] for config in (*_RIVALS, "nbow")),
            *(runs_of("mv-rnn", "sst2"), runs_of("mv-rnn", "mr"), runs_of("rntn", "sst2")),
        ),
        *_changed(LIU_CHANGES),
    ],
}


def select(paper: str, patterns: Sequence[str] = ()) -> list[PaperRun]:
    """The runs of a paper, or of "all", that match any pattern. They keep their order."""
    if paper != "all" and paper not in PAPERS:
        raise ValueError(f"Expected {', '.join(PAPERS)} or all, but got {paper!r}.")
    runs = list(chain(*PAPERS.values())) if paper == "all" else PAPERS[paper]
    for pattern in patterns:
        if not any(_matches(run, pattern) for run in runs):
            raise ValueError(f"No run of {paper} matches {pattern!r}. `list {paper}` names them.")
    return [run for run in runs if not patterns or any(_matches(run, p) for p in patterns)]


def _matches(run: PaperRun, pattern: str) -> bool:
    """A pattern may leave out the seed, or the corpus and the seed."""
    return fnmatchcase(run.name, pattern) or fnmatchcase(run.name, f"{pattern}.*")
