"""One trial: train a config, choose its best model on dev, and measure that on test."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST
from thinc.api import Config
from torch import nn

from ...io.pipelines import load_pipeline
from ...io.tokenising import make_doc
from ...parsers.given import GivenTrees
from ...pipeline.component import AdaComp
from ...saving import write_json
from ..corpus import user_corpus
from ..loop import resumable
from ..loop.checkpoint import CHECKPOINT_FILE
from .breakdown import measure
from .metrics import Figures

#: The accuracies of a trial's "dev" and "test", in percent.
SCORES = ("all_nodes", "root", "all_nodes_binary", "root_binary")
#: Written when training is complete, so that a kill after it costs no training.
_TRAINED_FILE = "trained.json"
_TABLES = "rows", "features", "vectors"


def digest(config: Config, files: Iterable[Path] = ()) -> str:
    """Names a config's settings, whatever its comments and order, and these files' contents."""
    hashed = hashlib.sha256(json.dumps(config.interpolate(), sort_keys=True).encode())
    for path in files:
        hashed.update(hashlib.sha256(path.read_bytes()).digest())
    return hashed.hexdigest()[:8]


def run_trial(config: Config, corpus: Path, output: Path, gpu_id: int = -1) -> Figures:
    """Train in `output`, or go on from what is there, and measure `output/model-best`.

    Args:
        corpus: The folder with dev.spacy and test.spacy.
    """
    if not (output / _TRAINED_FILE).exists():
        write_json(output / _TRAINED_FILE, _train(config, output, gpu_id))
    nlp, pipe = load_pipeline(str(output / DIR_MODEL_BEST))
    gold_trees = isinstance(pipe.settings.parser, GivenTrees)
    declared = user_corpus.read_labels(corpus / user_corpus.LABELS_FILE)
    result = json.loads((output / _TRAINED_FILE).read_bytes()) | count_parameters(pipe)
    for part in "dev", "test":
        references = user_corpus.read_docs(corpus / f"{part}.spacy", nlp.vocab)
        figures = measure(nlp, pipe, references, declared=declared, gold_trees=gold_trees)
        result[part] = _summary(figures)
    speed = _words_per_second(nlp, references, gold_trees)
    return result | {"given_trees": gold_trees, "words_per_second": speed}


def _train(config: Config, output: Path, gpu_id: int) -> Figures:
    """The seconds are None for a resumed run, whose earlier part was not timed."""
    resumed = (output / CHECKPOINT_FILE).exists()
    wall, cpu = time.perf_counter(), time.process_time()
    resumable.train(init_nlp(config, use_gpu=gpu_id), output)
    return {
        "train_seconds": None if resumed else round(time.perf_counter() - wall, 1),
        "train_cpu_seconds": None if resumed else round(time.process_time() - cpu, 1),
    }


def _summary(figures: Figures) -> Figures:
    summary: Figures = {"texts": figures["texts"]} | dict.fromkeys(SCORES)
    if sentiment := figures["sentiment"]:
        roots, nodes = sentiment["roots"], sentiment["all_nodes"]
        summary |= {"root": roots["accuracy"], "root_binary": roots["binary_accuracy"]}
        if nodes["count"] > roots["count"]:
            summary["all_nodes"] = nodes["accuracy"]
            summary["all_nodes_binary"] = nodes["binary_accuracy"]
        summary |= {"nodes": nodes["count"], "confusion": sentiment["confusion"]["roots"]}
    return summary | {"idioms": figures["idioms"] and figures["idioms"]["accuracy"]}


def count_parameters(pipe: AdaComp) -> dict[str, int]:
    """The trained numbers: all of them, and those outside the tables of words and phrases."""
    total = tables = 0
    for module in pipe.state.shim.network.modules():
        for name, parameter in module.named_parameters(recurse=False):
            if parameter.requires_grad:
                is_table = name in _TABLES or isinstance(module, nn.Embedding | nn.EmbeddingBag)
                total += parameter.numel()
                tables += parameter.numel() * is_table
    for layer in pipe.model.walk():  # a tok2vec's
        for name in filter(layer.has_param, layer.param_names):
            total += layer.get_param(name).size
            tables += layer.get_param(name).size * (name == "E")
    return {"parameters": total, "parameters_outside_tables": total - tables}


def _words_per_second(nlp: Language, references: Sequence[Doc], gold_trees: bool) -> int:
    docs = [doc.copy() if gold_trees else make_doc(nlp, doc.text) for doc in references]
    start = time.perf_counter()
    words = sum(map(len, nlp.pipe(docs)))
    return round(words / (time.perf_counter() - start))
