"""Texts and descriptions made from frames."""

from conftest import ROOT

from scripts.datasets.generated import fill_frames, write_descriptions
from scripts.datasets.overlap import ShortCopies
from spacy_adacomp.training.corpus.people_noise import read_descriptions


def test_a_filler_fits_the_word_before_it(tmp_path):
    frames = "{thing} came.", "A {thing} came.", "Her {thing} came.", "I saw a {thing}."
    (tmp_path / "frames.tsv").write_text("sentiment\ttext\n" + "".join(f"0\t{f}\n" for f in frames))
    (tmp_path / "slots.txt").write_text("# A comment\nthing: an owl\n")
    samples = fill_frames(tmp_path / "frames.tsv", tmp_path / "slots.txt", 1)
    texts = [sample.text for sample in samples]
    assert texts == ["An owl came.", "An owl came.", "Her owl came.", "I saw an owl."]


def test_descriptions_are_written_in_the_models_words(tmp_path):
    write_descriptions(ROOT / "corpus" / "written", tmp_path / "descriptions.txt")
    descriptions = read_descriptions(tmp_path / "descriptions.txt")
    assert ["middle", "-", "aged", "person"] in descriptions
    assert not any("{" in word for words in descriptions for word in words)


def test_a_short_near_copy_shares_half_of_the_words():
    copies = ShortCopies(["Thin walls.", "Superb!", ":("])
    assert all(
        text in copies for text in ["The wall felt thin", "THIN WALL", "Really superb", ":("]
    )
    others = [":)", "Thin", "Thick walls", "A superb view", "We saw thin cracks along one wall"]
    assert not any(text in copies for text in others)
