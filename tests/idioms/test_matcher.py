import pytest
import spacy

from spacy_adacomp.idioms import inventory as inventory_module
from spacy_adacomp.idioms.entries import Idiom
from spacy_adacomp.idioms.inventory import Inventory
from spacy_adacomp.text.doc_words import DocWords

BLANK = spacy.blank("en")


def find(forms, text):
    doc = BLANK(text)
    words = DocWords(doc).words
    matches = Inventory(Idiom(form, form) for form in forms).find(words)
    return [" ".join(words[match.start : match.end]) for match in matches]


@pytest.mark.parametrize(
    ("form", "text", "found"),
    [
        ("go bananas", "They went bananas.", "went bananas"),
        ("cross swords", "We are crossing swords.", "crossing swords"),
        ("the penny drops", "Then the penny dropped.", "the penny dropped"),
        ("up to something", "He is up to something.", "up to something"),
        ("free-for-all", "Two free-for-alls", "free - for - alls"),
        ("red herring", "Two red herrings!", "red herrings"),
        ("pull someone's leg", "Stop pulling my sister's leg.", "pulling my sister 's leg"),
        ("pull someone's leg", "You’re pulling {name}’s leg", "pulling name 's leg"),
        ("keep one's cool", "She kept her cool.", "kept her cool"),
        ("show someone the door", "I showed the man the door.", "showed the man the door"),
        ("keep at bay", "It keeps the flies at bay.", "keeps the flies at bay"),
        ("spill the beans", "Spill the political beans", "Spill the political beans"),
        ("spill the beans", "So the beans were spilled.", "the beans were spilled"),
        ("leave someone in the lurch", "I was left in the lurch.", "left in the lurch"),
        ("roll up your sleeves", "We rolled our sleeves up.", "rolled our sleeves up"),
        ("over the top", "An OVER-THE-TOP show", "OVER - THE - TOP"),
        ("boil the ocean", "Don't <b>boil the ocean</b>.", "boil the ocean"),
        ("last straw", "That was the last straw.", "the last straw"),
        ("down to earth", "A down-to-earth guy", "down - to - earth"),
        ("hook, line and sinker", "hook, line, and sinker", "hook , line , and sinker"),
        ("can't hold a candle to", "It cannot hold a candle to it", "can not hold a candle to"),
    ],
)
def test_variation(form, text, found):
    assert find([form], text) == [found]


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("in the bag", "It is in the big bag."),
        ("spill the beans", "Don't spill. The beans are hot."),
        ("spill the beans", "The beans spilled."),
        ("kick the bucket", "Kick the ball into the bucket."),
        ("up to something", "It costs up to ten pounds."),
        ("something awful", "The film was just awful."),
        ("head-on", "Put your heads on the desk."),
        ("ins and outs", "They drop in and out."),
        ("hop the twig", "We hoped the twig held."),
    ],
)
def test_near_misses(form, text):
    assert find([form], text) == []


def test_each_occurrence_is_found():
    assert len(find(["go bananas"], "I go bananas and you go bananas")) == 2


def test_the_work_does_not_grow_with_the_inventory(monkeypatch):
    calls, original = [], inventory_module._occurrences
    monkeypatch.setattr(
        inventory_module, "_occurrences", lambda *args: calls.append(1) or original(*args)
    )
    forms = ["spill the beans", *(f"spill the thing{i}" for i in range(5000))]
    assert find(forms, "I spill the beans") == ["spill the beans"]
    assert len(calls) == 1
