"""The steps of project.yml: `python -m scripts --help`."""

import json
import shutil
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import spacy
import srsly
import torch
import typer
from spacy.language import Language

from spacy_adacomp.cli.environment import use_gpu
from spacy_adacomp.idioms.lexicon import FOLDER
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.pipeline.component import AdaComp
from spacy_adacomp.pipeline.state import BUNDLED, WEIGHTS_FILE
from spacy_adacomp.saving import write_json
from spacy_adacomp.training.readers.mixed_corpus import read_examples

from .datasets import sources
from .datasets.convert import Corpus, build_corpus, write_corpus
from .datasets.generated import read_written_sets, write_descriptions
from .datasets.idiom_forms import majority_ratings
from .datasets.overlap import ShortCopies
from .datasets.real_text import read_real_text
from .datasets.target_sets import read_target_sets
from .datasets.vectors import build_word_table
from .distil.judging import Judge, choose_sentences
from .distil.shards import count_taught_words, read_samples, write_taught
from .distil.teaching import Teacher
from .distil.texts import gather, read_shares
from .measure import (
    adaptation,
    behaviour,
    documents,
    evaluation,
    expressions,
    probes,
    raw_text,
    targets,
)
from .measure.evaluation import usual_senses

SUITE = Path(__file__).parent.parent / "corpus" / "behaviour"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def verify(data: Path, checksums: Path, output: Path) -> None:
    """Unpack the downloaded archives, and check every file."""
    digests = sources.verify(data, checksums)
    write_json(output, digests)
    print(len(digests), "files are as expected")


@app.command()
def convert(
    data: Path,
    own: Path,
    output: Path,
    magpie_split: str = "random",
    written: Annotated[Path | None, typer.Option(help="Add this project's own texts.")] = None,
    real_text: Annotated[bool, typer.Option(help="Add the sets of real text.")] = False,
    lexicon: Annotated[Path, typer.Option(help="The folder of the expressions.")] = FOLDER,
    held_out: Annotated[
        Path | None, typer.Option(help="JSONL with more `text`s to keep out of training.")
    ] = None,
) -> None:
    """Write the train, dev and test corpora, and the idiom inventory."""
    more: Corpus = read_real_text(data) | read_target_sets(data) if real_text else {}
    rows: Any = [] if held_out is None else srsly.read_jsonl(held_out)
    # An emoji is learned from its own rating, as a word is from a lexicon.
    others = [row["text"] for row in rows if any(map(str.isalnum, row["text"]))]
    copies = ShortCopies(others)
    for name, samples in ({} if written is None else read_written_sets(written)).items():
        more[name] = {"train": [sample for sample in samples if sample.text not in copies]}
    corpus, forms = build_corpus(
        data,
        own,
        magpie_split,
        more,
        [*_suite_texts(), *others],
        lexicon=lexicon,
        marked_expressions=real_text,
    )
    write_corpus(corpus, forms, output)
    if written is not None:
        write_descriptions(written, output / "descriptions.txt")
    for name, parts in corpus.items():
        print(f"{name:<18}", ", ".join(f"{len(rows)} {part}" for part, rows in parts.items()))
    print(len(forms), "expressions")


@app.command()
def vectors(pipeline: str, output: Path, words: int = 80_000) -> None:
    """Compress a pipeline's word vectors."""
    print(build_word_table(spacy.load(pipeline).vocab, words, output), "words")


@app.command()
def teach(
    teacher: str,
    corpus: Path,
    output: Path,
    word_table: Path | None = None,
    shares: Annotated[str, typer.Option(help="As in 'magpie=0.1,tweets=0.5'. Others: 1.")] = "",
    made: Annotated[int, typer.Option(min=0, help="Sentences to draw, and join in pairs.")] = 0,
    partner: Annotated[
        str | None, typer.Option(help="A pipeline that judges the idioms, and votes on brackets.")
    ] = None,
    int8: Annotated[bool, typer.Option(help="On a CPU, run a transformer in 8 bits.")] = True,
    gpu_id: int = -1,
) -> None:
    """Have a pipeline label the training texts. It resumes, and processes can share the work."""
    use_gpu(gpu_id)
    labeller = Teacher(*_load(teacher), None if partner is None else _load(partner)[1])
    if int8:
        labeller.quantise()
    sets = gather(corpus / "texts", word_table, _suite_texts(), made)
    write_taught(labeller, sets, read_shares(shares, sets), output)
    for name in sets:
        print(f"{name:<18}{count_taught_words(output / name):>10,} words labelled")


@app.command()
def judge(
    teacher: str,
    corpus: Path,
    output: Path,
    sets: Annotated[str, typer.Option(help="The training sets to draw from, with commas.")],
    sentences: Annotated[int, typer.Option(min=1, help="How many to draw.")] = 90_000,
    share: Annotated[float, typer.Option(min=0, max=1, help="Of those, to judge now.")] = 1.0,
    gpu_id: int = -1,
) -> None:
    """Have a pipeline judge the matches in real sentences. It writes the set `judged`."""
    use_gpu(gpu_id)
    labeller = Judge(*load_pipeline(teacher))
    folders = [corpus / "texts" / "train" / name for name in sets.split(",")]
    texts = [sample.text for folder in folders for sample in read_samples(folder)]
    inventory = labeller.pipe.state.idioms.inventory
    chosen = choose_sentences(texts, labeller.nlp, inventory, sentences)
    write_taught(labeller, {"judged": chosen}, {"judged": share}, output)


@app.command()
def export(
    trained: Path,
    output: Path,
    sentence_power: Annotated[
        float | None, typer.Option(min=0, help="Change how sentences combine: see docs/api.md.")
    ] = None,
) -> None:
    """Round a pipeline's weights to 16 bits, which halves its size on disk."""
    nlp = spacy.load(trained)
    state = evaluation.component(nlp).state
    if sentence_power is not None:
        state.sentence_power = sentence_power
    network = state.shim.network
    with torch.no_grad():
        for tensor in network.state_dict().values():
            if tensor.is_floating_point():
                tensor.copy_(tensor.half())
    nlp.to_disk(output)


@app.command()
def bundle(pipeline: Path) -> None:
    """Make a pipeline's weights the package's own."""
    try:
        load_pipeline(None)[1].from_disk(pipeline / "adacomp")
    except ValueError as error:
        raise ValueError(
            f"First give spacy_adacomp_factory.py this architecture. {error}"
        ) from None
    BUNDLED.mkdir(exist_ok=True)
    shutil.copyfile(pipeline / "adacomp" / WEIGHTS_FILE, BUNDLED / WEIGHTS_FILE)


@app.command()
def evaluate(pipeline: Path, data: Path, corpus: Path, output: Path, part: str = "test") -> None:
    """Measure a pipeline on the treebanks, the sets of idioms and the ratings of phrases."""
    nlp = spacy.load(pipeline)
    usual = usual_senses(corpus, "magpie")
    figures = evaluation.evaluate(nlp, corpus, part, majority_ratings(data), usual)
    if part == "test":
        figures["liu_table_2"] = probes.score_table_2(nlp)
        figures["compounds"] = probes.score_compounds(
            nlp, data / "compounds/MeanAndDeviations.clean.txt"
        )
        figures["noncompsst"] = probes.score_noncompsst(nlp, data / "noncompsst/maxabs_ranking.tsv")

    _report(figures, output)


@app.command()
def evaluate_expressions(
    pipeline: Annotated[str, typer.Argument(help="A folder, a package, or 'bundled'.")],
    data: Path,
    output: Path,
    part: Literal["dev", "test"] = "test",
    cases: Annotated[
        Path | None, typer.Option(help="Also score this JSONL of `text` and `idiom`.")
    ] = None,
    errors: Annotated[Path | None, typer.Option(help="Write the errors here, as JSONL.")] = None,
) -> None:
    """Measure a pipeline's expressions on STREUSLE, PARSEME and NCTTI."""
    nlp, _ = _load(pipeline)
    figures, wrong = expressions.evaluate(nlp, data, part)
    if cases is not None:
        figures["cases"] = expressions.score_cases(nlp, cases)
    _report(figures, output)
    _write_errors(wrong, errors)


@app.command()
def evaluate_documents(
    pipeline: Annotated[str, typer.Argument(help="A folder, a package, or 'bundled'.")],
    data: Path,
    own: Path,
    output: Path,
    part: Literal["dev", "test"] = "test",
) -> None:
    """Measure a pipeline's finds in documents, and write those it sampled beside the figures."""
    nlp, _ = _load(pipeline)
    sets = documents.read_sentences(data, part)
    finds = documents.sample_finds(nlp, sets)
    figures = documents.score_finds(finds, own / "document-finds.tsv")
    if part == "test":
        marked = own / "document-expressions.tsv"
        figures["recall"] = documents.score_recall(nlp, documents.recall_sample(sets), marked)
    _report(figures, output)
    srsly.write_jsonl(output.with_suffix(".finds.jsonl"), [find._asdict() for find in finds])


@app.command()
def evaluate_real(
    pipeline: Annotated[str, typer.Argument(help="A folder, a package, or 'bundled'.")],
    data: Path,
    output: Path,
    part: Literal["dev", "test"] = "test",
    more: Annotated[bool, typer.Option(help="Add further sets of reviews and posts.")] = False,
    most: Annotated[int | None, typer.Option(min=1, help="Texts to draw from each set.")] = None,
    cases: Annotated[
        Path | None, typer.Option(help="Also score this JSONL, with a `text` and a `side` a row.")
    ] = None,
    errors: Annotated[Path | None, typer.Option(help="Write the errors here, as JSONL.")] = None,
    gpu_id: int = -1,
) -> None:
    """Measure a pipeline on reviews, posts and news, and how stable its scores are."""
    use_gpu(gpu_id)
    nlp, _ = _load(pipeline)
    figures, wrong = raw_text.evaluate(nlp, data, SUITE, part, more=more, most=most)
    if cases is not None:
        figures["cases"] = raw_text.score_cases(nlp, cases)
    _report(figures, output)
    _write_errors(wrong, errors)


@app.command()
def evaluate_targets(
    pipeline: Annotated[str, typer.Argument(help="A folder, a package, or 'bundled'.")],
    data: Path,
    output: Path,
    part: Literal["dev", "test"] = "test",
    most: Annotated[int | None, typer.Option(min=1, help="Texts to draw from each set.")] = None,
    cases: Annotated[
        Path | None, typer.Option(help="Also score this JSONL of `text`, `target` and `side`.")
    ] = None,
    errors: Annotated[Path | None, typer.Option(help="Write the errors here, as JSONL.")] = None,
    gpu_id: int = -1,
) -> None:
    """Measure a pipeline's sentiment towards targets, its aspects and its opinion words."""
    use_gpu(gpu_id)
    nlp, _ = _load(pipeline)
    figures, wrong = targets.evaluate(nlp, data, part, most)
    if cases is not None:
        figures["cases"] = targets.score_cases(nlp, cases)
    _report(figures, output)
    _write_errors(wrong, errors)


@app.command()
def evaluate_briefly(
    pipeline: Path, corpus: Path, output: Path, part: str = "test", gpu_id: int = -1
) -> None:
    """Measure a slow pipeline on SST, DynaSent, and MAGPIE with the span given."""
    use_gpu(gpu_id)
    usual = usual_senses(corpus, "magpie")
    _report(evaluation.evaluate_briefly(spacy.load(pipeline), corpus / part, usual), output)


@app.command()
def evaluate_idioms(pipeline: Path, corpus: Path, output: Path, part: str = "test") -> None:
    """Measure a pipeline on MAGPIE alone."""
    nlp = spacy.load(pipeline)
    held_out = read_examples(nlp, corpus / part / "magpie.spacy")
    usual = usual_senses(corpus, "magpie")
    _report(evaluation.score_uses(nlp, held_out, usual), output)


@app.command()
def compare(pipeline: Path, output: Path, corpora: list[Path]) -> None:
    """Score the bundled model and a fine-tuned one on `.spacy` files."""
    tuned = spacy.load(pipeline)
    figures = {str(path): adaptation.compare(tuned, path) for path in corpora}
    write_json(output, figures)
    print(adaptation.tabulate(figures))


def _load(name: str) -> tuple[Language, AdaComp]:
    return load_pipeline(None if name == "bundled" else name)


def _suite_texts() -> list[str]:
    return list(behaviour.suite_texts(SUITE))


def _report(figures: evaluation.Figures, output: Path) -> None:
    write_json(output, figures)
    print(json.dumps(figures, indent=2))


def _write_errors(rows: list[evaluation.Figures], path: Path | None) -> None:
    if path is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        srsly.write_jsonl(path, rows)


if __name__ == "__main__":
    try:
        app()
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
