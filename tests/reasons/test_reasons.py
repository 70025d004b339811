"""The rules are tested on trees with scores written here, so that they hold for any weights."""

import re

import numpy as np
import pytest
import spacy
from conftest import make_nlp
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_adacomp.reasons import clauses
from spacy_adacomp.results import doc_scores
from spacy_adacomp.results.record import Find, Origin, Record, checksum, encode, record_key

MIXED = "The screen is gorgeous but the battery dies by noon."
MIXED_TREE = "[[[[The screen] [is gorgeous+6]+7]+7 but]+4 [[the battery] [dies-5 [by noon]]-5]-5]-2"


def scored(*trees, idioms=None, values=(-1, 1), targets=None):
    """A Doc from brackets, with a sentence for each. Sentiments are in tenths; `_` is a space.

    `targets` gives some words a label, and the opinion words that they point to.
    """
    words, records, at = [], [], 0
    for tree in trees:
        rows, unclosed, origin = [], [], at
        for item, tenths in re.findall(r"(\[|\]|[^\s\[\]]+?(?=[+-]\d|[\s\]]|$))([+-]\d)?", tree):
            if item == "[":
                rows.append([at - origin])
                unclosed.append(rows[-1])
            elif item == "]":
                unclosed.pop().extend([at - 1 - origin, int(tenths or 0)])
            else:
                words.append(item.replace("_", " "))
                rows.append([at - origin, at + len(item) - origin, int(tenths or 0)])
                at += len(item) + 1
        records.append((origin, at - 1, rows))
    doc = Doc(Vocab(), words=words)
    for start, end, rows in records:
        text, n_nodes, finds = doc.text[start:end], len(rows), []
        for idiom, tenths in (idioms or {}).items():
            row = [text.index(idiom), text.index(idiom) + len(idiom), tenths]
            rows += [] if row in rows else [row]
            finds.append(Find(rows.index(row), idiom, True))
        table = np.array(rows)
        positive = (1 + table[:, 2] / 10) / 2
        origin = Origin("no model", ("bad", "good"), values)
        columns = {"probs": np.stack([1 - positive, positive], axis=1)}
        if targets is not None:
            columns |= target_columns(text, table[:, :2], targets)
        offsets = table[:, :2] + start
        record = Record(origin, start, end, checksum(text), offsets, columns, n_nodes, finds=finds)
        doc.user_data[record_key("", start, end)] = encode(record)
    return doc


def target_columns(text, rows, targets):
    words = text.split()
    sums, pointers = np.tile([0.0, 5, 0, 1], (len(rows), 1)), np.tile([1, 0, 1], (len(rows), 1))
    for row, (start, end) in enumerate(rows):
        if (word := text[start:end]) in targets:
            label, opinion = targets[word]
            sums[row, :3] = 5 * (np.array(["negative", "neutral", "positive"]) == label)
            first, *rest = opinion.split()
            pointers[row, 1:] = words.index(first) - words.index(word), 1 + len(rest)
    return {"targets": sums, "opinions": pointers}


def mention(doc, text):
    start = doc.text.index(text)
    return doc.char_span(start, start + len(text), alignment_mode="expand")


def opinion_of(doc, text):
    opinion = mention(doc, text)._.opinion
    return opinion and opinion.text


def key_phrases(doc):
    return [span.text for span in doc._.key_phrases]


def shifts(doc):
    return [(shift.phrase.text, shift.trigger.text) for shift in doc._.sentiment_shifts]


def reasons(doc, prefix=""):
    """Every Span that the three extensions give."""
    opinions = [doc[i : i + 1]._.get(f"{prefix}opinion") for i in range(len(doc))]
    phrases = [shift.phrase for shift in doc._.get(f"{prefix}sentiment_shifts")]
    return [*filter(None, opinions), *doc._.get(f"{prefix}key_phrases"), *phrases]


def extents(spans):
    return [(span.start, span.end) for span in spans]


@pytest.mark.parametrize(
    ("tree", "text", "expected"),
    [
        (MIXED_TREE, "screen", "gorgeous"),
        (MIXED_TREE, "The screen", "gorgeous"),
        (MIXED_TREE, "battery", "dies by noon"),
        (MIXED_TREE, "but", None),
        ("[[[great+9 food]+7 and]+6 [rude-6 staff]-6]+1", "food", "great"),
        ("[[[great+9 food]+7 and]+6 [rude-6 staff]-6]+1", "staff", "rude"),
        ("[it [has [a [great+9 screen]+8]+8]+7]+7", "a great screen", "great"),
        ("[I [love+9 [this phone]]+8]+8", "phone", "love"),
        ("[[the [cheap-4 wine]-4]-4 [was superb+9]+9]+6", "wine", "superb"),
        ("[[the soup] [[was not] good+5]-5]-5", "soup", "was not good"),
        ("[I [n't [call [it [great+9 tea]+8]+8]+7]+1]+1", "tea", None),
        ("[[[food [was good+5]+5]+5 and]+5 [tea [was cold-4]-4]-4]", "tea", "cold"),
        ("[[[I [ate [on Monday]]] and] [it [was cold-4]-5]-5]-4", "Monday", None),
        ("[[[tea [is [in pots]]] ,] [[the cake] [is fine+5]+5]+5]+4", "tea", None),
        ("[[[nice+5 view]+5 but]+3 [tea [is [in pots]]]]+3", "tea", None),
        ("[I [bought [a phone]]]", "phone", None),
        ("[we [discussed [the quality+5]+4]+3]+3", "quality", None),
        ("[I [went [to [Best+9 Buy]+7]+6]+5]+5", "Best Buy", None),
        ("[I [want [a [good+5 phone]+5]+5]+3]+3", "phone", None),
        ("[if [[the screen] [is bad-7]-7]-7]-3", "screen", None),
        ("[it [is [better+6 [than [my tablet]]]+6]+6]+6", "tablet", None),
    ],
)
def test_opinion_without_a_target_head(tree, text, expected):
    assert opinion_of(scored(tree), text) == expected


def test_without_a_target_head_no_opinion_is_in_another_sentence():
    doc = scored("[[I [had soup]] .]", "[It [was cold-4]-5]-5")
    assert opinion_of(doc, "soup") is doc[:]._.opinion is None


@pytest.mark.parametrize(
    ("tree", "label", "pointed", "expected"),
    [
        ("[[the tea] [is [very good+5]+7]+7]+7", "positive", "very good", "very good"),
        ("[[the tea] [is [very good+5]+7]+7]+7", "neutral", "very good", None),
        ("[[the tea] [is [very good+5]+7]+7]+7", "negative", "very good", None),
        ("[[the tea] [[is not] good+5]-5]-5", "negative", "good", "is not good"),
        ("[it [needs [a [better+6 tea]+6]+6]-3]-3", "negative", "needs a", "needs a better tea"),
        ("[[vile-9 soup]-9 [[the tea] [is weak-3]-3]-3]-8", "negative", "weak", "weak"),
        ("[[vile-9 soup]-9 [[the tea] [is too]]]-8", "negative", "too", "vile soup the tea is too"),
    ],
)
def test_an_opinion_has_the_targets_sign_and_is_nearest_the_heads_words(
    tree, label, pointed, expected
):
    doc = scored(tree, targets={"tea": (label, pointed)})
    assert mention(doc, "tea")._.target_label == label
    assert opinion_of(doc, "tea") == expected


def test_key_phrases_are_short_and_keep_their_negation():
    assert key_phrases(scored(MIXED_TREE)) == ["The screen is gorgeous", "dies by noon"]
    tree = "[[the [new [lunch menu]]] [[is not] [very good+5]+7]-5]-5"
    assert key_phrases(scored(tree)) == ["is not very good"]
    assert key_phrases(scored("[[it is] [a gem+8]+8]+8")) == ["gem"]
    assert key_phrases(scored("[[again ,] [and again]]-4")) == ["again , and again"]
    assert key_phrases(scored("[we left]", "[not-5 !]-5")) == []


def test_key_phrases_are_few_distinct_and_strongest_first():
    doc = scored("ok+3", "Vile-9", "fine+4", "vile-8", "good+5", "bad-6", "lovely+7")
    assert key_phrases(doc) == ["Vile", "lovely", "bad", "good", "fine"]


@pytest.mark.parametrize(
    ("trees", "expected"),
    [
        ([MIXED_TREE], [(MIXED[:-1], "but")]),
        (["[it [[is not] good+5]-5]-5"], [("is not good", "not")]),
        (["[it [fails-8 [to impress+6]+4]-5]-5"], [("fails to impress", "fails")]),
        (["[it [[is not] bad-7]]"], [("is not bad", "not")]),
        (["[[not [only good+5]+5]+4 [but cheap+3]+3]+6"], []),
        (["[it [[is not] blue]-3]-3"], []),
        (["[[[though slow-4]-3 ,]-3 fun+6]+4"], [("though slow , fun", "though")]),
        (["[fun+6 .]+6", "[[However ,] slow-4]-4"], [("However , slow", "However")]),
        (["[dull-6 .]-6", "[[However ,] slow-4]-4"], []),
    ],
)
def test_shifts(trees, expected):
    assert shifts(scored(*trees)) == expected


@pytest.mark.parametrize(
    "tree",
    [
        "[[the car] [costs [[an arm] [and [a leg]]]-6]-6]-6",
        "[[[the car] [costs [an arm]]] [and [a leg]]]",  # a parser cut the idiom
    ],
)
def test_an_idiom_stays_whole(tree):
    idiom = "an arm and a leg"
    doc = scored(tree, idioms={idiom: -6})
    assert shifts(doc) == [(idiom, idiom)]
    assert key_phrases(doc) == [idiom]
    assert opinion_of(doc, "car").endswith(idiom)


def test_an_idiom_that_agrees_with_its_words_is_no_shift():
    assert shifts(scored("[good+5 [as gold]]+7", idioms={"good as gold": 7})) == []


@pytest.mark.parametrize("values", [(1, 5), (0, 1), (-100, 100)])
def test_the_scale_of_the_values_does_not_matter(values):
    doc = scored(MIXED_TREE, values=values)
    assert extents(reasons(doc)) == extents(reasons(scored(MIXED_TREE)))


def test_none_means_not_computed(nlp):
    unseen = nlp.make_doc(MIXED)
    for doc in unseen, scored(MIXED_TREE, values=None):
        assert doc[1:2]._.opinion is doc._.key_phrases is doc._.sentiment_shifts is None
    assert Doc.from_docs([nlp(MIXED), unseen])._.key_phrases is None
    for doc in nlp.pipe(["", " \n", "<br>", "?!"]):
        assert doc._.key_phrases == doc._.sentiment_shifts == []
        assert doc[:]._.opinion is None


def test_after_retokenising():
    doc = scored(MIXED_TREE)
    assert opinion_of(doc, "battery") == "dies by noon"
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
        retokenizer.merge(doc[6:8])  # "battery dies", across a bracket
        retokenizer.split(doc[3], ["gorg", "eous"], heads=[(doc[3], 0)] * 2)
    assert opinion_of(doc, "screen") == "gorgeous"
    assert key_phrases(doc) == ["The screen is gorgeous", "the battery dies by noon"]
    assert shifts(doc) == [(MIXED[:-1], "but")]


def test_a_merge_never_reverses_an_opinion():
    doc = scored(MIXED_TREE)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:6])  # "gorgeous but the": only the negative root is left over it
    assert opinion_of(doc, "screen") is None


WORDS = "the screen is not great awful but and , . it though if than under the weather -"


@given(st.lists(st.sampled_from(WORDS.split()), min_size=2, max_size=25), st.data())
def test_whatever_is_returned_is_scored_without_a_model(nlp, words, data):
    stored = DocBin(docs=[nlp(" ".join(words))], store_user_data=True).to_bytes()
    (doc,) = DocBin().from_bytes(stored).get_docs(Vocab())
    start = data.draw(st.integers(0, len(doc) - 1))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start : start + data.draw(st.integers(1, 3))])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(doc_scores, "COMPOSERS", {})
        for span in filter(None, [*reasons(doc), doc[start:]._.opinion]):
            assert -1 <= span._.sentiment <= 1
    tokens = [token.i for span in doc._.key_phrases for token in span]
    assert len(tokens) == len(set(tokens))
    for phrase, trigger in doc._.sentiment_shifts:
        assert phrase.start <= trigger.start < trigger.end <= phrase.end


def test_a_long_doc_is_read_once_and_a_mention_reads_only_its_place(monkeypatch):
    built, build = [], clauses.ScoredTree
    monkeypatch.setattr(clauses, "ScoredTree", lambda *args: built.append(args) or build(*args))
    doc = scored(*[MIXED_TREE] * 200)
    assert doc[-4:-3]._.opinion == doc[-3:]
    assert len(built) == 1
    assert len(reasons(doc)) > 200
    assert len(built) == 200


@pytest.mark.parametrize("parser", ["BuiltinParser", "DependencyParser"])
def test_the_bundled_model_under_each_parser(parser):
    nlp = spacy.load("en_core_web_sm") if parser == "DependencyParser" else spacy.blank("en")
    nlp.add_pipe("adacomp", config={"parser": {"@misc": f"spacy_adacomp.{parser}.v1"}})
    doc = nlp(MIXED)
    assert mention(doc, "screen")._.opinion._.sentiment > 0
    assert mention(doc, "battery")._.opinion._.sentiment < 0
    assert "gorgeous" in " ".join(key_phrases(doc))
    assert [trigger for _, trigger in shifts(doc)] == ["but"]
    assert opinion_of(nlp("I put the screen on the table."), "screen") is None


def test_the_bundled_model_reads_denied_praise(nlp):
    opinion = mention(nlp("I wouldn't call it a great screen."), "screen")._.opinion
    assert "n't" in opinion.text and opinion._.sentiment < 0


def test_a_prefix(nlp):
    doc = make_nlp(prefix="why_")(MIXED)
    assert doc._.key_phrases is None
    assert extents(reasons(doc, "why_")) == extents(reasons(nlp(MIXED))) != []
