"""Checks a GPU against the CPU, in values and gradients, and times both.

python benchmarks/gpu.py

It needs PyTorch and NumPy, and runs from a checkout with nothing else installed. The
network has the bundled model's shape and random weights, and the sentences are made up.
It exits with 1 if a check fails, and with 2 if the device is missing.
"""

import argparse
import copy
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from spacy_adacomp.nn.batch import Batch, Candidate, SentenceInput
from spacy_adacomp.nn.cells import TreeLSTM
from spacy_adacomp.nn.compositions import Pool
from spacy_adacomp.nn.devices import find_device
from spacy_adacomp.nn.embedding import WordEmbedding
from spacy_adacomp.nn.encoders import BiLSTMEncoder
from spacy_adacomp.nn.losses import bracket_loss, label_losses, switch_losses
from spacy_adacomp.nn.memory import IdiomMemory
from spacy_adacomp.nn.network import Output, TreeNetwork
from spacy_adacomp.nn.reference import random_forest
from spacy_adacomp.nn.scorers import SpanScorer
from spacy_adacomp.nn.switch import Switch
from spacy_adacomp.nn.tensors import from_bytes
from spacy_adacomp.trees.chart import Rank
from spacy_adacomp.trees.forest import Ints

VALUES = [-1.0, -0.5, 0.0, 0.5, 1.0]
WORDS = [f"word{number}" for number in range(5000)]
N_IDIOMS = 100
#: The largest error allowed in a tensor, relative to its norm on the CPU.
TOLERANCES = {"float32": 1e-3, "bfloat16": 0.2}
#: In float32, where cuDNN rounds an LSTM's products to ten bits, as it does by default.
TF32_TOLERANCE = 2e-2


class Task(NamedTuple):
    batch: Batch
    nodes: Ints  # (nodes, 2) each is a gold bracket, with a label
    labels: np.ndarray  # (nodes, labels)
    uses: Ints  # (sentences, 2)
    idiomaticity: np.ndarray  # (sentences,)


def make_network() -> TreeNetwork:
    torch.manual_seed(0)
    embedding = WordEmbedding(
        width=160, vector_width=300, hash_rows=64000, hash_width=48, word_dropout=0.05
    )
    table = {
        "spellings": from_bytes("\n".join(WORDS).encode()),
        "codes": torch.randint(256, (len(WORDS), 100), dtype=torch.uint8),
        "centroids": torch.randn_like(embedding.table.centroids),
    }
    embedding.table.load_state_dict(table)
    widths = {"hidden_width": 96, "switch_width": 64}
    memory = IdiomMemory(input_width=352, vector_width=32, forgetting=0.2, **widths)
    memory.rearrange([0] * N_IDIOMS, [None, 0.5] * (N_IDIOMS // 2), [0] * N_IDIOMS)
    network = TreeNetwork(
        encoder=BiLSTMEncoder(embedding=embedding, hidden_width=96, depth=2),
        cell=TreeLSTM(input_width=352, hidden_width=96, update=Pool(width=96, size=4, beta=2.0)),
        switch=Switch(max_length=5, supervised=True, memory=memory, **widths),
        bracketer=SpanScorer(input_width=352, hidden_width=96),
    )
    network.classifier.start(len(VALUES))
    return network


def make_task(n_sentences: int) -> Task:
    """Sentences of 5 to 35 words, each with a tree, labels and two possible idioms.

    The trees are given, since rounding could tip the decoder to another one.
    """
    random = np.random.default_rng(0)
    sentences = []
    for index, length in enumerate(random.integers(5, 36, n_sentences).tolist()):
        forest = random_forest([length], index)
        spans = list(zip(forest.starts.tolist(), forest.ends.tolist(), strict=True))
        labelled, unlabelled = spans[length : length + 2]
        row = int(random.integers(N_IDIOMS))
        candidates = [Candidate(*labelled, row, alpha=float(index % 2)), Candidate(*unlabelled)]
        words = [WORDS[number] for number in random.integers(len(WORDS), size=length)]
        keep = [(*span, Rank.BRACKET) for span in spans]
        sentences.append(SentenceInput(words, [(0, length)], keep, candidates, Rank.IDIOM))
    batch = Batch.of(sentences)
    nodes = batch.keep[:, :2]
    labels = np.eye(len(VALUES))[random.integers(len(VALUES), size=len(nodes))]
    return Task(batch, nodes, labels, batch.candidate_spans[::2], np.arange(n_sentences) % 2)


def predict(network: TreeNetwork, task: Task) -> Output:
    with torch.inference_mode():
        return network.eval()(task.batch)


def learn(network: TreeNetwork, task: Task, *, mixed: bool) -> Tensor:
    """The forward and backward passes. Returns the loss."""
    batch = task.batch
    network.train().zero_grad()
    device = network.classifier.weight.device
    with torch.autocast(device.type, torch.bfloat16) if mixed else nullcontext():
        output = network(batch)
    loss = label_losses(batch, output, task.nodes, task.labels, VALUES).sum()
    loss = loss + bracket_loss(batch, output.bracket_logits, task.nodes)
    loss = loss + sum(switch_losses(batch, output, task.uses, task.idiomaticity, max_length=5))
    loss.backward()
    return loss.detach()


def predictions(network: TreeNetwork, task: Task) -> dict[str, Tensor | None]:
    output = predict(network, task)
    names = "logits", "hidden", "bracket_logits", "switch_logits", "alpha", "mixture"
    return {name: getattr(output, name) for name in names}


def gradients(network: TreeNetwork, task: Task, *, mixed: bool) -> dict[str, Tensor | None]:
    torch.manual_seed(0)  # the words and idioms to hide are drawn on the CPU
    loss = learn(network, task, mixed=mixed)
    return {"loss": loss} | {name: p.grad for name, p in network.named_parameters()}


def worst_error(
    expected: dict[str, Tensor | None], found: dict[str, Tensor | None]
) -> tuple[float, str]:
    """The largest relative error, and the tensor that has it."""
    errors = {}
    for name, reference in expected.items():
        assert reference is not None, f"The task does not reach {name}."
        error = torch.tensor(torch.inf)
        if (tensor := found[name]) is not None:
            error = (tensor.cpu() - reference).norm() / reference.norm().clamp(min=1e-6)
        errors[name] = error.nan_to_num(nan=torch.inf).item()
    return max((error, name) for name, error in errors.items())


def check(
    network: TreeNetwork, device: torch.device, precisions: list[str]
) -> Iterator[tuple[str, str, float, str]]:
    """What was compared, its precision, the worst error, and where that is."""
    task, other = make_task(16), copy.deepcopy(network).to(device)
    yield "values", "float32", *worst_error(predictions(network, task), predictions(other, task))
    expected = gradients(network, task, mixed=False)
    for precision in precisions:
        found = gradients(other, task, mixed=precision == "bfloat16")
        yield "gradients", precision, *worst_error(expected, found)


def report_checks(network: TreeNetwork, device: torch.device, precisions: list[str]) -> bool:
    """Whether all passed, under PyTorch's present settings."""
    passed = True
    for what, precision, error, where in check(network, device, precisions):
        limit = TOLERANCES[precision]
        if precision == "float32" and device.type == "cuda" and torch.backends.cudnn.allow_tf32:
            precision, limit = "TF32", TF32_TOLERANCE
        passed &= error <= limit
        verdict = "ok" if error <= limit else "FAILED"
        print(f"{what:<10}{precision:<10}{verdict:<7}{error:.1e} (limit {limit:g}) in {where}")
    return passed


def words_a_second(run: partial, device: torch.device, seconds: float) -> float:
    """From the median of as many runs as fit the time, after one to warm up."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < seconds:
        start = time.perf_counter()
        run()
        if device.type != "cpu":
            getattr(torch, device.type).synchronize()
        times.append(time.perf_counter() - start)
    return len(run.args[1].batch.words) / statistics.median(times[1:])


def report_speeds(
    network: TreeNetwork, device: torch.device, sizes: list[int], seconds: float, mixed: bool
) -> None:
    other, cpu = copy.deepcopy(network).to(device), torch.device("cpu")
    print(f"\n{'words/s':<20}{'sentences':>10}{'cpu':>10}{device!s:>10}{'ratio':>8}")
    for size in sizes:
        task = make_task(size)
        jobs = {"inference": predict, "training": partial(learn, mixed=False)}
        if mixed:
            jobs["training, bfloat16"] = partial(learn, mixed=True)
        for name, job in jobs.items():
            if "bfloat16" not in name:  # which is set against float32 on the CPU
                base = words_a_second(partial(job, network, task), cpu, seconds)
            speed = words_a_second(partial(job, other, task), device, seconds)
            print(f"{name:<20}{size:>10}{base:>10,.0f}{speed:>10,.0f}{speed / base:>8.2f}")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="cuda", help="cuda, cuda:N, mps or cpu")
    parser.add_argument(
        "--sentences", type=int, nargs="+", default=[32, 100, 500], help="batch sizes to time"
    )
    parser.add_argument("--seconds", type=float, default=3.0, help="spent on each timing")
    parser.add_argument("--no-mixed", action="store_true", help="leave out bfloat16")
    options = parser.parse_args(arguments)
    if min(options.sentences) < 1:
        parser.error("A batch needs at least one sentence.")
    try:
        device = find_device(options.device)
    except ValueError as error:
        parser.error(str(error))
    name = str(device)
    if device.type == "cuda":
        torch.cuda.set_device(device.index or 0)
        name = torch.cuda.get_device_name(device)
    print(f"{name} against {torch.get_num_threads()} CPU thread(s), torch {torch.__version__}\n")

    network = make_network()
    precisions = ["float32"] if options.no_mixed else list(TOLERANCES)
    passed = report_checks(network, device, precisions)
    if device.type == "cuda":  # again without TF32, whose rounding could hide a small fault
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            passed &= report_checks(network, device, ["float32"])
    report_speeds(network, device, options.sentences, options.seconds, not options.no_mixed)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
