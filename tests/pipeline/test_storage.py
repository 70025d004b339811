import copy
import pickle
import subprocess
import sys

import pytest
import spacy
from conftest import START_METHODS, make_nlp, table
from spacy.tokens import Doc, DocBin

from spacy_adacomp.pipeline.state import BUNDLED, WEIGHTS_FILE

TEXT = "The new manager is wonderful. Sadly the service has gone to the dogs."


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin(store_user_data=True).from_bytes(data).get_docs(spacy.blank("en").vocab))


@pytest.mark.parametrize(
    "restore",
    [
        lambda doc: Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: doc.copy(),
        through_docbin,
    ],
)
def test_results_survive(nlp, restore):
    doc = nlp(TEXT)
    restored = restore(doc)
    assert table(restored) == table(doc)
    assert [span.id_ for span in restored.spans["idioms"]] == ["go to the dogs"]
    assert restored[1:4]._.sentiment == doc[1:4]._.sentiment


def test_from_docs_and_as_doc(nlp):
    doc = nlp(TEXT)
    joined = Doc.from_docs([nlp("Hello there."), doc, nlp.make_doc("Never scored.")])
    assert joined[3:-3]._.sentiment == doc._.sentiment
    assert [span.text for span in joined._.idioms] == ["gone to the dogs"]
    assert joined._.sentiment is None
    second = doc[6:].as_doc(copy_user_data=True)
    assert table(second) == table(nlp(second.text))
    assert doc[7:].as_doc(copy_user_data=True)._.sentiment is None


def test_merging_before_or_after(nlp):
    expected = nlp(TEXT)._.sentiment
    for annotate_first in True, False:
        doc = nlp(TEXT) if annotate_first else nlp.make_doc(TEXT)
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[0:3])
            retokenizer.merge(doc[12:14])
        doc = doc if annotate_first else nlp(doc)
        assert doc._.sentiment == pytest.approx(expected, abs=0.05)
        assert [span.text for span in doc._.idioms] == ["gone to the dogs"]
        assert doc[:1]._.phrase_children == ()
        assert all(len(node._.phrase_children) == 2 for node in doc._.phrase_nodes)


def test_a_merge_across_brackets_leaves_a_tree_over_the_tokens(nlp):
    doc = nlp("The new manager is wonderful.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    assert doc[2]._.sentiment is not None
    for node in doc._.phrase_nodes:
        assert [t for child in node._.phrase_children for t in child] == list(node)


def test_running_twice_replaces_the_records(nlp):
    doc = nlp(TEXT)
    assert len(doc.user_data) == 2 and doc._.sentiment is not None
    for token in doc[1:]:
        token.is_sent_start = False
    assert len(nlp(doc).user_data) == 1
    assert doc._.phrase_nodes[0] == doc[:]


@pytest.mark.parametrize("method", START_METHODS)
def test_two_processes_after_a_warm_call_on_two_threads(tmp_path, method):
    script = tmp_path / "run.py"
    script.write_text(f"""
import multiprocessing, spacy, torch
if __name__ == "__main__":
    multiprocessing.set_start_method({method!r})
    torch.set_num_threads(2)
    nlp = spacy.blank("en")
    nlp.add_pipe("adacomp")
    texts = [{TEXT!r} * 20, "", "Fine."] * 2
    for one, two in zip(list(nlp.pipe(texts)), nlp.pipe(texts, n_process=2, batch_size=2)):
        assert abs(one._.sentiment - two._.sentiment) < 1e-4
        for read in lambda doc: doc._.phrase_nodes, lambda doc: doc.spans["idioms"]:
            assert [(s.start, s.end) for s in read(one)] == [(s.start, s.end) for s in read(two)]
""")
    subprocess.run([sys.executable, script], check=True, timeout=180)


def test_a_docbin_opens_after_a_plain_import(nlp, tmp_path):
    doc = nlp(TEXT)
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "docs.spacy")
    code = (
        "import spacy, spacy_adacomp; docs = spacy.tokens.DocBin().from_disk('docs.spacy')\n"
        "print(next(docs.get_docs(spacy.vocab.Vocab()))._.sentiment)"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    assert float(output) == doc._.sentiment


def test_the_pipeline_survives(nlp, tmp_path):
    make_nlp().to_disk(tmp_path)  # never called, so its weights are not yet loaded
    copies = [
        spacy.load(tmp_path),
        make_nlp().from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
        copy.deepcopy(nlp),
    ]
    assert [table(other(TEXT)) for other in copies] == [table(nlp(TEXT))] * 4
    assert (tmp_path / "adacomp" / WEIGHTS_FILE).read_bytes() == (
        BUNDLED / WEIGHTS_FILE
    ).read_bytes()
    assert (BUNDLED / WEIGHTS_FILE).stat().st_size <= 25_000_000
