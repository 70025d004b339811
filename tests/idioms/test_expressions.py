"""Expressions of every kind, their gaps and their meanings."""

import json

import pytest
import spacy
import torch
from conftest import make_nlp
from spacy.tokens import DocBin

from spacy_adacomp import render, to_dict
from spacy_adacomp.cli.app import main
from spacy_adacomp.heads.expressions import ExpressionHead
from spacy_adacomp.idioms.kinds import KINDS
from spacy_adacomp.idioms.lexicon import read_lexicon
from spacy_adacomp.idioms.patterns import parse
from spacy_adacomp.nn.batch import Batch, Candidate, Role, SentenceInput

LAUNCH = "They called the launch off, which was a red flag."


def found(doc):
    return [(span.text, span.label_, span.id_) for span in doc._.expressions]


def with_entries(*entries, **config):
    nlp = make_nlp(**config)
    nlp.get_pipe("adacomp").add_idioms(entries)
    return nlp


def test_kinds_words_and_meanings(nlp):
    doc = nlp(LAUNCH)
    assert found(doc) == [
        ("called the launch off", "PHRASAL_VERB", "call off"),
        ("a red flag", "IDIOM", "red flag"),
    ]
    verb, idiom = doc._.expressions
    assert [token.text for token in verb._.expression_words] == ["called", "off"]
    assert "cancel" in verb._.meaning and "warning" in idiom._.meaning
    assert doc._.idioms == [idiom] and list(doc.spans["expressions"]) == [verb, idiom]
    assert doc[:2]._.meaning is None and doc[:2]._.expression_words is None


def test_they_are_stored_exported_and_drawn(nlp):
    doc = nlp(LAUNCH)
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (stored,) = DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab)
    assert to_dict(stored) == to_dict(doc)
    verb, idiom = to_dict(stored)["expressions"]
    assert (
        verb["kind"] == "PHRASAL_VERB" and to_dict(doc)["idioms"][0]["meaning"] == idiom["meaning"]
    )
    assert "phrasal verb" in render(stored, jupyter=False)


def test_every_entry_of_the_lexicon_is_whole_and_bundled(nlp):
    entries, inventory = list(read_lexicon()), nlp.get_pipe("adacomp").state.idioms.inventory
    assert len({parse(entry.form) for entry in entries}) == len(entries)
    assert {entry.kind for entry in entries} == set(KINDS)
    for entry in entries:
        assert entry.meaning.strip() and -1 <= entry.valence <= 1, entry
        assert inventory.get(entry.form).kind == entry.kind, entry


def test_british_and_american_spellings_share_an_id(nlp):
    docs = nlp.pipe(f"Legally, this is a {word} area." for word in ("grey", "gray"))
    british, american = ([span.id_ for span in doc._.expressions] for doc in docs)
    assert british == american != []


@pytest.mark.parametrize("text", ["They zorched off the meeting.", "They zorched the meeting off."])
def test_a_users_verb_has_a_gap_and_its_sentiment_reaches_the_sentence(text):
    scores = []
    for value in -0.8, 0.8:
        entry = {"idiom": "zorch off", "kind": "phrasal verb", "sentiment": value, "always": True}
        doc = with_entries(entry | {"meaning": "cancel"})(text)
        (span,) = doc._.expressions
        assert (span.id_, span.label_, span._.meaning) == ("zorch off", "PHRASAL_VERB", "cancel")
        scores.append(doc._.sentiment)
    assert scores[0] < -0.1 and scores[1] > 0.1


@pytest.mark.parametrize(
    ("rating", "found"), [({}, ["zorch off", "blick frump"]), ({"sentiment": -0.8}, ["zorch off"])]
)
def test_an_expression_lies_in_the_gap_of_an_unrated_verb_alone(rating, found):
    verb = {"idiom": "zorch off", "kind": "phrasal verb", "always": True} | rating
    noun = {"idiom": "blick frump", "kind": "compound"}
    doc = with_entries(verb, noun | {"always": True})("They zorched the blick frump off.")
    assert [span.id_ for span in doc._.expressions] == found


@pytest.mark.parametrize("slot", ["%s", "%(name)s", "{{name}}", "{0}"])
def test_a_placeholder_fills_a_slot(nlp, slot):
    doc = nlp(f"The manager threw {slot} under the bus.")
    assert [span.text for span in doc._.idioms] == [f"threw {slot} under the bus"]


def test_a_users_single_word_has_its_score_and_can_be_negated():
    for value in -0.7, 0.7:
        nlp = with_entries({"idiom": "bullish", "sentiment": value})
        plain, negated = nlp.pipe(["The outlook is bullish.", "The outlook is not bullish."])
        assert plain[3]._.sentiment == pytest.approx(value)
        assert plain._.sentiment * value > 0.1
        assert negated._.sentiment * value < 0.5 * plain._.sentiment * value


def test_the_tagger_links_words_over_a_gap_and_keeps_idioms_for_the_setting(monkeypatch):
    head, words = ExpressionHead(width=4), list("abcdef")
    logits = torch.zeros(len(words), 1 + 5 * len(KINDS))
    logits[:, 0] = 10
    logits[3, 1 + 2 * len(KINDS) + KINDS.index("PHRASAL_VERB")] = 20  # three words back
    logits[5, 1 + KINDS.index("IDIOM")] = 20
    monkeypatch.setattr(head, "score_links", lambda batch, words: logits)
    batch = Batch.of([SentenceInput(words, [(0, 6)])])
    (verb,) = head.suggest(batch, logits)
    assert (list(verb.words), verb.kind) == ([0, 3], "PHRASAL_VERB")
    batch.finds_unlisted_idioms = True
    assert sorted(list(each.words) for each in head.suggest(batch, logits)) == [[0, 3], [4, 5]]
    batch.words[4] = "The"
    assert head.suggest(batch, logits) == [verb]


def test_the_tagger_finds_what_the_inventory_has_lost():
    nlp = make_nlp()
    nlp.get_pipe("adacomp").remove_idioms(["pick up"])
    (span,) = nlp("They picked up the parcel.")._.expressions
    assert (span.text, span.label_, span._.meaning) == ("picked up", "PHRASAL_VERB", None)


def test_a_placeholders_name_is_no_word_of_a_find(nlp, monkeypatch):
    def link_all(self, batch, words):
        return [Candidate(0, len(words), alpha=1.0, role=Role.WORDS, kind="COMPOUND")]

    monkeypatch.setattr(ExpressionHead, "suggest", link_all)
    assert [len(doc._.expressions) for doc in map(nlp, ["zorch test", "{zorch} test"])] == [1, 0]


def test_the_idioms_command(capsys):
    def run(*args):
        with pytest.raises(SystemExit) as stop:
            main(["idioms", *args])
        return stop.value.code, capsys.readouterr().out.splitlines()

    status, lines = run("spilled the beans")
    assert status == 0 and lines[0].startswith("spill the beans") and "secret" in lines[0]
    rows = list(map(json.loads, run("cancel", "--kind", "phrasal-verb", "--jsonl")[1]))
    assert "call off" in [row["id"] for row in rows]
    assert {row["kind"] for row in rows} == {"PHRASAL_VERB"}
    assert run("xyzzy plugh") == (1, [])
