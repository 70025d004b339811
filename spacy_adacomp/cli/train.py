"""`adacomp train`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import DEFAULT_CONFIG
from spacy.training.initialize import init_nlp
from spacy.util import load_config
from spacy.vocab import Vocab
from thinc.api import Config
from typer import Argument, Option

from ..io.pipelines import load_saved
from ..io.terminal import echo
from ..training.corpus import user_corpus
from ..training.loop import resumable, wheels
from .configs import corpus_paths, naming_config, parse_overrides, read_config
from .environment import import_code, use_gpu
from .options import GpuId

FINETUNE_CONFIG = Path(__file__).parent.parent / "configs" / "finetune.cfg"
#: For `app.command`. The options that Typer does not know are overrides of the config.
CONTEXT_SETTINGS = {"allow_extra_args": True, "ignore_unknown_options": True}


def train(
    context: typer.Context,
    corpus_dir: Annotated[
        Path, Argument(metavar="CORPUS_DIR", help="A folder from `adacomp convert`.")
    ],
    output_dir: Annotated[
        Path, Argument(metavar="OUTPUT_DIR", help="Gets the pipelines model-best and model-last.")
    ],
    config: Annotated[
        Path | None,
        Option(metavar="FILE", help="A spaCy config, in place of the one for fine-tuning."),
    ] = None,
    package: Annotated[
        str | None, Option(metavar="NAME", help="Also build model-best into a wheel, en_NAME.")
    ] = None,
    package_version: Annotated[
        str, Option(metavar="VERSION", help="The version of that wheel.")
    ] = "1.0.0",
    gpu_id: GpuId = -1,
    code: Annotated[
        Path | None,
        Option(metavar="FILE", help="Python code that registers functions for the config."),
    ] = None,
) -> None:
    """Fine-tune the bundled model on a corpus, or train any other config.

    If a run is killed, the same command resumes it. Settings of the config can be
    overridden after the two folders, as in `spacy train`. For example:

    adacomp train corpus model --package reviews --training.max_epochs 5
    """
    if not corpus_dir.is_dir():
        raise ValueError(
            f"CORPUS_DIR must be a folder, but got {corpus_dir}. See `adacomp convert`."
        )
    if output_dir.exists() and not output_dir.is_dir():
        raise ValueError(f"OUTPUT_DIR must be a folder, but {output_dir} is a file.")
    if package is not None:
        wheels.check_package(package, package_version)
    import_code(code)
    use_gpu(gpu_id)
    path = config or FINETUNE_CONFIG
    with naming_config(path):
        written = load_config(path)
        overrides = corpus_paths(written, corpus_dir) | _overrides(written, context.args)
        settings = read_config(path, overrides)
        try:
            nlp = init_nlp(settings, use_gpu=gpu_id)
            best = resumable.train(nlp, output_dir)
        except ValueError:
            _name_damaged_input(settings, corpus_dir, reads_labels=config is None)
            raise
    echo(f"Saved the best pipeline to {best}")
    if package is not None:
        wheel = wheels.build_wheel(best, output_dir, package, package_version, code)
        echo(f"Install it with: pip install {wheel}")


def _name_damaged_input(config: Config, corpus: Path, *, reads_labels: bool) -> None:
    """Raise for a source pipeline or a corpus file that cannot be read. spaCy names neither."""
    for component in config.interpolate().get("components", {}).values():
        if "source" in component:
            load_saved(component["source"])
    if reads_labels:
        user_corpus.read_labels(corpus / user_corpus.LABELS_FILE)
    for path in corpus / "train.spacy", corpus / "dev.spacy":
        if path.is_file():
            user_corpus.read_docs(path, Vocab())


def _overrides(config: Config, arguments: list[str]) -> dict[str, Any]:
    """spaCy checks the arguments of functions, but would ignore a misspelt setting of a section."""
    overrides = parse_overrides(arguments)
    for name in overrides:
        section, key = name.split(".")[:2]
        if key not in config.get(section, ()) and key not in DEFAULT_CONFIG.get(section, ()):
            raise ValueError(f"--{name} is not an option, nor a setting of the config.")
    return overrides
