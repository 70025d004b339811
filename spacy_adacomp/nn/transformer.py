"""A Hugging Face model as the encoder. Needs the extra `transformers`."""

import json
import math
from itertools import takewhile
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from .batch import Batch, Source, batches_by_length
from .encoders import Encoder
from .pieces import PieceSplitter, Windows
from .tensors import from_bytes, send, take, to_bytes

#: Pieces in one pass on a CPU, padding included. More would mostly add padding.
_CPU_PIECES = 384
#: Not cuDNN's, which builds a plan for each new shape of batch.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class TransformerEncoder(Encoder):
    """A word is the mean of its pieces in the last layer, beside their mean embedding.

    The second half is a context-free path, as in `BiLSTMEncoder`. `name` is read only
    when training starts. From then on the model's config and tokeniser are part of the
    weights, so loading them needs neither the network nor the original folder.

    Args:
        name: A model on the Hugging Face Hub, or a folder.
        window: The most pieces that it reads at once, unless its own limit is lower.
        learn_rate_scale: Its learning rate, as a share of the optimiser's. 0 freezes it.
        frozen_layers: How many of its lowest layers do not train, nor then do its embeddings.
            The backward pass stops above them.
        dropped_layers: How many of its highest layers are left out, to save time.
    """

    def __init__(
        self,
        *,
        name: str,
        window: int = 256,
        learn_rate_scale: float = 0.03,
        frozen_layers: int = 0,
        dropped_layers: int = 0,
    ) -> None:
        super().__init__()
        if not 0 <= learn_rate_scale < math.inf:
            raise ValueError(f"learn_rate_scale must be 0 or more, but got {learn_rate_scale}.")
        if frozen_layers < 0:
            raise ValueError(f"frozen_layers must be 0 or more, but got {frozen_layers}.")
        self.name, self.window, self.frozen_layers = name, window, frozen_layers
        self.learn_rate_scale, self.dropped_layers = learn_rate_scale, dropped_layers
        self.model: Any = None
        self._description = b""

    @property
    def pretrained(self) -> nn.Module | None:
        return self.model

    def start(self, source: Source) -> None:
        transformers = _import_transformers()
        try:
            model = transformers.AutoModel.from_pretrained(self.name, trust_remote_code=False)
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                self.name, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            raise ValueError(
                f"Cannot load the transformer {self.name!r}, which must be a model on the "
                f"Hugging Face Hub or a folder from `save_pretrained`. {error}"
            ) from error
        # Where a folder has no tokeniser, transformers may make one of special tokens alone.
        if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError(f"The transformer {self.name!r} has no usable tokenizer.json.")
        if not 0 <= self.dropped_layers < model.config.num_hidden_layers:
            raise ValueError(
                f"dropped_layers is {self.dropped_layers}, but {self.name!r} has "
                f"{model.config.num_hidden_layers} layers."
            )
        model.config.num_hidden_layers -= self.dropped_layers
        # Models like RoBERTa keep their first two positions for padding.
        positions = getattr(model.config, "max_position_embeddings", 0) - 2
        description = {
            "config": model.config.to_dict() | {"_name_or_path": ""},
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "limit": min(tokenizer.model_max_length, positions if positions > 0 else math.inf),
            "filler": tokenizer.unk_token_id or 0,
        }
        # Building it as a saved pipeline will means that the two cannot differ.
        self.set_extra_state(from_bytes(json.dumps(description).encode()))
        weights = _encoding_half(model).state_dict()
        self.model.load_state_dict({name: weights[name] for name in self.model.state_dict()})

    def get_extra_state(self) -> Tensor:
        return from_bytes(self._description)

    def set_extra_state(self, state: Tensor) -> None:
        """Build the model. PyTorch calls this before it loads the model's tensors."""
        if (data := to_bytes(state)) == self._description:
            return
        transformers = _import_transformers()
        from tokenizers import Tokenizer

        description = json.loads(data)
        self.splitter = PieceSplitter(
            Tokenizer.from_str(description["tokenizer"]),
            window=min(self.window, description["limit"]),
            filler=description["filler"],
        )
        config = transformers.AutoConfig.for_model(**description["config"])
        model = transformers.AutoModel.from_config(config, trust_remote_code=False)
        self.model = _encoding_half(model).float().train(self.training)
        self.model.requires_grad_(self.learn_rate_scale > 0)
        if self.frozen_layers:
            self._freeze_lowest_layers()
        self.width = config.hidden_size + self.model.get_input_embeddings().embedding_dim
        self._description = data

    def _freeze_lowest_layers(self) -> None:
        stacks = (module for module in self.model.modules() if isinstance(module, nn.ModuleList))
        layers = next(stacks, nn.ModuleList())
        if self.frozen_layers >= len(layers):
            raise ValueError(
                f"frozen_layers is {self.frozen_layers}, but {self.name!r} has {len(layers)} "
                "layers. To freeze them all, set learn_rate_scale to 0."
            )
        first = next(layers[self.frozen_layers].parameters())
        for parameter in takewhile(lambda each: each is not first, self.model.parameters()):
            parameter.requires_grad_(False)

    def forward(self, batch: Batch) -> Tensor:
        windows = self.splitter(batch)
        table = self.model.get_input_embeddings().weight
        states = self._read(windows, table.device).flatten(0, 1)
        alone = take(table, windows.ids.ravel()[windows.places])
        pieces = torch.cat([_standard(take(states, windows.places)), _standard(alone)], dim=1)
        owners = send(np.repeat(np.arange(len(batch.words)), windows.counts), table.device)
        sums = pieces.new_zeros(len(batch.words), self.width).index_add(0, owners, pieces)
        return sums / send(windows.counts, table.device).unsqueeze(1)

    def _read(self, windows: Windows, device: torch.device) -> Tensor:
        """(windows, longest, width). A CPU pays for padding, so it reads like lengths together."""
        lengths = windows.mask.sum(axis=1).tolist()
        groups = list(batches_by_length(lengths, _CPU_PIECES if device.type == "cpu" else math.inf))
        parts = []
        for rows in groups:
            longest = lengths[rows[-1]]
            ids, mask = (send(a[rows, :longest], device) for a in (windows.ids, windows.mask))
            with sdpa_kernel(_ATTENTION):
                states = self.model(input_ids=ids, attention_mask=mask)[0]
            parts.append(nn.functional.pad(states, (0, 0, 0, max(lengths) - longest)))
        return take(torch.cat(parts), np.concatenate(groups).argsort())


def _standard(vectors: Tensor) -> Tensor:
    """Models differ a hundredfold in the scale of their vectors."""
    return nn.functional.layer_norm(vectors.float(), vectors.shape[1:])


def _encoding_half(model: Any) -> Any:
    return model.get_encoder() if model.config.is_encoder_decoder else model


def _import_transformers() -> Any:
    try:
        import transformers
    except ImportError as error:
        raise ImportError(
            'TransformerEncoder needs an extra: pip install "spacy_adacomp[transformers]"'
        ) from error
    return transformers
