import inspect
import sys
import textwrap
import threading
import time
import unicodedata
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from conftest import make_nlp, table
from invariants import check_leaves, check_scores, check_tree
from spacy.training import Example

from spacy_adacomp import Annotator, to_dict
from spacy_adacomp.nn.network import TreeNetwork
from spacy_adacomp.pipeline.inputs import BATCH_WORDS
from spacy_adacomp.text.characters import normalise
from spacy_adacomp.text.words import MAX_WORDS
from spacy_adacomp.training.corpus.samples import Sample

REVIEW = (
    "I've seen it twice, and I'm not over the moon: the \"café\" scenes (all six) aren't good. "
    "You can't say they didn't try."
)
ODD = {
    "punctuation": "?!... ,; --",
    "spaces": "\n It  was \n\n\n  fine\t.\r\n\xa0",
    "invisible": "\ufeffgo\u200bod\u200d \u202efilm \u2060",
    "control": "go\x00od \x1b[0m film\x07 \x85 \x7f",
    "url": "See https://example.com/a?b=c&d=<e>#f or mail me@example.com!",
    "html": "<!DOCTYPE html><p class='a'>It was <b>great</b>.<br/><!-- x --> a<b &bogus; &#0;",
    "scripts": "这部电影很好。很好 مرحبا بالعالم Привет नमस्ते 𝒢𝑜𝑜𝒹",
    "joined emoji": "👩‍👩‍👧 🇫🇷 👍🏽 ❤️‍🔥",
}
HUGE = {
    "emoji": "😀 " * 5000,
    "token": "a" * 100_000,
    "stops": "." * 100_000,
    "combining marks": "a" + "\u0301\u0316" * 50_000,
    "a ligature of 18 letters": "\ufdfa" * 100_000,
    "newlines": "Good" + "\n" * 100_000 + "bad",
    "open tags": "<a " * 1000,
}


@pytest.mark.parametrize("text", ODD.values(), ids=ODD)
def test_odd_text(nlp, text):
    doc = nlp(text)
    check_scores(doc)
    check_leaves(doc)
    check_tree(doc)


@pytest.mark.parametrize("text", HUGE.values(), ids=HUGE)
def test_huge_text(nlp, text):
    doc = nlp(text)
    check_scores(doc)
    check_leaves(doc)


def test_combining_marks_take_linear_time():
    def seconds(count):
        start = time.process_time()
        normalise("a" + "\u0301\u0316" * count)
        return time.process_time() - start

    assert seconds(100_000) < 40 * seconds(10_000)  # 100 times, were it quadratic


def test_a_lone_surrogate_never_reaches_the_component(nlp):
    text = "A \ud83d good film."
    with pytest.raises(UnicodeEncodeError):  # spaCy cannot hold one, whatever its components
        spacy.blank("en")(text)
    assert nlp(text.encode(errors="replace").decode())._.sentiment > 0
    rows = Annotator()({"text": [text, "A good film."]})
    assert list(rows["error"]) == ["it holds a broken character", None]
    assert rows["sentiment"][1] > 0


def scores(doc):
    return [doc._.sentiment, doc._.compositionality, *(s._.sentiment for s in doc._.idioms)]


SPELLINGS = {
    "curly": REVIEW.replace("'", "’").replace('"café"', "“café”"),
    "NFD": unicodedata.normalize("NFD", REVIEW),
    "trailing newline": REVIEW + "\n",
    "double spaces": REVIEW.replace(" ", "  "),
    "hard-wrapped": textwrap.fill(REVIEW, 12),
    "hard-wrapped on Windows": textwrap.fill(REVIEW, 20).replace("\n", "\r\n"),
    "zero-width": REVIEW.replace("oo", "o\u200bo"),
    "treebank": "I 've seen it twice , and I 'm not over the moon : the `` café '' scenes -LRB- "
    "all six -RRB- are n't good . You ca n't say they did n't try .",
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings_score_alike(nlp, text):
    assert scores(nlp(text)) == pytest.approx(scores(nlp(REVIEW)), abs=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        'We didn\'t love the cafe\u0301. It was "dull".',
        "We didn&#39;t love the caf&eacute;. It&nbsp;was &quot;dull&quot;.",
        '<p>We <i>didn\'t</i> love the café.</p> <p>It was "dull".</p>',
    ],
)
def test_a_spelling_that_changes_the_tokens_keeps_the_sentences_scores(nlp, text):
    doc = nlp(text)
    plain = nlp('We didn\'t love the café. It was "dull".')
    assert doc._.sentiment == pytest.approx(plain._.sentiment, abs=1e-5)
    check_tree(doc)


def test_a_sentence_of_50000_words_is_scored_whole_in_bounded_batches(nlp, monkeypatch):
    grids, forward = [], TreeNetwork.forward

    def spy(network, batch):
        grids.append(batch.grid.shape)
        return forward(network, batch)

    monkeypatch.setattr(TreeNetwork, "forward", spy)
    doc = nlp.make_doc("the soup was cold and " * 10_000)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + MAX_WORDS // 2)
    try:
        pieces = to_dict(nlp(doc))["sentences"]
    finally:
        sys.setrecursionlimit(limit)
    assert " ".join(piece["text"] for piece in pieces) == doc.text.strip()
    assert len(doc._.phrase_nodes) == 50_000 - len(pieces) and doc._.sentiment < 0
    # So time and memory are linear.
    assert all(longest <= MAX_WORDS and count * longest <= BATCH_WORDS for count, longest in grids)
    assert sum(count * longest for count, longest in grids) < 51_000


def test_a_doc_scores_the_same_twice_and_in_any_batch(nlp):
    texts = [REVIEW, "Fine.", "", "word " * 300, "ha ha " * 40, "😀 " * 100, *ODD.values()]
    alone = [table(nlp(text)) for text in texts]
    assert [table(nlp(text)) for text in texts] == alone
    assert [table(doc) for doc in nlp.pipe(texts)] == alone
    assert [table(doc) for doc in nlp.pipe(texts[::-1], batch_size=3)] == alone[::-1]


def test_threads_share_a_pipeline_from_its_first_call(nlp):
    texts = [*SPELLINGS.values(), *ODD.values()]
    fresh, barrier = make_nlp(), threading.Barrier(4)

    def read(pipeline):
        return [(table(doc), doc[1:4]._.sentiment) for doc in map(pipeline, texts)]

    def work(_):
        barrier.wait()
        return read(fresh)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [read(nlp)] * 4


def test_another_language_gets_one_warning(tmp_path):
    german = spacy.blank("de")
    german.add_pipe("adacomp")
    german.to_disk(tmp_path)
    for pipeline in german, spacy.load(tmp_path):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            docs = [pipeline("Das ist gut."), *pipeline.pipe(["Ja.", "Nein."])]
        assert [doc._.sentiment is not None for doc in docs] == [True] * 3
        (warning,) = caught
        assert "language 'en', but this pipeline's is 'de'" in str(warning.message)


@pytest.mark.filterwarnings("error")
def test_a_model_trained_on_that_language_gets_none(tmp_path):
    german = spacy.blank("de")
    german.add_pipe("adacomp")
    samples = [Sample("Gut.").label("gut"), Sample("Mies.").label("mies")]
    german.initialize(lambda: [Example(german.make_doc(s.text), s.to_doc(german)) for s in samples])
    german.to_disk(tmp_path)
    assert spacy.load(tmp_path)("Gut.")._.sentiment_label == german("Gut.")._.sentiment_label
