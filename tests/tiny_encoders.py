"""Small encoders, and a corpus to start them on."""

from string import ascii_lowercase

import numpy as np
import tokenizers
import torch
import transformers
from conftest import ROOT
from spacy.training import Example
from spacy.vectors import Vectors
from thinc.api import fix_random_seed

from scripts.datasets.treebanks import read_sst
from spacy_adacomp.models.optimizers import make_adamw
from spacy_adacomp.training.corpus.samples import LABEL_VALUES

SAMPLES = list(read_sst(ROOT / "corpus/smoke/sst/train.txt"))
TEXTS = [sample.text for sample in SAMPLES]
CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    **{"width": 16, "depth": 1, "embed_size": 200, "window_size": 1, "maxout_pieces": 2},
    **{"subword_features": True, "pretrained_vectors": None},
}


def examples_of(nlp):
    return [Example(nlp.make_doc(sample.text), sample.to_doc(nlp)) for sample in SAMPLES]


def config_of(kind, **options):
    encoder = {"@architectures": f"spacy_adacomp.{kind}Encoder.v1", **options}
    return {"model": {"encoder": encoder}, "label_values": LABEL_VALUES}


def started(nlp, optimizer=None):
    fix_random_seed(0)
    examples = examples_of(nlp)
    return examples, nlp.initialize(lambda: examples, sgd=optimizer or make_adamw())


def add_vectors(nlp, width):
    words = sorted({token.lower_ for text in TEXTS for token in nlp.make_doc(text)})
    data = np.random.default_rng(0).normal(size=(len(words), width)).astype("f")
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=data, keys=words)
    return nlp


def save_transformer(family, folder, layers=1):
    """A tiny model with its family's kind of tokeniser, and 24 positions."""
    small = {"num_hidden_layers": layers, "num_attention_heads": 2, "hidden_size": 32}
    small |= {"intermediate_size": 32, "max_position_embeddings": 24}
    special = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "<unk>"]
    if family == "roberta":
        backend = tokenizers.ByteLevelBPETokenizer()
        config = transformers.RobertaConfig(**small)
    elif family == "bert":
        # Listed, since the WordPiece trainer's result varies from run to run.
        pieces = [*special, *ascii_lowercase, *(f"##{c}" for c in ascii_lowercase), "the", "."]
        backend = tokenizers.BertWordPieceTokenizer({piece: i for i, piece in enumerate(pieces)})
        config = transformers.BertConfig(**small)
    else:
        backend = tokenizers.SentencePieceBPETokenizer()
        config = transformers.T5Config(d_model=32, d_kv=8, d_ff=32, num_layers=layers, num_heads=2)
    if family != "bert":
        backend.train_from_iterator(TEXTS, min_frequency=1, special_tokens=special)
    backend.post_processor = tokenizers.processors.TemplateProcessing(
        "$A [SEP]" if family == "t5" else "[CLS] $A [SEP]",
        special_tokens=[("[CLS]", 0), ("[SEP]", 2)],
    )
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend._tokenizer, unk_token="[UNK]"
    )
    config.vocab_size = len(tokenizer)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
