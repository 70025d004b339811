"""What a component has learned, and how that is started, saved and loaded."""

import copy
import json
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import safetensors.torch
import srsly
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..heads import Head
from ..heads.brackets import BracketHead
from ..heads.idioms import IdiomHead
from ..heads.sentiment import SentimentHead
from ..idioms.idiom_list import IdiomList, Snapshot
from ..idioms.kinds import KINDS
from ..models.architectures import get_shim
from ..nn.batch import Source
from ..nn.devices import MissingDevice, find_device
from ..nn.word_table import WordTable
from ..results.record import Origin
from ..saving import write_files
from ..sentiment_scale import SENTENCE_POWER, UNSTATED_POWER
from ..text.doc_words import DocWords
from .memory_rows import MemoryEntry, fill_memory, read_memory_entries
from .relabeling import restart_classifier
from .settings import CHANGE_DEVICE, Settings, values_in_order
from .setups import name_setup

BUNDLED = Path(__file__).parent.parent / "bundled"
WEIGHTS_FILE = "model.safetensors"
IDIOMS_FILE = "user_idioms.json"
_lock = threading.RLock()


class ModelState:
    """The network with its labels and idioms. Until it is given any, they are the bundled."""

    def __init__(self, vocab: Vocab, model: Model, settings: Settings) -> None:
        self.vocab = vocab
        self.shim = get_shim(model)
        self.settings = settings
        self.is_loaded = False
        self.labels: list[str] = []
        self.values: list[float] | None = None
        self.sentence_power = SENTENCE_POWER  # saved with the weights, which learned under it
        self.heads = self._make_heads()
        settings.check_loss_weights([name for head in self.heads for name in head.loss_weights])
        self.idioms = IdiomList()
        self.language = vocab.lang  # of the text that the model was trained on
        self._language_checked = False
        self._trained_values: Mapping[str, float] | None = None
        self._last_setup: tuple[object, str] = None, ""
        #: The idioms and the threshold behind each origin that this has put on a Doc.
        self._setups: dict[Origin, tuple[Snapshot, float]] = {}
        # Not checked yet: the setting may be a saved pipeline's, from another machine.
        self._wanted_device = settings.device
        # A saved pipeline holds its idioms, and must load where this file does not exist.
        self._unread_file = settings.idioms_file
        if self._unread_file is not None and Path(self._unread_file).exists():
            self._read_idioms_file()

    def _make_heads(self) -> list[Head]:
        network = self.shim.network
        has_valences = network.switch is not None and network.switch.memory.has_valences
        return [
            SentimentHead(
                network.classifier,
                self.labels,
                self.values,
                has_stand_ins=has_valences,
                sentence_power=self.sentence_power,
            ),
            BracketHead(network.bracketer),
            IdiomHead(network.switch),
            *cast(Iterable[Head], network.configured_heads.values()),
        ]

    @property
    def trained_heads(self) -> list[Head]:
        """The heads, less any added one that has no weights yet."""
        network = self.shim.network
        waiting = [h for name, h in network.configured_heads.items() if name not in network.heads]
        return [head for head in self.heads if head not in waiting]

    @property
    def loss_weights(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for head in self.heads:
            weights.update(head.loss_weights)
        return weights | self.settings.loss_weights

    def _read_idioms_file(self) -> None:
        if self._unread_file is not None:
            self.idioms.add(self.settings.read_idioms_file(self._unread_file))
            self._unread_file = None

    def _move_to_device(self, saved_device: str | None = None) -> None:
        """A missing GPU is an error, unless the setting only came along with saved weights."""
        with _lock:
            if self._wanted_device is None:
                return
            try:
                self.shim.network.to(find_device(self._wanted_device))
            except MissingDevice as error:
                if self._wanted_device != saved_device:
                    raise MissingDevice(f"{error} {CHANGE_DEVICE}") from None
                warnings.warn(
                    f"{error} The adacomp component that was saved with that `device` setting "
                    f"will run on {self.shim.device} instead.",
                    stacklevel=2,
                )
            self._wanted_device = None

    def with_weights(self) -> "ModelState":
        """Load the bundled model, unless there is another."""
        if not self.is_loaded:
            with _lock:
                if not self.is_loaded:
                    self._load_bundled()
        return self

    def ready(self) -> "ModelState":
        """Take the steps that wait in case a saved model is about to be loaded."""
        self._read_idioms_file()
        self._move_to_device()
        return self.with_weights()

    @contextmanager
    def overriding(self, **settings: Any) -> Iterator[None]:
        """Use some other settings for a while."""
        usual = self.settings
        self.settings = replace(usual, **settings)
        try:
            yield
        finally:
            self.settings = usual

    def origin(self) -> Origin:
        """What a record that is made now says of this component."""
        weights, threshold = self.shim.fingerprint, self.settings.idiom_threshold
        inputs, setup = self._last_setup
        if inputs != (weights, self.idioms.digest, threshold):
            setup = name_setup(self.shim.network, self.idioms, threshold)
            self._last_setup = (weights, self.idioms.digest, threshold), setup
        values = None if self.values is None else tuple(self.values)
        origin = Origin(weights, tuple(self.labels), values, setup, self.sentence_power)
        if origin not in self._setups:
            self._setups[origin] = self.idioms.snapshot(), threshold
        return origin

    def matching(self, origin: Origin) -> "ModelState | None":
        """This state as it was when it made such records. None if it cannot make them."""
        present = self.origin()
        if origin in (present, present._replace(setup=None)):
            return self
        if origin not in self._setups or origin._replace(setup=present.setup) != present:
            return None
        earlier = copy.copy(self)
        snapshot, threshold = self._setups[origin]
        earlier.idioms = snapshot.idioms
        earlier.settings = replace(self.settings, idiom_threshold=threshold)
        return earlier

    def _load_bundled(self) -> None:
        try:
            weights = (BUNDLED / WEIGHTS_FILE).read_bytes()
            about = self.shim.load(weights, skip_other_heads=True)
        except (ValueError, OSError) as error:
            raise ValueError(
                "The adacomp component is not trained, and cannot use the bundled weights. "
                "Call nlp.initialize() with examples that carry gold, or load a trained pipeline."
            ) from error
        self._take(about)

    def _take(self, about: Mapping[str, Any]) -> None:
        """Read the JSON that is stored with the weights."""
        power = about.get("sentence_power", UNSTATED_POWER)
        self._describe(about["labels"], about["label_values"], power)
        kinds = [KINDS[int(digit)] for digit in about.get("kinds", "")]
        self.idioms = self.idioms.for_model(about["idioms"], kinds)
        self.language = about["language"]
        self._language_checked = False

    def check_language(self) -> None:
        """Warn once if the pipeline's language is not the model's."""
        if self._language_checked:
            return
        self._language_checked = True
        if self.language and self.vocab.lang not in ("", self.language):
            warnings.warn(
                f"The adacomp model was trained on the language {self.language!r}, but this "
                f"pipeline's is {self.vocab.lang!r}. Its scores will mean little unless you train "
                "it on that language.",
                stacklevel=2,
            )

    def _describe(
        self,
        labels: list[str],
        label_values: Mapping[str, float] | None,
        sentence_power: float = SENTENCE_POWER,
    ) -> None:
        self.values = values_in_order(labels, self.settings.label_values or label_values)
        self.labels = list(labels)
        self._trained_values = label_values
        self.sentence_power = sentence_power
        self.heads = self._make_heads()
        self.is_loaded = True

    def start(
        self,
        labels: list[str],
        label_values: Mapping[str, float] | None,
        word_table: Path | None,
        idioms: Path | None,
        docs: Sequence[Doc],
    ) -> None:
        """Begin with random weights. Some parts find their shapes from the training `docs`."""
        self._move_to_device()
        network = self.shim.network
        entries = [] if idioms is None else read_memory_entries(idioms)
        # Bad labels or a bad encoder must be found while the present model is still whole.
        values_in_order(labels, self.settings.label_values or label_values)
        source = Source(self.vocab, docs[:10], (DocWords(doc).words for doc in docs))
        self.shim.reset(source)
        self._describe(labels, label_values)
        network.classifier.start(len(labels))
        self.idioms = self.idioms.for_model(())
        self._fill_memory(entries)
        network.finish_start(source)
        for module in network.modules():
            if isinstance(module, WordTable) and word_table is not None:
                module.load_state_dict(safetensors.torch.load_file(word_table))

    def take_inventory(self, idioms: Path) -> None:
        """Keep the network, and give it another file's expressions to look for."""
        self._fill_memory(read_memory_entries(idioms))
        self.shim.forget_fingerprint()

    def _fill_memory(self, entries: list[MemoryEntry]) -> None:
        if (switch := self.shim.network.switch) is not None:
            fill_memory(switch.memory, self.idioms, entries)
        forms, kinds = [entry.form for entry in entries], [entry.kind for entry in entries]
        self.idioms = self.idioms.for_model(forms, kinds)

    def relabel(
        self, labels: list[str], label_values: Mapping[str, float] | None, places: list[float]
    ) -> None:
        """Keep the network, and give it a classifier for these labels if they are new.

        Args:
            places: Where each label lies on a scale from negative to positive.
        """
        if set(labels) == set(self.labels):
            self._describe(self.labels, label_values or self._trained_values)
        else:
            old_values = self.values
            self._describe(labels, label_values)
            restart_classifier(self.shim.network.classifier, old_values, places)
            self.shim.forget_fingerprint()

    def to_parts(self, exclude: Iterable[str]) -> dict[str, bytes]:
        self.ready()
        parts = {}
        if "model" not in exclude:
            about: dict[str, Any] = {"labels": self.labels, "label_values": self._trained_values}
            about["language"] = self.language
            about["sentence_power"] = self.sentence_power
            if self.settings.device is not None:
                about["device"] = self.settings.device
            about["kinds"] = "".join(str(KINDS.index(kind)) for kind in self.idioms.kinds)
            parts[WEIGHTS_FILE] = self.shim.dump(about | {"idioms": self.idioms.forms})
        if "idioms" not in exclude:
            changes = self.idioms.changes() | {"idioms_file": self.settings.idioms_file}
            parts[IDIOMS_FILE] = json.dumps(changes, indent=1).encode()
        return parts

    def _load(self, weights: bytes) -> dict[str, Any]:
        """PyTorch copies what fits before it raises, so a failure puts the old weights back."""
        earlier = copy.deepcopy(self.shim.network.state_dict()) if self.is_loaded else None
        try:
            about = self.shim.load(weights)
            self._take(about)
        except ValueError:
            if earlier is not None:
                self.shim.network.load_weights(earlier)
                self.shim.forget_fingerprint()
            raise
        return about

    def from_parts(self, parts: Mapping[str, bytes], exclude: Iterable[str]) -> None:
        """Both parts are checked before either is taken."""
        if "model" not in exclude and WEIGHTS_FILE not in parts:
            raise ValueError(f"It has no {WEIGHTS_FILE}.")
        has_idioms = "idioms" not in exclude and IDIOMS_FILE in parts
        saved = _read_user_idioms(parts[IDIOMS_FILE]) if has_idioms else None
        if "model" not in exclude:
            self._move_to_device(self._load(parts[WEIGHTS_FILE]).get("device"))
        if saved is not None:
            idioms, saved_file = saved
            self.idioms = idioms.for_model(self.idioms.forms, self.idioms.kinds)
            # A file other than the one that was saved is an override, and adds to the list.
            file = self.settings.idioms_file
            self._unread_file = file if file != saved_file else None
            self._read_idioms_file()

    def from_bytes(self, data: bytes, exclude: Iterable[str]) -> None:
        try:
            parts = dict(srsly.msgpack_loads(data))
        except (ValueError, TypeError):
            raise ValueError("Cannot load adacomp: the bytes are truncated or corrupt.") from None
        try:
            self.from_parts(parts, exclude)
        except ValueError as error:
            raise ValueError(f"Cannot load adacomp from bytes. {error}") from None

    def to_disk(self, folder: Path, exclude: Iterable[str]) -> None:
        """Each file is replaced in one step, so a failed save leaves the earlier model whole."""
        folder.mkdir(parents=True, exist_ok=True)
        write_files({folder / name: data for name, data in self.to_parts(exclude).items()})

    def from_disk(self, folder: Path, exclude: Iterable[str]) -> None:
        files = [folder / WEIGHTS_FILE, folder / IDIOMS_FILE]
        try:
            self.from_parts({f.name: f.read_bytes() for f in files if f.exists()}, exclude)
        except ValueError as error:
            raise ValueError(f"Cannot load adacomp from {folder}. {error}") from None


def _read_user_idioms(data: bytes) -> tuple[IdiomList, str | None]:
    """A user's changes to the list, and the `idioms_file` that some of them came from."""
    try:
        changes = json.loads(data)
        idioms = IdiomList(removed=changes["removed"])
        idioms.add(changes["added"])
        return idioms, changes["idioms_file"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"Its {IDIOMS_FILE} is truncated or corrupt ({error}).") from None
