"""The state of a training run in one safetensors file: weights, optimiser and evaluations."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.util import walk_dict
from thinc.api import Model, NumpyOps, Optimizer, PyTorchShim, get_current_ops, xp2torch
from torch import Tensor, nn

from ...models.optimizers import TorchOptimizer
from ...models.weights import dump_weights, load_weights
from ...saving import write_files

CHECKPOINT_FILE = "checkpoint.safetensors"
#: The arrays that a Thinc optimiser keeps for each parameter.
_TABLES = ("mom1", "mom2", "averages")

#: The `step`, `score`, `other_scores` and `losses` that spaCy's loop reported.
Evaluation = dict[str, Any]


class Checkpoint:
    """The checkpoint of an output folder. One from another config or corpus is an error."""

    def __init__(self, folder: Path, nlp: Language) -> None:
        self.path = folder / CHECKPOINT_FILE
        self.evaluations: list[Evaluation] = []
        self._run = _describe_run(nlp, folder)
        self._tensors: dict[str, Tensor] = {}
        if self.path.exists():
            try:
                self._read()
            except ValueError as error:
                raise ValueError(
                    f"Cannot resume from {self.path}. {error} To start afresh, delete that file "
                    "or choose another output folder."
                ) from None

    @property
    def step(self) -> int:
        """The last step that was saved, or -1."""
        return self.evaluations[-1]["step"] if self.evaluations else -1

    def _read(self) -> None:
        self._tensors, about, _ = load_weights(self.path.read_bytes())
        if set(about) != {"run", "evaluations"}:
            raise ValueError("It holds a model's weights, and no training run.")
        old, new = about["run"], self._run
        changed = [name for name in sorted(old | new) if old.get(name) != new.get(name)]
        if changed:
            more = f", and {len(changed) - 5} more" if len(changed) > 5 else ""
            raise ValueError(f"Its run differs from this one in {', '.join(changed[:5])}{more}.")
        self.evaluations = about["evaluations"]

    def save(self, nlp: Language, optimizer: Optimizer, info: dict[str, Any]) -> None:
        """Replace the file in one step, so that a kill leaves the old one or the new one."""
        self.evaluations.append({k: info[k] for k in ("step", "score", "other_scores", "losses")})
        tensors = {}
        for name, pipe in trained_pipes(nlp):
            stored = bytearray(pipe.to_bytes(exclude=["vocab"]))
            tensors[f"pipe/{name}"] = torch.frombuffer(stored, dtype=torch.uint8)
        for name, key, owner in _parameters(nlp):
            for field, tensor in _parameter_state(optimizer, key, owner).items():
                tensors[f"{name}/{field}"] = tensor
        # Through JSON first, so that the checksum is of what will be read.
        about = {"run": self._run, "evaluations": self.evaluations}
        data = dump_weights(tensors, json.loads(json.dumps(about, default=np.generic.item)))
        write_files({self.path: data})

    def restore(self, nlp: Language, optimizer: Optimizer) -> None:
        """Give the saved state to an initialised pipeline and an optimiser that has not stepped."""
        tensors, self._tensors = self._tensors, {}
        for name, pipe in trained_pipes(nlp):
            pipe.from_bytes(tensors.pop(f"pipe/{name}").numpy().tobytes(), exclude=["vocab"])
        for name, key, owner in _parameters(nlp):
            prefix = f"{name}/"
            saved = {k.removeprefix(prefix): t for k, t in tensors.items() if k.startswith(prefix)}
            _restore_parameter(optimizer, key, owner, saved)


def _parameter_state(optimizer: Optimizer, key: tuple[int, str], owner: Any) -> dict[str, Tensor]:
    if key in optimizer.nr_update:
        arrays = {table: (getattr(optimizer, table) or {}).get(key) for table in _TABLES}
        state = {table: xp2torch(array) for table, array in arrays.items() if array is not None}
        return state | {"nr_update": torch.tensor([optimizer.nr_update[key]])}
    if isinstance(optimizer, TorchOptimizer) and isinstance(owner, nn.Parameter):
        return optimizer.get_state(key, owner)
    return {}


def _restore_parameter(
    optimizer: Optimizer, key: tuple[int, str], owner: Any, saved: dict[str, Tensor]
) -> None:
    if "nr_update" in saved:
        optimizer.nr_update[key] = int(saved["nr_update"])
    if owner is None:
        return
    if "nr_update" in saved:  # Thinc steps this parameter itself, with NumPy or CuPy arrays
        ops: Any
        if isinstance(owner, Model):
            ops = owner.ops
            # A step leaves zeros, with which momentum moves a layer that a batch does not reach.
            owner.set_grad(key[1], ops.xp.zeros_like(owner.get_param(key[1])))
        else:
            ops = get_current_ops() if owner.is_cuda else NumpyOps()
        for table in saved.keys() & _TABLES:
            getattr(optimizer, table)[key] = ops.asarray(saved[table].numpy())
    elif saved and isinstance(optimizer, TorchOptimizer):
        optimizer.set_state(key, owner, saved)


def trained_pipes(nlp: Language) -> list[tuple[str, Any]]:
    frozen = nlp.config.interpolate()["training"]["frozen_components"]
    return [
        (name, pipe)
        for name, pipe in nlp.pipeline
        if name not in frozen and isinstance(getattr(pipe, "model", None), Model)
    ]


def _parameters(nlp: Language) -> Iterator[tuple[str, tuple[int, str], Any]]:
    """A name that holds in any process, the optimiser's key, and the layer or PyTorch parameter.

    The key under which a `TorchOptimizer` counts a network's steps has no owner.
    """
    for pipe_name, pipe in trained_pipes(nlp):
        for number, layer in enumerate(pipe.model.walk()):
            place = f"optimizer/{pipe_name}/{number}"
            for name in layer.param_names:
                yield f"{place}/{name}", (layer.id, name), layer
            for index, shim in enumerate(layer.shims):
                if isinstance(shim, PyTorchShim):
                    for name, parameter in [("", None), *shim._model.named_parameters()]:
                        yield f"{place}.{index}/{name}", (shim.id, name), parameter


def _describe_run(nlp: Language, output: Path) -> dict[str, str]:
    """Each setting of the config, and a digest of each file that its data comes from."""
    run = {}
    for keys, value in walk_dict(nlp.config.interpolate()):
        run[".".join(keys)] = repr(value)
        if (
            keys[0] in ("corpora", "initialize")
            and keys[-1] != "cache"
            and isinstance(value, str)
            and value
        ):
            for path in _files(value, output):
                with path.open("rb") as file:
                    run[str(path)] = hashlib.file_digest(file, "sha256").hexdigest()
    return run


def _files(name: str, output: Path) -> list[Path]:
    """The file of this name, or the files in this folder that are not the run's own output."""
    if os.path.isdir(name):
        files = filter(Path.is_file, Path(name).rglob("*"))
        return [path for path in files if output.resolve() not in path.resolve().parents]
    return [Path(name)] if os.path.isfile(name) else []
