import json
import subprocess
import sys
from collections import Counter

import pytest
import spacy
from conftest import ROOT, make_nlp
from spacy.training import Example

from spacy_adacomp.cli.app import main
from spacy_adacomp.training.corpus.label_sets import infer_labels, label_key
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Sample
from spacy_adacomp.training.corpus.user_corpus import FILES, read_docs, split

BLANK = spacy.blank("en")
PARTS = ("train", "dev", "test")
REVIEWS = """text,label
"A café, at last.",positive
The soup was cold. We left early.,negative
It opens at nine.,neutral
Not bad at all!,positive
They don’t care.,negative
"""


@pytest.fixture
def convert(tmp_path, capsys, monkeypatch):
    """Runs the command, and gives its status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(spacy, "blank", lambda _: BLANK)  # building a tokeniser is slow

    def convert(content, *options, name="in.csv", output="out"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with pytest.raises(SystemExit) as stop:
            main(["convert", name, output, *options])
        return stop.value.code, "".join(capsys.readouterr())

    return convert


def docs(folder):
    return [doc for part in PARTS for doc in read_docs(folder / f"{part}.spacy", BLANK.vocab)]


def gold(folder, key="gold_sentiment"):
    return sorted(
        (span.text, span.label_) for doc in docs(folder) for span in doc.spans.get(key, ())
    )


def labels(folder):
    return json.loads((folder / "labels.json").read_text())


def test_a_clean_file(convert, tmp_path):
    status, printed = convert(REVIEWS)
    assert status == 0 and "values follow from the labels' names" in printed
    assert labels(tmp_path / "out") == {
        "labels": ["negative", "neutral", "positive"],
        "label_values": {"negative": -1, "neutral": 0, "positive": 1},
    }
    assert len(gold(tmp_path / "out")) == 5
    assert ("The soup was cold. We left early.", "negative") in gold(tmp_path / "out")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_spreadsheet_gives_the_same_corpus(convert, tmp_path, encoding):
    messy = (
        "Spring survey;\r\n;\r\n Sentiment ;REVIEW\r\nNEGATIVE; They don’t care. \r\n"
        "Positive ;A café, at last.\r\n\r\nnegative;The soup was cold. We left early.\r\n"
        " Neutral;It opens at nine.\r\npositive.;Not bad at all!\r\n;\r\n"
    )
    convert(REVIEWS, output="clean")
    status, printed = convert(messy.encode(encoding))
    assert status == 0 and "above the header on line 3" in printed
    for name in FILES:
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "clean" / name).read_bytes()


@pytest.mark.parametrize(
    "spelling", [4, 4.0, "4,0", "4.00E+00", " 4 Stars", "4/5", "4 out of 5", "★★★★☆", "４"]
)
def test_spellings_of_a_rating(spelling):
    assert label_key(spelling) == "4"


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ("5 1 3 2 4", {"1": -1, "2": -0.5, "3": 0, "4": 0.5, "5": 1}),
        ("5 4 3", {"3": 0, "4": 0.5, "5": 1}),
        ("1 0", {"0": -1, "1": 1}),
        ("-2 0 1", {"-2": -1, "0": 0, "1": 0.5}),
        ("10 1 4", {"1": -1, "4": -0.3333, "10": 1}),
        ("pos neg", {"neg": -1, "pos": 1}),
        ("Very_Positive negative", LABEL_VALUES),
    ],
)
def test_usual_labels_get_values(found, expected):
    label_set, _ = infer_labels({label_key(label) for label in found.split()})
    assert label_set == (list(expected), expected)


def rated(ratings):
    return "text,stars\n" + "".join(f"Order {i},{r}\n" for i, r in enumerate(ratings.split()))


@pytest.mark.parametrize(
    ("ratings", "stray", "ends"),
    [
        ("5 1 5 1 3", "6", ("1", "5")),
        ("5 1 4 3 2", "-1", ("1", "5")),
        ("5 1 4 3 2", "0", ("1", "5")),
        ("5 1 4 3 2 " * 20, "10 10", ("1", "5")),
        ("0 1 2 3 4", "5", None),
        ("0 1 0 1 0", "-1", ("0", "1")),
        ("0 1 0 1 0", "2", ("0", "1")),
        ("-1 0 1 0 1", "5", ("-1", "1")),
        ("1 3 6 8 10", "-1", ("1", "10")),
    ],
)
def test_a_stray_rating_does_not_move_the_scale(convert, tmp_path, ratings, stray, ends):
    status, printed = convert(rated(f"{ratings} {stray}"))
    assert status == 1 and "off the other ratings' scale" in printed and "--labels" in printed
    if ends:  # of 0 to 5, either end may be the stray
        assert f"line {len(ratings.split()) + 2}: the label '{stray.split()[0]}'" in printed
        assert convert(rated(f"{ratings} {stray}"), "--skip-bad-rows")[0] == 0
        values = labels(tmp_path / "out")["label_values"]
        assert [values[end] for end in ends] == [-1, 1]


@pytest.mark.parametrize("ratings", ["1 2 3 4 5 6 7", "1 3 5 6", "-1 1 2 3 4 5", "-1 0 1 2"])
def test_ratings_that_fit_several_scales_need_labels(convert, ratings):
    status, printed = convert(rated(f"{ratings} " * 3))
    assert status == 1 and "which scale" in printed and "--labels" in printed


@pytest.mark.parametrize("ratings", ["0 1 2 3 4 5 " * 2, "0 1 2 3 4", "1 2 3 4 " * 30 + "5"])
def test_rare_ratings_that_are_no_strays(convert, ratings):
    assert convert(rated(ratings))[0] == 0


def test_other_labels_have_values_only_if_given(convert, tmp_path):
    moods = "words\tmood\nOh no.\tANGRY\nAll is well.\tcalm\nHm.\tcalm | angry\n"
    columns = "--text-column", "Words", "--label-column", "mood"
    assert "will be None" in convert(moods, *columns)[1]
    assert labels(tmp_path / "out") == {"labels": ["angry", "calm"], "label_values": None}
    assert convert(moods, *columns, "--labels", "Calm=0.5, Angry=-1")[0] == 0
    assert labels(tmp_path / "out")["label_values"] == {"Calm": 0.5, "Angry": -1}
    expected = [("All is well.", "Calm"), ("Hm.", "Calm|Angry"), ("Oh no.", "Angry")]
    assert gold(tmp_path / "out") == expected


def test_control_characters_are_shown_as_text(convert):
    content = "text,label\nGood,\x1b[31mred\x07\nBad,other\nHm,other\n,other\n"
    status, printed = convert(content, "--skip-bad-rows", name="in\u202e.csv", output="o\u202e")
    assert status == 0 and r"\x1b[31mred\x07" in printed and r"in\u202e.csv" in printed
    assert not set(printed) & set("\x1b\x07\u202e")


def test_the_split():
    texts = [Sample(f"Text {i}").label("rare" if i < 20 else "usual") for i in range(200)]
    texts += [Sample(f"TEXT  {i}").label("usual") for i in range(100, 150)]
    references = [sample.to_doc(BLANK) for sample in texts]

    def numbers(references, seed):
        parts = split(references, 0.1, 0.2, seed).values()
        return [{int(doc[-1].text) for doc in part} for part in parts]

    parts = numbers(references, 0)
    assert list(map(len, parts)) == [140, 20, 40] and len(set.union(*parts)) == 200
    assert [sum(number < 20 for number in part) for part in parts] == [14, 2, 4]
    assert sum(map(len, split(references, 0.1, 0.2, 0).values())) == 250
    assert parts == numbers(references[::-1], 0) != numbers(references, 1)


SPANS = {
    "csv": "text,label,phrases,idioms\n"
    " Not bad. It was the last straw.,negative,not bad=positive; straw=neutral,the last straw\n"
    "Soak it in hot water.,,,in hot water=Literal\n",
    "jsonl": '{"text": " Not bad. It was the last straw.", "label": "negative", "phrases": '
    '[{"start": 1, "end": 8, "label": "positive"}, [26, 31, "neutral"]], '
    '"idioms": [{"text": "the last straw"}]}\n'
    '{"text": "Soak it in hot water.", "idioms": [{"start": 8, "end": 20, "label": "literal"}]}',
}


@pytest.mark.parametrize("kind", SPANS)
def test_phrase_labels_and_idioms(convert, tmp_path, kind):
    assert convert(SPANS[kind], "--test", "0", name=f"in.{kind}")[0] == 0
    assert gold(tmp_path / "out") == [
        ("Not bad", "positive"),
        ("Not bad. It was the last straw.", "negative"),
        ("straw", "neutral"),
    ]
    uses = [("in hot water", "literal"), ("the last straw", "figurative")]
    assert gold(tmp_path / "out", "gold_idioms") == uses


def test_trees(convert, tmp_path):
    trees = "(1 (2 It) (1 (2 (2 is) (2 n't)) (3 fun)))\n(4 Superb)\n(2 (2 A)\n  (2 film))\n"
    assert convert(trees.encode("utf-16"), name="in.txt")[0] == 0
    assert labels(tmp_path / "out")["label_values"] == LABEL_VALUES
    assert {("It isn't fun", "negative"), ("fun", "positive")} < set(gold(tmp_path / "out"))
    assert ("isn't fun", "") in gold(tmp_path / "out", "gold_brackets")
    assert "in.txt, line 2: the tree" in convert("(1 (2 a) (2 b))\n(1 (2 c)\n", name="in.txt")[1]
    assert "categories" in convert("(S (NP We) (VP left))", name="in.txt")[1]


def test_magpie(convert, tmp_path):
    lines = next((ROOT / "corpus/smoke/magpie").iterdir()).read_text().splitlines()[:4]
    unclear = lines[0].replace('"label": "i"', '"label": "?"')
    status, printed = convert("\n".join([*lines, unclear]), name="in.jsonl")
    assert status == 0 and "line 5: left out 1 row" in printed
    uses = gold(tmp_path / "out", "gold_idioms")
    assert Counter(uses)["broke the ice", "literal"] == 1 and len(uses) == 4
    assert labels(tmp_path / "out") == {"labels": [], "label_values": None}
    cut = lines[0].replace("[23, 26]", "[23, 260]")
    assert "line 1: the offsets" in convert("\n".join([cut, *lines]), name="in.jsonl")[1]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",positive,,", "the text is empty"),
        ("<br>,positive,,", "the text has no words"),
        ("Fine,,,", "the label is empty"),
        ("Fine,#N/A,,", "stands for a missing value"),
        ("Fine,postive,,", "a slip for 'positive'"),
        ("Fine,4,,", "occurs only here"),
        ("#NAME?,positive,,", "spreadsheet error"),
        ("Total,5,,", "summary row"),
        ("Fine,positive,good=positive,", "'good' is not in the text"),
        ("So so,neutral,so so so=neutral,", "is not in the text"),
        ("so so,neutral,so=neutral,", "2 times"),
        ("Fine day,positive,Fine,", "has no label"),
        ('Fine day,positive,"[[0, 2, ""positive""]]",', "'Fi' is not made of whole words"),
        ('Fine day,positive,"[[0, 20, ""positive""]]",', "no span of a text of 8"),
        ("Fine day,positive,,day", "not two or more words"),
        ("Fine day,positive,,fine day=maybe", "'figurative' or 'literal'"),
    ],
)
def test_a_bad_row_stops_the_run_or_is_listed(convert, tmp_path, row, cause):
    content = REVIEWS.replace("\n", ",,\n").replace("label,,", "label,phrases,idioms") + row
    status, printed = convert(content)
    assert status == 1 and printed.startswith("Error: in.csv, line 7: ") and cause in printed
    assert printed.count("\n") == 1 and not (tmp_path / "out").exists()
    status, printed = convert(content, "--skip-bad-rows")
    assert status == 0 and "Skipped: in.csv, line 7: " in printed and "skipped 1" in printed
    assert len(docs(tmp_path / "out")) == 5


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (REVIEWS, "--labels negative,positive", "line 4: the label 'neutral' is not in --labels"),
        (REVIEWS, "--labels a=1,b", "give 'b' a value"),
        (REVIEWS, "--labels a,A", "two or more different"),
        (REVIEWS, "--dev 0.6 --test 0.6", "shares of 1"),
        (REVIEWS, "--label-column text", "cannot both be"),
        (REVIEWS, "--idiom-column sayings", "no column 'sayings'"),
        ("text,label\n", "", "no rows"),
        ("text,label\na,1\nb,0\n", "", "too few"),
        ("text,label\na,good\nb,good\nc,Good\n", "", "every label is 'good'"),
        ("text,stars\na,1\nb,2\nc,3\nd,five\n", "", "line 5: the label 'five' is not a rating"),
        ("text,score\n" + "".join(f"a,0.{i}\n" for i in range(100, 130)), "", "30 different"),
    ],
)
def test_a_mistake_gets_one_line(convert, content, options, cause):
    status, printed = convert(content, *options.split())
    assert status == 1 and cause in printed and printed.count("\n") == 1


def test_the_input_is_never_overwritten(convert, tmp_path):
    status, printed = convert(REVIEWS, name="labels.json", output=".")
    assert status == 1 and "would overwrite the input" in printed
    assert (tmp_path / "labels.json").read_text(encoding="utf-8") == REVIEWS


def test_a_failed_write_leaves_the_earlier_corpus(convert, tmp_path):
    convert(REVIEWS)
    before = (tmp_path / "out/train.spacy").read_bytes()
    (tmp_path / "out/labels.json").unlink()
    (tmp_path / "out/labels.json").mkdir()
    assert convert(REVIEWS, "--dev", "0.5")[0] == 1
    assert (tmp_path / "out/train.spacy").read_bytes() == before


def test_whole_reviews_can_be_learned(convert, tmp_path, monkeypatch):
    review = "We came at noon. The soup was {}.\n\nThen we paid. " * 15
    rows = [f'"{review.format(*[word] * 15)}",{stars}' for word, stars in [("red", 1), ("hot", 5)]]
    assert convert("\n".join(["review,stars", *rows]), "--dev", "0", "--test", "0")[0] == 0
    monkeypatch.undo()
    nlp = make_nlp()
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs(tmp_path / "out")]
    settings = labels(tmp_path / "out")
    nlp.get_pipe("adacomp").initialize(lambda: examples, keep_weights=True, **settings)
    optimizer = nlp.resume_training()
    losses = [nlp.update(examples, sgd=optimizer)["adacomp"] for _ in range(6)]
    assert 0 < losses[-1] < losses[0]


def test_the_module_runs_the_command(tmp_path):
    command = [sys.executable, "-m", "spacy_adacomp", "convert", "gone.csv", "out"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr == "Error: gone.csv: No such file or directory.\n"


@pytest.mark.parametrize("command", ["convert", "train", "evaluate"])
def test_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"  adacomp {command} " in capsys.readouterr().out
