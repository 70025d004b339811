"""The systems that the benchmarks compare. Each gives texts a sentiment from -1 to 1."""

import hashlib
import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import spacy
import torch
import vaderSentiment.vaderSentiment as vader
from spacy.language import Language
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from scripts.measure.answers import Model, as_model

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


class System(NamedTuple):
    score: Callable[[list[str]], list[float]]
    megabytes: float  # of its weights or its lexicon
    version: str  # changes with its scores
    answer: Model | None = None  # if it gives labels too


def from_pipeline(nlp: Language) -> System:
    data = nlp.get_pipe("adacomp").to_bytes()
    digest = hashlib.sha256(data).hexdigest()
    return System(
        lambda texts: [doc._.sentiment for doc in nlp.pipe(texts)],
        len(data) / 1e6,
        digest,
        as_model(nlp),
    )


def _from_logits(logits: Callable[..., torch.Tensor]) -> Callable[[list[str]], list[float]]:
    """In length-sorted batches of 32."""
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    tokenizer = AutoTokenizer.from_pretrained(DISTILBERT)

    @torch.inference_mode()
    def score(texts: list[str]) -> list[float]:
        encoded = tokenizer(texts, truncation=True)["input_ids"]
        scores = torch.empty(len(texts))
        for rows in torch.tensor(list(map(len, encoded))).argsort().split(32):
            batch = tokenizer.pad({"input_ids": [encoded[i] for i in rows]}, return_tensors="pt")
            scores[rows] = 2 * logits(**batch).softmax(dim=1)[:, 1] - 1
        return scores.tolist()

    return score


def load_distilbert() -> System:
    model = AutoModelForSequenceClassification.from_pretrained(DISTILBERT).eval()
    size = sum(parameter.nbytes for parameter in model.parameters())
    return System(_from_logits(lambda **batch: model(**batch).logits), size / 1e6, DISTILBERT)


def load_distilbert_int8() -> System:
    """Quantised by ONNX Runtime, with its default settings, and run by it."""
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    model = AutoModelForSequenceClassification.from_pretrained(
        DISTILBERT, attn_implementation="eager"
    )
    example = {
        name: torch.ones(2, 3, dtype=torch.int64) for name in ("input_ids", "attention_mask")
    }
    example["attention_mask"][0, -1] = 0  # or the trace would leave out the mask
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with TemporaryDirectory() as folder:
        exported, quantised = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        axes = {name: {0: "texts", 1: "pieces"} for name in example}
        torch.onnx.export(
            model.eval(),
            (),
            exported,
            kwargs=example,
            input_names=[*axes],
            dynamic_axes=axes,
            dynamo=False,
        )
        quantize_dynamic(exported, quantised)
        session, size = onnxruntime.InferenceSession(quantised, options), quantised.stat().st_size

    def logits(**batch: torch.Tensor) -> torch.Tensor:
        return torch.from_numpy(session.run(None, {name: batch[name].numpy() for name in axes})[0])

    return System(_from_logits(logits), size / 1e6, f"{DISTILBERT} int8 {onnxruntime.__version__}")


def load_vader() -> System:
    analyzer = vader.SentimentIntensityAnalyzer()
    size = sum(path.stat().st_size for path in Path(vader.__file__).parent.glob("*.txt"))
    return System(
        lambda texts: [analyzer.polarity_scores(t)["compound"] for t in texts],
        size / 1e6,
        f"VADER {version('vaderSentiment')}",
    )


def load_textblob() -> System:
    """Through spacytextblob, whose import registers its factory."""
    import spacytextblob.spacytextblob  # noqa: F401
    import textblob.en

    nlp = spacy.blank("en")
    nlp.add_pipe("spacytextblob")
    size = Path(textblob.en.__file__).with_name("en-sentiment.xml").stat().st_size
    return System(
        lambda texts: [doc._.blob.polarity for doc in nlp.pipe(texts)],
        size / 1e6,
        f"TextBlob {version('textblob')}",
    )


def load_rivals() -> dict[str, System]:
    return {
        "DistilBERT": load_distilbert(),
        "DistilBERT, int8": load_distilbert_int8(),
        "VADER": load_vader(),
        "TextBlob": load_textblob(),
    }
