"""Weights as safetensors, with a format version and a checksum."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

FORMAT_VERSION = 1
_KEY = "spacy_adacomp"


def fingerprint(state: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(state):
        digest.update(name.encode())
        digest.update(state[name].detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]


def _narrow(tensor: Tensor) -> Tensor:
    """The tensor in 16 bits where that loses nothing."""
    tensor = tensor.detach().cpu().contiguous()
    if tensor.dtype == torch.float32 and torch.equal(half := tensor.half(), tensor):
        return half
    return tensor.clone()


def _checksum(about: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(about).encode())


def dump_weights(state: Mapping[str, Tensor], about: dict[str, Any]) -> bytes:
    header = {
        "format_version": FORMAT_VERSION,
        "fingerprint": fingerprint(state),
        "about_checksum": _checksum(about),
        "about": about,
    }
    tensors = {name: _narrow(tensor) for name, tensor in state.items()}
    return safetensors.torch.save(tensors, metadata={_KEY: json.dumps(header)})


def load_weights(data: bytes) -> tuple[dict[str, Tensor], dict[str, Any], str]:
    """The tensors, the JSON about them, and their fingerprint."""
    try:
        tensors = safetensors.torch.load(data)
        size = int.from_bytes(data[:8], "little")
        header = json.loads(json.loads(data[8 : 8 + size])["__metadata__"][_KEY])
        version = int(header["format_version"])
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"The weights are truncated, corrupt or not adacomp's ({error})."
        ) from None
    if version > FORMAT_VERSION:
        raise ValueError(
            f"The weights have format version {version}, but this release reads up to "
            f"{FORMAT_VERSION}. Upgrade spacy_adacomp."
        )
    state = {name: t.float() if t.dtype == torch.float16 else t for name, t in tensors.items()}
    name, about = fingerprint(state), header.get("about")
    if (name, _checksum(about)) != (header.get("fingerprint"), header.get("about_checksum")):
        raise ValueError("The weights are corrupt: they do not match their checksum.")
    return state, about, name
