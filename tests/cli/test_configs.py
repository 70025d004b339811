import os
from pathlib import Path, PureWindowsPath

import pytest
from spacy.util import load_config

from spacy_adacomp.cli.configs import corpus_paths, naming_config, parse_overrides, read_config
from spacy_adacomp.cli.train import FINETUNE_CONFIG


def read(folder):
    return read_config(FINETUNE_CONFIG, corpus_paths(load_config(FINETUNE_CONFIG), folder))


def test_a_windows_path(monkeypatch):
    monkeypatch.setattr(os, "sep", "\\")
    config = read(PureWindowsPath(r"C:\temp\My corpus"))
    monkeypatch.undo()
    assert config.interpolate()["corpora"]["dev"]["path"] == "C:/temp/My corpus/dev.spacy"
    assert "${paths.corpus}" in config["corpora"]["dev"]["path"]


@pytest.mark.parametrize("name", [r"data\corpus", r"a\new\test", 'the "good" one', "5$ café"])
def test_any_folder_name_reaches_the_readers(name):
    config = read(Path(name)).interpolate()
    assert Path(config["corpora"]["dev"]["path"]) == Path(name, "dev.spacy")


def test_a_config_that_would_ignore_the_corpus_is_refused():
    with pytest.raises(ValueError, match="never uses"):
        corpus_paths(read(Path("first")).interpolate(), Path("second"))


def test_overrides():
    arguments = ["--a.b", "-1", "--a.c=x=y", "--a.flag", "--a.rare-senses=[1]", "--a.d", "null"]
    expected = {"a.b": -1, "a.c": "x=y", "a.flag": True, "a.rare-senses": [1], "a.d": None}
    assert parse_overrides(arguments) == expected
    with pytest.raises(ValueError, match="stray is not an option"):
        parse_overrides(["--a.b", "1", "stray"])


@pytest.mark.parametrize("text", ["a = 1", "[a]\nb", "[a]\nb = ${c.d}", "[a]\n[a]"])
def test_a_broken_config_is_named(tmp_path, text):
    path = tmp_path / "mine.cfg"
    path.write_text(text)
    with pytest.raises(ValueError, match=r"mine\.cfg: "), naming_config(path):
        read_config(path, {}).interpolate()
