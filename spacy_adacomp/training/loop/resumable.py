"""spaCy's training loop, with checkpoints that a killed run resumes from.

Each step begins by seeding the random generators from its number, so there is no random
state to save. A resumed run goes through spaCy's loop from the start, drawing each batch
and dropping it, and that brings the corpus, the schedules and the early stopping to where
they were. Then it takes the weights and the optimiser's state from the checkpoint.
"""

import sys
from collections.abc import Iterator
from copy import copy
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import loop
from spacy.util import registry, resolve_dot_names

from ...io.terminal import echo
from ...io.tokenising import make_doc
from ...nn.batch import Source
from ...pipeline.component import AdaComp
from ...pipeline.learning import from_texts, learn
from ...saving import replacing
from ..readers.taught_corpus import TaughtCorpus
from . import model_folders
from .checkpoint import Checkpoint, trained_pipes
from .seeding import seed_step

#: The settings of `[training]` that spaCy's loop takes under the same name.
_LOOP_SETTINGS = (
    *("dropout", "accumulate_gradient", "patience", "max_steps", "eval_frequency"),
    *("annotating_components", "before_update"),
)


def train(nlp: Language, output: Path) -> Path:
    """Train an initialised pipeline as `spacy train` does, and return the best model's folder.

    The checkpoint is written at each evaluation, and removed when the run is complete. Only
    then are an earlier run's models replaced.
    """
    config = nlp.config.interpolate()
    if config["training"]["seed"] is None:
        raise ValueError("`training.seed` must be a number, since a resumed run depends on it.")
    settings = registry.resolve(config["training"], schema=ConfigSchemaTraining)
    # spaCy's corpus reader and its evaluation tokenise each text again.
    nlp.make_doc = partial(make_doc, copy(nlp))  # type: ignore[method-assign]
    output.mkdir(parents=True, exist_ok=True)
    checkpoint = Checkpoint(output, nlp)
    resumed = checkpoint.step
    if resumed >= 0:
        echo(f"Resuming from step {resumed} of {checkpoint.path}")
    steps = _steps(nlp, settings, checkpoint)
    first = next(steps)
    models = model_folders.for_run(output, is_resumed=resumed >= 0)
    _hide_missing_scores(nlp, settings, first[0]["other_scores"])
    with nlp.select_pipes(disable=settings["frozen_components"]):
        log_step, finish_log = settings["logger"](nlp, sys.stdout, sys.stderr)
    try:
        for info, is_best in chain([first], steps):
            # The models follow the checkpoint, so a resumed run writes them again from it.
            if is_best is not None and info["step"] >= resumed:
                if info["step"] == resumed:
                    checkpoint.restore(nlp, settings["optimizer"])
                else:
                    checkpoint.save(nlp, settings["optimizer"], info)
                _write_models(nlp, settings, info, models, is_best)
            log_step(None if is_best is None else info)
    finally:
        finish_log()
    with model_folders.finishing(output):
        checkpoint.path.unlink()
    return output / loop.DIR_MODEL_BEST


def _steps(
    nlp: Language, settings: dict[str, Any], checkpoint: Checkpoint
) -> Iterator[tuple[dict[str, Any], bool | None]]:
    """spaCy's report of each step, and whether it is the best: None if it was not evaluated."""
    names = [settings["train_corpus"], settings["dev_corpus"]]
    train_corpus, dev_corpus = resolve_dot_names(nlp.config.interpolate(), names)
    if next(iter(dev_corpus(nlp)), None) is None:
        raise ValueError("The dev corpus is missing or empty, and the best model is chosen on it.")
    score_dev = loop.create_evaluation_callback(nlp, dev_corpus, settings["score_weights"])
    resumed, optimizer = checkpoint.step, settings["optimizer"]
    learner = _sole_learner(nlp, settings) if isinstance(train_corpus, TaughtCorpus) else None
    if learner is not None:
        train_corpus = train_corpus.prepare(nlp, learner.ready())
    batcher, max_epochs = settings["batcher"], settings["max_epochs"]
    batches = loop.create_train_batches(nlp, train_corpus, batcher, max_epochs)
    earlier = {evaluation["step"]: evaluation for evaluation in checkpoint.evaluations}
    step, loss = -1, 0.0

    def draw_batches() -> Iterator[tuple[int, Any]]:
        nonlocal step, loss
        for number in count():
            seed_step(settings["seed"], number)
            if (drawn := next(batches, None)) is None:
                return
            epoch, batch = drawn
            step, loss = number, 0.0
            if step <= resumed:
                batch = []
            elif learner is not None:
                state = learner.state
                training = from_texts(state, train_corpus.draw(batch), Source(nlp.vocab, []))
                loss = learn(learner.model, state, training, settings["dropout"])
                batch = []  # spaCy's loop only steps the optimiser
            yield epoch, batch

    def evaluate() -> tuple[float, dict[str, Any]]:
        if step in earlier:
            return earlier[step]["score"], earlier[step]["other_scores"]
        return score_dev()

    info, is_best = None, None
    for _, info, is_best in loop.train_while_improving(
        nlp,
        optimizer,
        draw_batches(),
        evaluate,
        exclude=settings["frozen_components"],
        **{name: settings[name] for name in _LOOP_SETTINGS},
    ):
        if learner is not None:
            info["losses"][learner.name] = info["losses"].get(learner.name, 0.0) + loss
        yield info | earlier.get(step, {}), is_best
    if info is None:
        raise ValueError("The batcher made no batch from the training corpus.")
    if is_best is None:
        # spaCy would not evaluate these last steps, which on a small corpus may be all of them.
        with nlp.use_params(optimizer.averages):
            score, other_scores = evaluate()
        info = info | {"score": score, "other_scores": other_scores} | earlier.get(step, {})
        yield info, score >= max(info["checkpoints"])[0]


def _sole_learner(nlp: Language, settings: dict[str, Any]) -> AdaComp | None:
    """The component that is trained, if it alone is and a step needs nothing of spaCy's loop."""
    needs_loop = settings["annotating_components"] or settings["before_update"]
    if needs_loop or settings["accumulate_gradient"] != 1:
        return None
    pipes = [pipe for _, pipe in trained_pipes(nlp)]
    if len(pipes) != 1 or not isinstance(pipes[0], AdaComp):
        return None
    return None if pipes[0].state.shim.network.encoder.reads_docs else pipes[0]


def _hide_missing_scores(nlp: Language, settings: dict[str, Any], scores: dict[str, Any]) -> None:
    """spaCy would report 0, in the log and the meta, for a score that dev has no gold for."""
    weights = settings["score_weights"]
    nlp.config["training"]["score_weights"] = {
        name: weight if name in scores else None for name, weight in weights.items()
    }
    settings["score_weights"] = {name: weights[name] for name in weights if name in scores}


def _write_models(
    nlp: Language, settings: dict[str, Any], info: dict[str, Any], output: Path, is_best: bool
) -> None:
    with nlp.select_pipes(disable=settings["frozen_components"]):
        loop.update_meta(settings, nlp, info)
    before_to_disk = loop.create_before_to_disk_callback(settings["before_to_disk"])
    last = output / loop.DIR_MODEL_LAST
    with replacing(last) as draft, nlp.use_params(settings["optimizer"].averages):
        before_to_disk(nlp).to_disk(draft)
    if is_best:
        model_folders.copy(last, output / loop.DIR_MODEL_BEST)
