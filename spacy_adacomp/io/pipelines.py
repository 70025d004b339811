"""Loading the pipeline that `--model` names."""

import json
from pathlib import Path

import spacy
from spacy.language import Language

from ..pipeline.component import AdaComp


def load_pipeline(name: str | None) -> tuple[Language, AdaComp]:
    """A package or a folder, or the bundled model for None; and its component, ready."""
    if name is None:
        nlp = spacy.blank("en")
        nlp.add_pipe("adacomp")
    else:
        nlp = load_saved(name)
    pipes = {key: pipe for key, pipe in nlp.pipeline if isinstance(pipe, AdaComp)}
    if len(pipes) != 1 and "adacomp" not in pipes:
        raise ValueError(
            f"{name} needs one adacomp component, or of several one named 'adacomp', but its "
            f"components are {nlp.pipe_names}."
        )
    pipe = pipes.get("adacomp", next(iter(pipes.values())))
    pipe.ready()
    return nlp, pipe


def load_saved(name: str) -> Language:
    """As `spacy.load`, whose errors for a damaged pipeline name no file."""
    folder = Path(name)
    if name in spacy.util.get_installed_models() or name.startswith("blank:"):
        return spacy.load(name)
    if not (folder / "config.cfg").is_file():
        best = folder / "model-best"
        hint = f" Did you mean {best}?" if best.is_dir() else ""
        raise ValueError(f"{name} is not an installed pipeline or a pipeline's folder.{hint}")
    try:
        return spacy.load(folder)
    except Exception as error:
        for path in sorted(folder.rglob("*.json")):
            _check_json(path)
        if isinstance(error, OSError) or str(folder) in str(error):
            raise
        raise ValueError(f"Cannot load the pipeline {name}: {error}") from error


def _check_json(path: Path) -> None:
    try:
        content = json.loads(path.read_bytes())
        if path.name == "meta.json" and not (isinstance(content, dict) and "lang" in content):
            raise ValueError("it is not an object with the key 'lang'")
    except ValueError as error:
        raise ValueError(f"{path} is truncated or corrupt: {error}") from None
