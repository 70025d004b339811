"""BeneparParser, on the real library."""

import pickle
import shutil
import subprocess
import sys
import warnings

import pytest
import small_benepar
import spacy
import torch
import transformers
from conftest import START_METHODS, make_nlp, table
from spacy.tokens import Doc, DocBin
from spacy.tokens.underscore import Underscore

from spacy_adacomp.parsers import benepar_model
from spacy_adacomp.parsers.benepar import BeneparParser
from spacy_adacomp.text.words import MAX_WORDS

KETTLE = "The old kettle leaks."
OCEAN = "They boil the ocean daily."
#: Few words, but more word pieces than T5 takes.
TOO_MANY_PIECES = "It reads " + "qzx" * 400 + " twice."

pytestmark = pytest.mark.filterwarnings("error:benepar cannot", "ignore:.*arg_constraints")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nltk_data") / "models" / "benepar_small"
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*arg_constraints")
        small_benepar.build(folder)
    return folder


def config(model, **options):
    return {"@misc": "spacy_adacomp.BeneparParser.v1", "model": str(model), **options}


@pytest.fixture(scope="module")
def parsing(folder):
    return make_nlp(parser=config(folder))


@pytest.fixture(scope="module")
def plugin(folder):
    """A pipeline with benepar's own pipe, which does not load unaided on transformers 5."""
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    with benepar_model.special_tokens_restored():
        nlp.add_pipe("benepar", config={"model": str(folder)})
    return nlp


@pytest.fixture
def batches(monkeypatch):
    """The words of each batch that goes to benepar."""
    seen, parse = [], benepar_model.parse

    def spy(parser, sentences):
        seen.append([sentence.words for sentence in sentences])
        return parse(parser, sentences)

    monkeypatch.setattr(benepar_model, "parse", spy)
    return seen


def categories(doc):
    return {node.text: node._.phrase_label for node in doc._.phrase_nodes if node._.phrase_label}


def test_n_ary_trees_are_binarised_and_labelled(parsing):
    doc = parsing(KETTLE)
    assert categories(doc) == {KETTLE: "S", "The old kettle": "NP"}
    assert [len(node._.phrase_children) for node in doc._.phrase_nodes] == [2] * 4
    assert [doc[i : i + 1]._.phrase_label for i in (2, 3)] == [None, "VP"]
    assert categories(parsing("Buy a new one")) == {"Buy a new one": "S", "a new one": "NP"}


def test_the_trees_are_those_of_benepars_own_pipe(parsing, plugin):
    for text in ["I can't say (yet) that a well-made kettle is cheap, but it helps.", "Fine"]:
        (sentence,) = plugin(text).sents
        (ours,) = parsing.get_pipe("adacomp").settings.parser([parsing.make_doc(text)[:]])
        assert [(span.start, span.end, span.label_) for span in ours] == [
            (span.start, span.end, "".join(span._.labels[:1])) for span in sentence._.constituents
        ]


def test_sentences_are_batched_across_docs(parsing, batches):
    docs = list(parsing.pipe([KETTLE, "", "He left. She stayed."]))
    assert [len(batch) for batch in batches] == [3]
    assert [table(doc) for doc in docs] == [table(parsing(doc.text)) for doc in docs]


def test_a_blank_line_between_sentences(parsing):
    assert categories(parsing("He left.\n\nShe stayed.")) == {"He left.": "S", "She stayed.": "S"}


@pytest.mark.parametrize("blank", ["\u200b", "\ufeff", "\n", "\t", "\u00ad", "<br>"])
def test_blank_and_invisible_tokens(parsing, batches, blank):
    words = [blank, "The", "old", blank, "kettle", "leaks", ".", blank]
    doc = parsing(Doc(parsing.vocab, words=words, spaces=[word != "leaks" for word in words]))
    assert batches == [[["The", "old", "kettle", "leaks", "."]]]
    assert doc[1:5]._.phrase_label == "NP"
    assert parsing(blank)._.sentiment == 0


def test_brackets_inside_a_merged_token_are_dropped(parsing):
    doc = parsing.make_doc(KETTLE)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    assert categories(parsing(doc)) == {KETTLE: "S"}


def test_tags_are_left_alone(parsing):
    doc = parsing(Doc(parsing.vocab, words=["He", "left", "."], tags=["A", "B", "C"]))
    assert [token.tag_ for token in doc] == ["A", "B", "C"] and categories(doc)


def test_the_results_are_plain_data(parsing):
    doc = parsing(KETTLE)
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (from_bin,) = DocBin(store_user_data=True).from_bytes(stored).get_docs(parsing.vocab)
    for copy in from_bin, Doc(parsing.vocab).from_bytes(doc.to_bytes()):
        assert table(copy) == table(doc) and categories(copy) == categories(doc)


def test_inference_mode(folder):
    nlp = make_nlp(parser=config(folder))
    with torch.inference_mode():
        assert "The old kettle" in categories(nlp(KETTLE))
    assert "The old kettle" in categories(nlp(KETTLE))


def test_t5_loads_and_transformers_is_left_as_it_was(folder):
    before = dir(transformers.PreTrainedTokenizerFast)
    retokenizer = benepar_model.load(str(folder), None).retokenizer
    assert dir(transformers.PreTrainedTokenizerFast) == before
    # As on transformers 4: the decoder's first position, and the end-of-sequence token.
    assert (retokenizer.start_token_idx, retokenizer.stop_token_idx) == (0, -1)
    ids = benepar_model._with_special_tokens(retokenizer.tokenizer, [-100])
    assert ids == [-100, retokenizer.tokenizer.eos_token_id]


def test_a_model_that_holds_position_ids(tmp_path):
    small_benepar.build(tmp_path, "bert")
    doc = make_nlp(parser=config(tmp_path))(KETTLE)
    assert categories(doc) == {KETTLE: "S", "The old kettle": "NP"}


@pytest.mark.parametrize("bad", [TOO_MANY_PIECES, "It ends in \ufffd \ufffd"], ids=["long", "lost"])
def test_sentences_that_benepar_refuses_fall_back_with_one_warning(folder, nlp, bad):
    texts = [KETTLE, bad, "He left. " + bad, bad]
    with pytest.warns(UserWarning, match="benepar cannot parse 'It .*built-in") as caught:
        docs = list(make_nlp(parser=config(folder)).pipe(texts, batch_size=3))
    assert sum("benepar" in str(warning.message) for warning in caught) == 1
    assert [list(categories(doc).values()) for doc in docs] == [["S", "NP"], [], ["S"], []]
    assert table(docs[1]) == table(nlp(bad))


def test_a_very_long_sentence_goes_in_pieces(parsing, batches):
    doc = parsing("the old kettle and " * 120)
    assert [len(words) for words in batches[0]] == [MAX_WORDS] * 3 + [480 - 3 * MAX_WORDS]
    assert doc[:MAX_WORDS]._.phrase_label is not None


def test_a_gpu_is_used_only_when_asked_for(folder, monkeypatch):
    with pytest.raises(ValueError, match="'cuda:99' is not available"):
        make_nlp(parser=config(folder, device="cuda:99"))(KETTLE)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert benepar_model.load(str(folder), None).device.type == "cpu"


def test_the_trees_of_a_benepar_pipe_are_reused(plugin, batches):
    doc = make_nlp(parser=config("not_downloaded"))(plugin(f"{KETTLE} {OCEAN} Buy a new one"))
    constituents = [span for sentence in doc.sents for span in sentence._.constituents]
    assert len(constituents) > len(doc) + 3 and not batches
    for span in constituents:
        assert span._.is_phrase and -1 <= span._.sentiment <= 1
        assert span._.phrase_label == next(iter(span._.labels), None)
    assert doc[3]._.labels == ("VP",) and doc[0]._.parent == doc[:3]


def test_trees_from_before_a_merge_are_not_reused(parsing, plugin, batches):
    doc = plugin(KETTLE)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert categories(parsing(doc))["The old kettle"] == "NP" and len(batches) == 1


@pytest.mark.parametrize("forced", [None, True])
def test_an_idiom_rebrackets_only_when_forced(folder, forced):
    nlp = make_nlp(parser=config(folder), force_idioms=forced)
    nlp.get_pipe("adacomp").add_idioms([{"idiom": "boil the ocean", "always": True}])
    doc = nlp(OCEAN)
    (idiom,) = doc._.idioms
    assert idiom.text == "boil the ocean" and idiom._.is_phrase == bool(forced)
    assert ("They boil the" in categories(doc)) == (not forced)


def test_a_saved_or_pickled_pipeline(parsing, tmp_path):
    expected = parsing(KETTLE)
    parsing.to_disk(tmp_path)
    doc = spacy.load(tmp_path)(KETTLE)
    assert table(doc) == table(expected) and categories(doc) == categories(expected)
    assert len(pickle.dumps(parsing.get_pipe("adacomp").settings.parser)) < 1000


def test_a_model_by_name(folder, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(folder.parent.parent)])
    assert "The old kettle" in categories(make_nlp(parser=config("benepar_small"))(KETTLE))
    with pytest.raises(ValueError, match=r"'benepar_en3' is neither.*benepar\.download"):
        make_nlp(parser={"@misc": "spacy_adacomp.BeneparParser.v1"})(KETTLE)


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(ValueError, match="Cannot load a benepar model from"):
        make_nlp(parser=config(tmp_path))(KETTLE)


def test_loading_runs_no_code(folder, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    copy = shutil.copytree(folder, tmp_path / "model")
    torch.save(Trap(), copy / "benepar_model.bin")
    with pytest.raises(ValueError, match="Cannot load a benepar model"):
        make_nlp(parser=config(copy))(KETTLE)
    assert not (tmp_path / "ran").exists()


def test_without_benepar(monkeypatch):
    monkeypatch.setitem(sys.modules, "benepar", None)
    with pytest.raises(ImportError, match=r"pip install 'spacy_adacomp\[benepar\]'"):
        BeneparParser()


def test_extensions_can_be_pickled_after_the_program_imports_benepar(folder, monkeypatch):
    from benepar.integrations.spacy_extensions import install_spacy_extensions

    for owner in "doc", "span", "token":
        monkeypatch.setattr(Underscore, f"{owner}_extensions", {})
    install_spacy_extensions()
    with pytest.raises((AttributeError, pickle.PicklingError), match="lambda"):
        pickle.dumps(Underscore.get_state())
    BeneparParser()
    assert "labels" in pickle.loads(pickle.dumps(Underscore.get_state()))[0]


def test_processes_beside_a_plugin_that_owns_one_of_benepars_names(folder, tmp_path):
    script = tmp_path / "run.py"
    script.write_text(f"""
import multiprocessing, sys, spacy
if __name__ == "__main__":
    spacy.tokens.Span.set_extension("children", default="mine")
    nlp = spacy.blank("en")
    nlp.add_pipe("adacomp", config={{"parser": {config(folder)!r}}})
    assert "benepar" not in sys.modules
    assert nlp({KETTLE!r})[:3]._.children == "mine"
    for method in {START_METHODS!r}:
        multiprocessing.set_start_method(method, force=True)
        docs = nlp.pipe([{KETTLE!r}] * 2, n_process=2, batch_size=1)
        assert [doc[:3]._.phrase_label for doc in docs] == ["NP", "NP"]
""")
    subprocess.run([sys.executable, script], check=True, timeout=300)
