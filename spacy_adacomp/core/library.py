"""Loading the build of `src` that suits this processor, and what its functions take."""

import ctypes
import os
from ctypes import POINTER, c_int64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

FOLDER = Path(__file__).parent / "compiled"
#: If this variable is set, PyTorch runs in the core's place.
OFF_SWITCH = "ADACOMP_NO_CORE"


def _fields(integers: str = "", pointers: str = "") -> list[tuple[str, Any]]:
    return [(name, c_int64) for name in integers.split()] + [
        (name, c_void_p) for name in pointers.split()
    ]


class LinearStruct(ctypes.Structure):
    _fields_ = _fields("inputs outputs", "weights scales bias")


def _layers(names: str) -> list[tuple[str, Any]]:
    return [(name, LinearStruct) for name in names.split()]


class ForestStruct(ctypes.Structure):
    _fields_ = _fields("n_levels", "level_sizes starts ends trees children")


class SentencesStruct(ctypes.Structure):
    _fields_ = _fields("count longest", "lengths")


class EmbeddingStruct(ctypes.Structure):
    _fields_ = _fields("n_parts hash_rows hash_width", "codes centroids features") + _layers(
        "project"
    )


class MemoryStruct(ctypes.Structure):
    _fields_ = _fields(pointers="vectors valences rated") + _layers(
        "meaning words query hidden evidence prior"
    )


class CellStruct(ctypes.Structure):
    _fields_ = _fields("width pool_size") + _layers("word phrase")


class SwitchStruct(ctypes.Structure):
    _fields_ = _fields("max_length mixes_cell") + _layers("whole hidden output")


class CandidatesStruct(ctypes.Structure):
    _fields_ = _fields(pointers="of_node meaning rated evidence verdicts")


class StatesStruct(ctypes.Structure):
    _fields_ = _fields(pointers="h c mixture logits alpha")


class DescentStruct(ctypes.Structure):
    _fields_ = _fields("pool_size") + _layers("root sides child")


_LINEAR, _CELL, _FOREST = POINTER(LinearStruct), POINTER(CellStruct), POINTER(ForestStruct)
_SENTENCES, _ARRAY, _INT = POINTER(SentencesStruct), c_void_p, c_int64
_KERNELS: dict[str, list[Any]] = {
    "linear": [_LINEAR, _ARRAY, _INT, _ARRAY],
    "embed": [POINTER(EmbeddingStruct), _ARRAY, _ARRAY, _INT, _ARRAY],
    "score_spans": [_LINEAR, _LINEAR, _ARRAY, _INT, _SENTENCES, _ARRAY, _ARRAY],
    "score_links": [_LINEAR, _LINEAR, _ARRAY, _INT, _SENTENCES, _ARRAY, _ARRAY],
    "point": [_LINEAR, _INT, _INT, _SENTENCES, _ARRAY, _ARRAY],
    "lstm": [_LINEAR, _ARRAY, _ARRAY, _ARRAY, _INT, _INT, _ARRAY],
    "recall": [POINTER(MemoryStruct), _ARRAY, _INT, _ARRAY, _ARRAY, _INT, _ARRAY, _ARRAY, _ARRAY],
    "decode": [_ARRAY, _INT, _ARRAY, _ARRAY, _ARRAY, _INT, _INT, _ARRAY],
    "leaves": [_CELL, _ARRAY, _INT, _ARRAY, _ARRAY],
    "sweep": [
        *(_CELL, POINTER(SwitchStruct), POINTER(CandidatesStruct)),
        *(_FOREST, POINTER(StatesStruct)),
    ],
    "descend": [POINTER(DescentStruct), _FOREST, _ARRAY, _INT, _ARRAY, _INT, _ARRAY],
}


def instructions() -> str | None:
    """The build that is in use: "avx512", "avx2" or "baseline". None where PyTorch runs."""
    capability = torch.backends.cpu.get_cpu_capability().lower()
    name = capability if capability in ("avx512", "avx2") else "baseline"
    is_usable = (FOLDER / f"{name}.bin").exists() and not os.environ.get(OFF_SWITCH)
    return name if is_usable else None


@cache
def load(path: Path) -> ctypes.CDLL:
    """ctypes releases the GIL for each call."""
    library = ctypes.CDLL(str(path))
    for name, arguments in _KERNELS.items():
        kernel = getattr(library, name)
        kernel.argtypes, kernel.errcheck = arguments, _check_memory
    return library


def find_library() -> ctypes.CDLL | None:
    return load(FOLDER / f"{name}.bin") if (name := instructions()) else None


def _check_memory(failed: Any, *_: Any) -> Any:
    if failed:
        raise MemoryError("The compiled core of adacomp ran out of memory.")


def floats(tensor: Tensor) -> int:
    """The address of a tensor, which the caller must keep until the kernel returns."""
    if tensor.dtype is not torch.float32 or not tensor.is_cpu or not tensor.is_contiguous():
        raise TypeError(f"A kernel needs contiguous float32 on the CPU, but got {tensor.type()}.")
    return tensor.data_ptr()


def address(array: np.ndarray, dtype: type = np.int64) -> int:
    """The same for an array."""
    if array.dtype != dtype or not array.flags.c_contiguous:
        raise TypeError(f"A kernel needs contiguous {dtype.__name__}, but got {array.dtype}.")
    return array.ctypes.data
