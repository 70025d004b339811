"""`adacomp evaluate`."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..heads.gold import BRACKETS_KEY, EITHER, USES_KEY, has_gold
from ..io.pipelines import load_pipeline
from ..io.terminal import echo
from ..io.writing import refuse_to_overwrite
from ..saving import write_files
from ..training.corpus import user_corpus
from ..training.evaluate.breakdown import measure, usual_senses
from ..training.evaluate.metrics import Figures
from .environment import import_code, use_gpu
from .options import Code, GpuId, Model
from .tables import print_table

_PIPELINE_FILES = "config.cfg", "meta.json", "tokenizer", "*/*"
_ACCURACIES = {
    "count": "Count",
    "accuracy": "Accuracy",
    "accuracy_interval": "95% interval",
    "majority": "Majority",
    "binary_count": "Not neutral",
    "binary_accuracy": "Binary",
    "binary_accuracy_interval": "95% interval",
}
_SHIFTS = {"shift_count": "Shifts", "shift_accuracy": "Followed"}
_IDIOMS = {
    "figurative": "Figurative uses",
    "literal": "Literal uses",
    "accuracy": "Accuracy",
    "accuracy_interval": "95% interval",
    "precision": "Precision",
    "recall": "Recall",
    "f": "F1",
    "false_alarms": "Literal uses flagged",
    "majority": "Baseline: majority",
    "usual_sense": "Baseline: each idiom's usual sense",
}
_TARGETS = {
    "count": "Count",
    "accuracy": "Accuracy",
    "accuracy_interval": "95% interval",
    "macro_f": "Macro F1",
    "majority": "Baseline: majority",
    "sentence": "Baseline: the sentence's sign",
}
_ASPECTS = {"count": "Count", "precision": "Precision", "recall": "Recall", "f": "F1"}


def evaluate(
    corpus: Annotated[
        Path,
        Argument(
            metavar="CORPUS",
            help="A .spacy file, or a folder from `adacomp convert` for its test.spacy.",
        ),
    ],
    model: Model = None,
    gold_trees: Annotated[
        bool, Option("--gold-trees", help="Compose over the corpus's trees, not the parser's.")
    ] = False,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the figures as JSON too; - prints only the JSON."),
    ] = None,
    gpu_id: GpuId = -1,
    code: Code = None,
) -> None:
    """Measure a pipeline's sentiment, idioms, targets and aspects on a labelled corpus.

    Prints accuracy for roots and all nodes, by phrase length and under negation, a
    confusion matrix, and the scores for the others. For example:

    adacomp evaluate corpus --model model/model-best --output scores.json
    """
    path = corpus / "test.spacy" if corpus.is_dir() else corpus
    if output is not None:
        refuse_to_overwrite(_inputs(path, model, code), [output])
    import_code(code)
    use_gpu(gpu_id)
    nlp, pipe = load_pipeline(model)
    references = user_corpus.read_docs(path, nlp.vocab)
    if not any(map(has_gold, references)):
        cause = "no gold labels, trees, idioms or targets" if references else "no texts"
        raise ValueError(f"{path} has {cause}. See `adacomp convert`.")
    if gold_trees and not any(doc.spans.get(BRACKETS_KEY) for doc in references):
        raise ValueError(f"{path} has no trees, so leave out --gold-trees.")

    usual = None
    train = path.with_name("train.spacy")
    if train != path and train.exists() and any(doc.spans.get(USES_KEY) for doc in references):
        usual = usual_senses(train)
    declared = user_corpus.read_labels(path.with_name(user_corpus.LABELS_FILE))
    figures = measure(nlp, pipe, references, declared=declared, usual=usual, gold_trees=gold_trees)

    as_json = json.dumps(figures, indent=2)
    if str(output) == "-":
        typer.echo(as_json)
        return
    echo(
        f"{model or 'The bundled model'} on {path}: {figures['texts']} texts, "
        f"{figures['trees']} trees. Scores are in percent."
    )
    echo("")
    _print_figures(figures)
    if output is not None:
        write_files({output: f"{as_json}\n".encode()})


def _inputs(corpus: Path, model: str | None, code: Path | None) -> Iterator[Path]:
    yield corpus
    yield from map(corpus.with_name, user_corpus.FILES)
    if model is not None:
        for pattern in _PIPELINE_FILES:
            yield from Path(model).glob(pattern)
    if code is not None:
        yield code


def _print_figures(figures: Figures) -> None:
    if figures["label_map"]:
        print_table(["Model's label", "Counts as"], figures["label_map"].items())
    if sentiment := figures["sentiment"]:
        levels = {"roots": "Roots", "all_nodes": "All nodes"}
        if sentiment["roots"]["count"] == sentiment["all_nodes"]["count"]:
            del levels["all_nodes"]
        _print_groups("Sentiment", {name: sentiment[key] for key, name in levels.items()})
        _print_groups("Words", sentiment["by_length"])
        negation = {k.replace("_", " ").capitalize(): v for k, v in sentiment["negation"].items()}
        _print_groups("Negation", negation)
        for key, name in levels.items():
            if matrix := sentiment["confusion"][key]:
                _print_confusion(name, matrix)
    if figures["bracket_f"] is not None:
        print_table(["Trees", ""], [["Bracket F1", figures["bracket_f"]]])
    if idioms := figures["idioms"]:
        print_table(["Idioms", ""], [[name, idioms[key]] for key, name in _IDIOMS.items()])
    if targets := figures["targets"]:
        print_table(["Targets", ""], [[name, targets[key]] for key, name in _TARGETS.items()])
        if targets["confusion"]:
            _print_confusion("Targets", targets["confusion"])
    if aspects := figures["aspects"]:
        print_table(["Aspects", ""], [[name, aspects[key]] for key, name in _ASPECTS.items()])


def _print_confusion(title: str, matrix: Mapping[str, Mapping[str, int]]) -> None:
    predicted = next(iter(matrix.values()))
    rows = [[gold.replace(EITHER, " or "), *row.values()] for gold, row in matrix.items()]
    print_table([f"{title}: gold \\ predicted", *predicted], rows)


def _print_groups(title: str, groups: Mapping[str, Figures]) -> None:
    shifts = any(group.get("shift_count") for group in groups.values())
    columns = _ACCURACIES | _SHIFTS if shifts else _ACCURACIES
    rows = [[name, *map(group.get, columns)] for name, group in groups.items() if group["count"]]
    if rows:
        print_table([title, *columns.values()], rows)
