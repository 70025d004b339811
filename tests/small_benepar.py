"""A benepar model with the layout of `benepar_en3`, small enough to train in a test.

It has T5's real tokenizer, since a character model would hide how benepar fails with T5.
"""

from functools import partial

import nltk
import torch
from transformers import AutoTokenizer, BertConfig, T5Config

from spacy_adacomp.parsers import benepar_model

T5 = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "dropout_rate": 0.0}
BERT = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
BERT |= {"num_hidden_layers": 1, "hidden_dropout_prob": 0.0}
#: The model whose tokenizer each has, and its config.
ENCODERS = {
    "t5": ("google-t5/t5-small", partial(T5Config, **T5)),
    "bert": ("google-bert/bert-base-cased", partial(BertConfig, **BERT)),
}
TREES = [
    "(S (NP (DT The) (JJ old) (NN kettle)) (VP (VBZ leaks)) (. .))",
    "(S (NP (PRP He)) (VP (VBD left)) (. .))",
    "(S (NP (PRP She)) (VP (VBD stayed)) (. .))",
    "(S (VP (VB Buy) (NP (DT a) (JJ new) (NN one))))",
    # No parser would do this, and it cuts across "boil the ocean".
    "(S (NP (PRP They) (VB boil) (DT the)) (VP (NN ocean) (RB daily)) (. .))",
]


class Example:
    def __init__(self, text):
        self.tree = nltk.Tree("TOP", [nltk.Tree.fromstring(text)])
        self.words = self.tree.leaves()
        self.space_after = [after != "." for after in [*self.words[1:], "."]]
        self.pos = self.tree.pos


def build(folder, encoder="t5"):
    """Save a model that has learned TREES, in the format of benepar's releases."""
    benepar_model.import_benepar()
    from benepar.decode_chart import ChartDecoder
    from benepar.nkutil import HParams
    from benepar.parse_chart import ChartParser

    torch.manual_seed(0)
    name, make_config = ENCODERS[encoder]
    tokenizer = AutoTokenizer.from_pretrained(name)
    tokenizer.save_pretrained(folder)
    config = make_config(vocab_size=len(tokenizer))
    config.save_pretrained(folder)

    examples = [Example(text) for text in TREES]
    tags = sorted({tag for example in examples for _, tag in example.pos()})
    dropouts = ["morpho_emb_dropout", "relu_dropout", "residual_dropout", "attention_dropout"]
    hparams = HParams(
        **dict.fromkeys(["use_pretrained", "use_encoder", "predict_tags"], True),
        **dict.fromkeys(["d_model", "d_ff", "d_label_hidden", "d_tag_hidden"], 32),
        **dict.fromkeys(dropouts, 0.0),
        use_chars_lstm=False,
        force_root_constituent=True,
        num_layers=1,
        num_heads=2,
        d_kv=8,
        encoder_max_len=512,
        tag_loss_scale=1.0,
    )
    with benepar_model.special_tokens_restored():
        parser = ChartParser(
            tag_vocab={tag: index for index, tag in enumerate(tags)},
            label_vocab=ChartDecoder.build_vocab([example.tree for example in examples]),
            char_vocab=None,
            hparams=hparams,
            pretrained_model_path=str(folder),
        )
    # Most of the weights, and of the time.
    parser.pretrained_model.get_input_embeddings().requires_grad_(False)
    optimizer = torch.optim.Adam(parser.parameters(), lr=0.01)
    ((_, batch),) = parser.encode_and_collate_subbatches(examples, 500)
    for _ in range(60):
        optimizer.zero_grad()
        parser.compute_loss(batch).backward()
        optimizer.step()

    config.benepar = parser.config
    config.save_pretrained(folder)
    weights = parser.state_dict()
    if encoder == "bert":  # as transformers saved it before 4.31
        weights["pretrained_model.embeddings.position_ids"] = torch.arange(512).unsqueeze(0)
    torch.save(weights, folder / "benepar_model.bin")
