"""When the component runs on the core, and that it then says what PyTorch would."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT, make_nlp, table
from spacy.tokens import Span
from spacy.training import Example

from scripts.datasets.sentence_sets import read_written
from spacy_adacomp.cli.app import main
from spacy_adacomp.core import library

pytestmark = pytest.mark.skipif(not library.instructions(), reason="The core is not in use.")

TEXT = "Mum hit the roof. The soup was not very good, but we called the trip off."


def read_texts():
    samples = read_written(ROOT / "corpus" / "written" / "constructions")
    return [sample.text for sample in samples[::26][:600]]


def runs_on_the_core(nlp):
    shim = nlp.get_pipe("adacomp").ready().shim
    return shim.for_inference() is not shim.network


def test_the_two_paths_agree(nlp, monkeypatch):
    assert runs_on_the_core(nlp)
    monkeypatch.setenv(library.OFF_SWITCH, "1")
    plain = make_nlp()
    assert not runs_on_the_core(plain)
    pairs = list(zip(nlp.pipe(read_texts()), plain.pipe(read_texts()), strict=True))
    for read in (
        lambda doc: doc._.sentiment_label,
        lambda doc: [(span.text, span.id_) for span in doc._.expressions],
        lambda doc: [(span.text, span._.target_label) for span in doc._.aspects],
    ):
        assert sum(read(first) == read(second) for first, second in pairs) >= 0.995 * len(pairs)
    gaps = sorted(abs(first._.sentiment - second._.sentiment) for first, second in pairs)
    assert gaps[int(0.99 * len(gaps))] < 1e-3


def test_a_doc_is_the_same_alone_in_a_batch_and_on_another_thread(nlp):
    texts = read_texts()[:100]
    with ThreadPoolExecutor(3) as threads:
        alone = list(threads.map(nlp, texts))
    for single, batched in zip(alone, nlp.pipe(texts), strict=True):
        assert table(single, 1e-6) == table(batched, 1e-6)


def test_new_weights_are_packed_again(monkeypatch):
    nlp = make_nlp()
    before, reference = nlp(TEXT)._.sentiment, nlp.make_doc(TEXT)
    reference.spans["gold_sentiment"] = [Span(reference, 0, len(reference), "very positive")]
    optimizer = nlp.resume_training()
    for _ in range(3):
        nlp.update([Example(nlp.make_doc(TEXT), reference)], sgd=optimizer)
    after = nlp(TEXT)._.sentiment
    monkeypatch.setenv(library.OFF_SWITCH, "1")
    assert after > before + 0.05
    assert make_nlp().from_bytes(nlp.to_bytes())(TEXT)._.sentiment == pytest.approx(after, abs=1e-3)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda item: pickle.loads(pickle.dumps(item))])
def test_a_copy_packs_its_own_weights(nlp, clone):
    expected = table(nlp(TEXT))
    pipe = clone(nlp.get_pipe("adacomp"))
    assert table(pipe(nlp.make_doc(TEXT))) == expected


def test_a_hook_runs_for_as_long_as_it_is_there():
    nlp, calls = make_nlp(), []
    before = nlp(TEXT)._.sentiment
    encoder = nlp.get_pipe("adacomp").state.shim.network.encoder
    with encoder.leftward[1].register_forward_hook(lambda *_: calls.append(1)):
        assert nlp(TEXT)._.sentiment == pytest.approx(before, abs=1e-3) and calls
    assert runs_on_the_core(nlp)


def test_the_version_names_the_path(capsys, monkeypatch, tmp_path):
    def version():
        with pytest.raises(SystemExit, match="0"):
            main(["--version"])
        return capsys.readouterr().out

    assert f"compiled core ({library.instructions()})" in version()
    monkeypatch.setattr(library, "FOLDER", tmp_path)
    assert "PyTorch alone" in version() and make_nlp()(TEXT)._.sentiment < 0
