"""What users stored with any release must open, and what is damaged must be refused."""

import json
import pickle
import shutil
from pathlib import Path

import pytest
import spacy
from conftest import make_nlp, table
from fixtures.write import describe
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_adacomp.core.library import OFF_SWITCH
from spacy_adacomp.heads.gold import gold_labels
from spacy_adacomp.models import weights
from spacy_adacomp.pipeline.state import IDIOMS_FILE, WEIGHTS_FILE
from spacy_adacomp.results import doc_scores, record
from spacy_adacomp.training.corpus.user_corpus import read_docs, read_labels

FIXTURES = Path(__file__).parent.parent / "fixtures"
NEWEST = max(weights.FORMAT_VERSION, record.FORMAT_VERSION)
each_format = pytest.mark.parametrize(
    "folder", [FIXTURES / f"format-{n + 1}" for n in range(NEWEST)], ids=lambda path: path.name
)


def expected(folder, tolerance=1e-4):
    docs = json.loads((folder / "expected.json").read_bytes())
    return [doc | {"numbers": pytest.approx(doc["numbers"], abs=tolerance)} for doc in docs]


@each_format
@pytest.mark.parametrize(("core_is_off", "tolerance"), [("1", 1e-4), ("", 1e-3)])
def test_a_saved_pipeline_opens(folder, monkeypatch, core_is_off, tolerance):
    monkeypatch.setenv(OFF_SWITCH, core_is_off)
    docs = spacy.load(folder / "pipeline").pipe(doc["text"] for doc in expected(folder))
    assert [describe(doc) for doc in docs] == expected(folder, tolerance)


@each_format
def test_annotated_docs_open_without_a_model(folder, monkeypatch):
    monkeypatch.setattr(doc_scores, "COMPOSERS", {})
    docs = DocBin().from_disk(folder / "docs.spacy").get_docs(Vocab())
    assert [describe(doc) for doc in docs] == expected(folder)


@each_format
def test_a_corpus_opens(folder):
    docs = read_docs(folder / "corpus/train.spacy", Vocab())
    assert {doc.text: [gold.labels for gold in gold_labels(doc)] for doc in docs} == {
        "The soup was good.": [["positive"]],
        "It was dull.": [["negative"]],
        "We ate.": [["neutral"]],
    }
    values = read_labels(folder / "corpus/labels.json").label_values
    assert values == {"negative": -1, "neutral": 0, "positive": 1}


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(FIXTURES / "format-1/pipeline", tmp_path / "pipeline")


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        (WEIGHTS_FILE, lambda data: b"", "truncated"),
        (WEIGHTS_FILE, lambda data: data[:-100], "truncated"),
        (WEIGHTS_FILE, lambda data: data[:-1] + bytes([data[-1] ^ 1]), "checksum"),
        (WEIGHTS_FILE, lambda data: data.replace(b"negative", b"megative"), "checksum"),
        (WEIGHTS_FILE, lambda data: data.replace(b'ion\\": 1', b'ion\\": 9'), "version 9.*Upgrade"),
        (WEIGHTS_FILE, lambda data: data.replace(b'ion\\": 1', b'ion\\":[]'), "corrupt"),
        (IDIOMS_FILE, lambda data: data[:-20], f"{IDIOMS_FILE} is truncated"),
        (IDIOMS_FILE, lambda data: b"[]", f"{IDIOMS_FILE} is truncated"),
        (IDIOMS_FILE, lambda data: data.replace(b"-0.5", b"-5.0"), "from -1 to 1"),
    ],
)
def test_a_damaged_file_is_refused_by_name(saved, name, damage, message):
    path = saved / "adacomp" / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=f"Cannot load adacomp from .*pipeline.*{message}"):
        spacy.load(saved)


def test_missing_weights_are_not_replaced_by_the_bundled_ones(saved):
    (saved / "adacomp" / WEIGHTS_FILE).unlink()
    with pytest.raises(ValueError, match=f"has no {WEIGHTS_FILE}"):
        spacy.load(saved)


def test_a_failed_load_leaves_the_component_as_it_was(saved):
    nlp = make_nlp()
    pipe, before = nlp.get_pipe("adacomp"), table(nlp("A fine, fine film."))
    small = spacy.load(saved).get_pipe("adacomp").to_bytes()
    for data, message in (small[:-100], "truncated"), (b"\x01", "corrupt"), (small, "do not fit"):
        with pytest.raises(ValueError, match=message):
            pipe.from_bytes(data)
        assert table(nlp("A fine, fine film.")) == before


def test_weights_with_other_labels_than_the_settings_are_not_taken(saved):
    nlp = spacy.load(saved)
    pipe, before = nlp.get_pipe("adacomp"), table(nlp("A fine, fine film."))
    other = spacy.load(saved).get_pipe("adacomp")
    other.state.relabel(["down", "up"], None, [0, 1])
    values = {"negative": 1, "neutral": 2, "positive": 3}
    with pipe.state.overriding(label_values=values), pytest.raises(ValueError, match="'down'"):
        pipe.from_bytes(other.to_bytes())
    assert table(nlp("A fine, fine film.")) == before


def test_loading_runs_no_code(saved):
    class Trap:
        def __reduce__(self):
            return Path.touch, (saved / "ran",)

    (saved / "adacomp" / WEIGHTS_FILE).write_bytes(pickle.dumps(Trap()))
    with pytest.raises(ValueError, match="not adacomp's"):
        spacy.load(saved)
    assert not (saved / "ran").exists()


def test_a_failed_save_leaves_the_earlier_model(saved, monkeypatch):
    nlp = spacy.load(saved)
    before = {path: path.read_bytes() for path in (saved / "adacomp").iterdir()}
    nlp.get_pipe("adacomp").remove_idioms(["J-1"])

    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError("no space")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        nlp.to_disk(saved)
    assert {path: path.read_bytes() for path in (saved / "adacomp").iterdir()} == before
    assert [s.id_ for s in spacy.load(saved)("Boil the ocean")._.idioms] == ["J-1"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda fields: fields.update(version=9), "version 9.*Upgrade"),
        (lambda fields: fields.update(version="1"), "corrupt"),
        (lambda fields: fields.pop("values"), "corrupt"),
        (lambda fields: fields.update(probs=fields["probs"][:-4]), "corrupt"),
        (lambda fields: fields.update(bounds=None), "corrupt"),
        (lambda fields: fields.update(mixture=b"1234"), "corrupt"),
        (lambda fields: fields.update(idioms=((99, "x", True),)), "corrupt"),
    ],
)
def test_a_damaged_record_is_refused_until_the_doc_is_annotated_again(nlp, damage, message):
    doc = nlp("A fine film.")
    damage(*doc.user_data.values())
    with pytest.raises(ValueError, match=message):
        _ = doc._.sentiment
    assert nlp(doc)._.sentiment > 0
