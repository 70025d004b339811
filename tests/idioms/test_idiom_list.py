import gc
import pickle
import sys

import pytest
from conftest import make_nlp
from hypothesis import given
from hypothesis import strategies as st

from spacy_adacomp.idioms.idiom_list import IdiomList

BUILTIN = ["go bananas", "keep one's cool", "keep your cool", "over the top"]
FORMS = [*BUILTIN, "over-the-top", "boil the ocean", "boil bananas"]
SENTENCE = "he went bananas , kept his cool , boiled bananas and the ocean over the very top"


def count_calls(work):
    calls = []
    gc.disable()  # a collection runs other code, such as Hypothesis's callback
    sys.setprofile(lambda frame, event, arg: calls.append(event))
    try:
        work()
    finally:
        sys.setprofile(None)
        gc.enable()
    return len(calls)


def test_a_change_takes_the_same_work_in_a_list_of_any_size():
    def work_among(size):
        idioms = IdiomList(f"spill the thing{n}" for n in range(size))
        idioms.add({"idiom": f"boil the thing{n}"} for n in range(size))
        assert len(idioms.inventory) == 2 * size

        def change():
            idioms.add([{"idiom": "boil the ocean"}])
            assert idioms.inventory.find(["boiled", "the", "ocean"])
            idioms.remove(["boil the ocean", "spill the thing0"])
            assert not idioms.inventory.find(["boiled", "the", "ocean"])

        return count_calls(change)

    few = work_among(10)
    assert work_among(1000) <= few


def test_adding_an_idiom_and_using_it_takes_the_same_work_after_many():
    nlp = make_nlp()
    pipe = nlp.get_pipe("adacomp")

    def add_and_use(name):
        pipe.add_idioms([{"idiom": f"boil the {name}", "always": True}])
        assert [span.id_ for span in nlp(f"We boil the {name}.")._.idioms] == [f"boil the {name}"]

    add_and_use("ocean")
    few = count_calls(lambda: add_and_use("lake"))
    pipe.add_idioms({"idiom": f"boil the thing{n}"} for n in range(3000))
    assert count_calls(lambda: add_and_use("river")) < few + 3000


ADD = st.fixed_dictionaries({"idiom": st.sampled_from(FORMS), "id": st.sampled_from(["a", "b"])})
REMOVE = st.sampled_from(["a", "b", *BUILTIN])


@given(st.lists(ADD | REMOVE, max_size=12))
def test_changes_one_at_a_time_give_what_a_new_list_does(changes):
    idioms = IdiomList(BUILTIN)
    earlier = []
    for change in changes:
        earlier.append((idioms.snapshot(), idioms.changes(), idioms.digest))
        before = idioms.inventory.n_changes
        if isinstance(change, dict):
            idioms.add([change])
        elif change in BUILTIN or change in [entry["id"] for entry in idioms.changes()["added"]]:
            idioms.remove([change])
        else:
            with pytest.raises(ValueError, match="No idiom has the id"):
                idioms.remove([change, BUILTIN[0]])
            continue
        assert idioms.inventory.n_changes > before
        copied = pickle.loads(pickle.dumps(idioms))
        assert copied.digest == idioms.digest
        assert idioms.digest != earlier[-1][2] or idioms.changes() == earlier[-1][1]
        new = copied.inventory
        assert [idioms.inventory.get(form) for form in FORMS] == [new.get(form) for form in FORMS]
        assert idioms.inventory.find(SENTENCE.split()) == new.find(SENTENCE.split())
    for snapshot, *expected in earlier:
        assert [snapshot.idioms.changes(), snapshot.idioms.digest] == expected
