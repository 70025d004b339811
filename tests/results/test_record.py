"""The record's stored form, and columns beyond those that every model has."""

import numpy as np
import pytest
import srsly
from conftest import ROOT
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_adacomp.pipeline import annotation
from spacy_adacomp.results import doc_scores
from spacy_adacomp.results.record import decode, encode, stored_keys
from spacy_adacomp.results.scores import column_values


def test_the_releases_records_are_written_back_as_they_were():
    docs = DocBin().from_disk(ROOT / "tests/fixtures/format-1/docs.spacy").get_docs(Vocab())
    stored = [(key, doc.user_data[key]) for doc in docs for key in stored_keys(doc, "")]
    assert len(stored) == 4
    for key, fields in stored:
        again = encode(decode(fields, *key[2:])) | {"version": 1}
        assert again == fields
        assert not fields["n_nodes"] or srsly.msgpack_dumps(again) == srsly.msgpack_dumps(fields)


@pytest.fixture
def with_extents(monkeypatch):
    """Each record gains a column that holds each row's own characters."""
    make_records = annotation.make_records

    def make_more(*args):
        records = make_records(*args)
        for record in records:
            record.columns["extents"] = record.offsets.astype(np.float32)
        return records

    monkeypatch.setattr(annotation, "make_records", make_more)


def test_a_further_column_follows_its_rows(nlp, with_extents, monkeypatch):
    def restored(doc):
        data = DocBin(docs=[doc], store_user_data=True).to_bytes()
        return next(DocBin().from_bytes(data).get_docs(Vocab()))

    def check(doc):
        for start in range(3, len(doc) - 2):
            span = doc[start : start + 3]
            assert column_values(span, "", "extents").tolist() == [span.start_char, span.end_char]

    doc = restored(nlp("We came. The plot is not bad at all"))
    assert not all(doc[i : i + 3]._.is_phrase for i in range(3, len(doc) - 2))
    assert column_values(doc[:], "", "extents") is column_values(doc[0], "", "other") is None
    check(doc)
    nlp.get_pipe("adacomp").score_spans(doc[i : i + 3] for i in range(len(doc) - 2))
    monkeypatch.setattr(doc_scores, "COMPOSERS", {})
    check(restored(doc))


def test_a_damaged_further_column_is_refused(nlp, with_extents):
    doc = nlp("A fine film.")
    (fields,) = doc.user_data.values()
    fields["columns"]["extents"] = fields["columns"]["extents"][:-4]
    with pytest.raises(ValueError, match="corrupt"):
        _ = doc._.sentiment
