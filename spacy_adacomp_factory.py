"""The `adacomp` factory, which spaCy finds through an entry point.

Every `spacy.blank()` and `spacy.load()` in the environment imports this module. It
stands outside the package so that a pipeline that does not use the component pays
nothing for it, and keeps names such as `._.sentiment` free for other plugins.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import Config, Model

#: The architecture of the bundled weights. A saved pipeline keeps its own copy.
BUNDLED_ARCHITECTURE = """
[model]
@architectures = "spacy_adacomp.TreeNetwork.v1"

[model.encoder]
@architectures = "spacy_adacomp.BiLSTMEncoder.v1"
hidden_width = 96
depth = 2

[model.encoder.embedding]
@architectures = "spacy_adacomp.WordEmbedding.v1"
width = 160
vector_width = 300
hash_rows = 64000
hash_width = 48
word_dropout = 0.12

[model.cell]
@architectures = "spacy_adacomp.TreeLSTM.v1"
input_width = 352
hidden_width = 96

[model.cell.update]
@architectures = "spacy_adacomp.Pool.v1"
width = 96
size = 4
beta = 2.0

[model.switch]
@architectures = "spacy_adacomp.Switch.v1"
hidden_width = 96
switch_width = 64
max_length = 5
supervised = true

[model.switch.memory]
@architectures = "spacy_adacomp.IdiomMemory.v1"
input_width = 352
hidden_width = 96
switch_width = 64
vector_width = 32
forgetting = 0.2

[model.bracketer]
@architectures = "spacy_adacomp.SpanScorer.v1"
input_width = 352
hidden_width = 96

[model.heads]

[model.heads.targets]
@architectures = "spacy_adacomp.TargetHead.v1"
width = 64
pool_size = 4

[model.heads.aspects]
@architectures = "spacy_adacomp.AspectHead.v1"
width = 64

[model.heads.expressions]
@architectures = "spacy_adacomp.ExpressionHead.v1"
width = 48
"""


@Language.factory(
    "adacomp",
    assigns=["doc.spans"],
    default_config={
        "model": Config().from_str(BUNDLED_ARCHITECTURE)["model"],
        "parser": {"@misc": "spacy_adacomp.BuiltinParser.v1"},
        "prefix": "",
        "spans_key": "idioms",
        "idiom_threshold": 0.5,
        "idioms_file": None,
        "unlisted_idioms": False,
        "force_idioms": None,
        "score_spans": ["ents"],
        "label_values": None,
        "store_vectors": False,
        "device": None,
        "mixed_precision": False,
        "loss_weights": {},
        "scorer": {"@scorers": "spacy_adacomp.Scorer.v1"},
    },
    default_score_weights={
        "sentiment_acc": 0.25,
        "sentiment_binary_acc": 0.25,
        "phrase_acc": None,
        "bracket_f": 0.1,
        "idiom_acc": 0.4,
        "target_acc": None,
        "aspect_f": None,
    },
)
def make_adacomp(
    nlp: Language,
    name: str,
    model: Model,
    parser: Any,
    prefix: str,
    spans_key: str,
    idiom_threshold: float,
    idioms_file: str | None,
    unlisted_idioms: bool,
    force_idioms: bool | None,
    score_spans: list[str],
    label_values: dict[str, float] | None,
    store_vectors: bool,
    device: str | None,
    mixed_precision: bool,
    loss_weights: dict[str, float],
    scorer: Callable | None,
) -> TrainablePipe:
    from spacy_adacomp.io.idiom_entries import read_idiom_entries
    from spacy_adacomp.pipeline.component import AdaComp
    from spacy_adacomp.pipeline.settings import Settings

    settings = Settings(
        parser=parser,
        prefix=prefix,
        spans_key=spans_key,
        idiom_threshold=idiom_threshold,
        idioms_file=idioms_file,
        read_idioms_file=read_idiom_entries,
        unlisted_idioms=unlisted_idioms,
        force_idioms=force_idioms,
        score_spans=score_spans,
        label_values=label_values,
        store_vectors=store_vectors,
        device=device,
        mixed_precision=mixed_precision,
        loss_weights=loss_weights,
    )
    # A saved pipeline holds its idioms, and must load on a machine without their file or its GPU.
    # While spaCy loads one, `nlp.config` is still the default, which has no [pretraining].
    # What is not checked here is checked when the model is first needed.
    if "pretraining" in nlp.config:
        settings.check_machine()
    return AdaComp(nlp.vocab, model, name, settings=settings, scorer=scorer)
