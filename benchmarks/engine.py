"""Trees a second through one TreeLSTM: ours, DyNet's, node by node, and the matrix products alone.

python benchmarks/engine.py assets/sst/train.txt --dynet work/dynet/bin/python

The time is from token ids to the loss on every node, scheduling included. Training adds the
backward pass and a step of AdaGrad. `make bench` makes the environment for DyNet.
"""

import json
import math
import random
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy
import torch
import typer
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from spacy.util import minibatch, registry
from timing import interleave, print_hardware, print_table
from torch import nn

from scripts.datasets.treebanks import read_tree_file
from scripts.papers.datasets import tree_doc
from spacy_adacomp.core.library import find_library
from spacy_adacomp.core.trees import PackedTreeLSTM
from spacy_adacomp.models.adagrad import AdaGrad
from spacy_adacomp.nn.cells import LSTMState, TreeLSTM
from spacy_adacomp.nn.compositions import Affine, Pool
from spacy_adacomp.nn.papers.tables import LookupTable
from spacy_adacomp.nn.reference import recurse
from spacy_adacomp.nn.sweep import sweep
from spacy_adacomp.nn.switch import Switch
from spacy_adacomp.nn.tensors import take
from spacy_adacomp.training.corpus.samples import SST_LABELS
from spacy_adacomp.training.readers.given_corpus import GivenTreesCorpus
from spacy_adacomp.trees.brackets import Tree
from spacy_adacomp.trees.forest import Forest, Ints
from spacy_adacomp.trees.given import given_forest

INPUT, HIDDEN, CLASSES = 300, 150, 5
#: For each batch size, the trees in one round.
TREES = {1: 64, 32: 512, 256: 512}
#: Node by node is slow, and no faster in a batch.
FEW_TREES = 32
CONFIG = Path(__file__).parent.parent / "configs" / "papers" / "t-lstm.cfg"

OURS, DYNET, LIMIT = "adacomp", "DyNet, autobatching", "Matrix products alone"
#: One pass over the first so many trees, in batches of this size, with or without training.
System = Callable[[int, int, bool], Any]


class Encoded(NamedTuple):
    words: Ints
    nodes: Ints  # (nodes, 3) of start, end and label, parents first


class OwnCell(TreeLSTM):
    """As a subclass it gets no faster form, and so runs as a user's cell does."""


class Model(nn.Module):
    def __init__(self, words: list[str], kind: str = "fused") -> None:
        super().__init__()
        torch.manual_seed(0)
        self.kind = kind
        self.table = LookupTable(width=INPUT)
        self.table.fill(words, torch.randn(len(words), INPUT) / 4)
        self.classifier = nn.Linear(HIDDEN, CLASSES)
        update = Pool(width=HIDDEN, size=4, beta=2) if kind == "pool" else Affine(width=HIDDEN)
        cell = OwnCell if kind == "own" else TreeLSTM
        self.cell = cell(input_width=INPUT, hidden_width=HIDDEN, update=update)
        self.switch = Switch(
            hidden_width=HIDDEN, switch_width=HIDDEN, max_length=4, supervised=False, memory=None
        )
        self.optimizer = AdaGrad()

    @cached_property
    def packed(self) -> PackedTreeLSTM | None:
        """For inference, which is timed before any training."""
        library, switch = find_library(), self.switch if self.kind == "switch" else None
        return library and PackedTreeLSTM(library, self.cell, switch)

    def states(self, forest: Forest, words: Ints) -> LSTMState:
        if self.kind == "recursion":
            return recurse(self.cell, forest, self.table(words))
        if self.kind == "own":
            return sweep(forest, self.cell.leaf(self.table(words)), self.cell)
        types, copies = np.unique(words, return_inverse=True)  # as TreeNetwork does
        packed = None if torch.is_grad_enabled() else self.packed
        leaves = (packed or self.cell).leaf(self.table(types))
        leaves = LSTMState(*(take(field, copies) for field in leaves))
        none = {"candidates": np.full(len(forest), -1), "verdicts": np.zeros(0, np.float32)}
        if packed:
            return packed.compose(forest, leaves, **none).state
        if self.kind != "switch":
            return sweep(forest, leaves, self.cell)
        return self.switch.sweep(self.cell, forest, leaves, words=[], recall=None, **none).state

    def step(self, trees: Sequence[Encoded], train: bool) -> float:
        words, nodes = map(np.concatenate, zip(*trees, strict=True))
        lengths = np.array([len(tree.words) for tree in trees])
        ends = lengths.cumsum()
        spans = nodes[:, :2] + np.repeat(ends - lengths, 2 * lengths - 1)[:, None]
        forest = given_forest(np.stack([ends - lengths, ends], axis=1), lengths, spans)
        labels = torch.from_numpy(nodes[forest.find(spans), 2])
        with torch.inference_mode(not train):
            logits = self.classifier(self.states(forest, words[forest.starts[: len(words)]]).h)
            loss = nn.functional.cross_entropy(logits, labels, reduction="sum")
        if train:
            loss.backward()
            self.optimizer.step(0, dict(self.named_parameters()))
        return loss.item()

    def run(self, trees: Sequence[Encoded], count: int, size: int, train: bool) -> float:
        return sum(self.step(batch, train) for batch in minibatch(trees[:count], size))


def matrix_products(trees: Sequence[Encoded]) -> System:
    """For each batch and weight matrix, one product forward and two backward.

    As in our engine, a batch has one leaf for each distinct word.
    """
    most = sum(len(tree.nodes) for tree in trees)
    shapes = (INPUT, 3 * HIDDEN), (2 * HIDDEN, 5 * HIDDEN), (HIDDEN, CLASSES)
    layers = [[torch.rand(s) for s in ((most, a), (a, b), (most, b)) * 2] for a, b in shapes]

    def run(count: int, size: int, train: bool) -> None:
        for batch in minibatch(trees[:count], size):
            words = np.concatenate([tree.words for tree in batch])
            rows = len(set(words.tolist())), len(words) - len(batch), 2 * len(words) - len(batch)
            for n, (x, w, y, d_x, d_w, d_y) in zip(rows, layers, strict=True):
                torch.mm(x[:n], w, out=y[:n])
                if train:
                    torch.mm(d_y[:n], w.T, out=d_x[:n])
                    torch.mm(x[:n].T, d_y[:n], out=d_w)

    return run


def start_dynet(python: Path, model: Model, trees: Sequence[Encoded], folder: Path) -> System:
    """With the model's weights. The process ends with this one, when its input closes."""

    def nested(tree: Encoded) -> list[Any]:
        stack: list[list[Any]] = []
        for start, end, label in tree.nodes[::-1].tolist():
            parts = [int(tree.words[start])] if end - start == 1 else [stack.pop(), stack.pop()]
            stack.append([label, *parts])
        return stack[0]

    cell, weights = model.cell, {"table": model.table.rows}
    layers = {"word": [cell.word], "phrase": [cell.gates, cell.update.linear]}
    for name, parts in (layers | {"classifier": [model.classifier]}).items():
        for field in "weight", "bias":
            weights[f"{name}.{field}"] = torch.cat([getattr(part, field) for part in parts])
    files = folder / "weights.npz", folder / "trees.json"
    np.savez(files[0], **{name: tensor.detach().numpy() for name, tensor in weights.items()})
    files[1].write_text(json.dumps([nested(tree) for tree in trees]))
    command = [python, Path(__file__).with_name("engine_dynet.py"), *files]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def run(*arguments: Any) -> float:
        print(json.dumps(arguments), file=worker.stdin, flush=True)
        return float(worker.stdout.readline())

    return run


def spacy_train(trees: Sequence[Tree], folder: Path) -> System:
    """The steps of `spacy train` on t-lstm.cfg, at these sizes, without its evaluations."""
    blank = spacy.blank("en")
    docs = (tree_doc(blank, tree, SST_LABELS) for tree in trees)
    DocBin(["ORTH", "SENT_START"], docs=docs).to_disk(folder / "train.spacy")
    overrides = {"paths.corpus": str(folder), "paths.vectors": None, "vars.hidden_width": HIDDEN}
    overrides["components.adacomp.model.encoder.pretrained"] = False
    nlp = init_nlp(spacy.util.load_config(CONFIG, overrides=overrides))
    optimizer = registry.resolve({"it": nlp.config.interpolate()["training"]["optimizer"]})["it"]
    examples = list(GivenTreesCorpus(folder / "train.spacy", for_training=True)(nlp))

    def run(count: int, size: int, train: bool) -> None:
        for batch in minibatch(examples[:count], size):
            nlp.update(batch, sgd=optimizer)

    return run


def check_losses(systems: dict[str, System]) -> None:
    losses = {name: system(FEW_TREES, FEW_TREES, False) for name, system in systems.items()}
    if not all(math.isclose(loss, losses[OURS], rel_tol=1e-4) for loss in losses.values()):
        raise SystemExit(f"Equal weights gave unequal losses: {losses}")
    print("Losses from equal weights:", ", ".join(f"{loss:.2f}" for loss in losses.values()))


def compare(systems: dict[str, System], trees: Sequence[Tree], train: bool, rounds: int) -> None:
    """Each speed is found from its words, since the rounds have different trees."""
    words = np.cumsum([0, *(len(tree.words) for tree in trees)])
    counts = {
        (name, size): min(len(trees), FEW_TREES if "node by node" in name else count)
        for size, count in TREES.items()
        for name in systems
        if size == 1 or "node by node" not in name
    }
    actions = {key: partial(systems[key[0]], n, key[1], train) for key, n in counts.items()}
    interleave(actions, 1)  # to warm up
    speeds = {
        key: words[counts[key]] / words[-1] * len(trees) / seconds
        for key, seconds in interleave(actions, rounds).items()
    }

    def row(name: str, over: str | None = None, style: str = ",.0f") -> list[str]:
        keys = [(name, size) for size in TREES]
        cells = [speeds[k] / speeds[over, k[1]] if over else speeds[k] for k in keys if k in speeds]
        title = f"{name} / {over}" if over else name
        return [title, *(format(cell, style) for cell in cells), *["-"] * (len(keys) - len(cells))]

    rows = [*map(row, systems), row(OURS, LIMIT, ".0%")]
    rows += [row(name, DYNET, ".1f") for name in (OURS, "A user's cell") if DYNET in systems]
    rows += [row("spacy train", OURS, ".0%")] if train else []
    title = "Training, trees/s" if train else "Inference, trees/s"
    print_table([title, *(f"Batch of {size}" for size in TREES)], rows)


def main(treebank: Path, dynet: Path | None = None, rounds: int = 5) -> None:
    torch.set_num_threads(1)
    trees = read_tree_file(treebank)
    words = sorted({word for tree in trees for word in tree.words})
    numbers = {word: number for number, word in enumerate(words)}
    trees = random.Random(0).sample(trees, min(len(trees), max(TREES.values())))
    encoded = [
        Encoded(np.array([numbers[word] for word in t.words]), np.array(t.brackets, dtype=np.int64))
        for t in trees
    ]

    def ours(kind: str) -> System:
        return partial(Model(words, kind).run, encoded)

    print_hardware(rounds)
    with tempfile.TemporaryDirectory() as folder:
        systems = {OURS: ours("fused"), "A user's cell": ours("own")}
        if dynet is not None:
            systems[DYNET] = start_dynet(dynet, Model(words), encoded, Path(folder))
        systems["PyTorch, node by node"] = ours("recursion")
        check_losses(systems)
        systems[LIMIT] = matrix_products(encoded)
        systems |= {"With a pool of 4": ours("pool"), "With the switch": ours("switch")}
        compare(systems, trees, False, rounds)
        compare(systems | {"spacy train": spacy_train(trees, Path(folder))}, trees, True, rounds)


if __name__ == "__main__":
    typer.run(main)
