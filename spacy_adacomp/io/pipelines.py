"""Loading the pipeline that `--model` names."""

from pathlib import Path

import spacy
from spacy.language import Language

from ..pipeline.component import AdaComp


def load_pipeline(name: str | None) -> tuple[Language, AdaComp]:
    """A package or a folder, or the bundled model for None; and its component, ready."""
    if name is None:
        nlp = spacy.blank("en")
        nlp.add_pipe("adacomp")
    elif name in spacy.util.get_installed_models() or (Path(name) / "config.cfg").is_file():
        nlp = spacy.load(name)
    else:
        best = Path(name) / "model-best"
        hint = f" Did you mean {best}?" if best.is_dir() else ""
        raise ValueError(f"{name} is not an installed pipeline or a pipeline's folder.{hint}")
    pipes = {key: pipe for key, pipe in nlp.pipeline if isinstance(pipe, AdaComp)}
    if len(pipes) != 1 and "adacomp" not in pipes:
        raise ValueError(
            f"{name} needs one adacomp component, or of several one named 'adacomp', but its "
            f"components are {nlp.pipe_names}."
        )
    pipe = pipes.get("adacomp", next(iter(pipes.values())))
    pipe.ready()
    return nlp, pipe
