"""The steps of project.yml: `python -m scripts --help`."""

import json
import shutil
import sys
from pathlib import Path
from typing import Annotated

import spacy
import srsly
import torch
import typer

from spacy_adacomp.cli.environment import use_gpu
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.pipeline.state import BUNDLED, WEIGHTS_FILE
from spacy_adacomp.saving import write_json
from spacy_adacomp.training.corpus.samples import Sample
from spacy_adacomp.training.corpus.shards import write_lessons
from spacy_adacomp.training.evaluate.breakdown import usual_senses
from spacy_adacomp.training.readers.mixed_corpus import read_examples

from .datasets import sources
from .datasets.convert import build_corpus, write_corpus
from .datasets.idiom_forms import majority_ratings
from .datasets.overlap import HeldOut
from .datasets.sentence_sets import read_written
from .datasets.vectors import build_word_table
from .distil.blending import blend
from .distil.texts import gather, read_shares
from .measure import adaptation, behaviour, evaluation, probes

SUITE = Path("corpus/behaviour")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def verify(data: Path, checksums: Path, output: Path) -> None:
    """Unpack the downloaded archives, and check every file."""
    digests = sources.verify(data, checksums)
    write_json(output, digests)
    print(len(digests), "files are as expected")


@app.command()
def convert(
    data: Path, own: Path, output: Path, magpie_split: str = "random", written: Path | None = None
) -> None:
    """Write the train, dev and test corpora, and the idiom inventory."""
    corpus, forms = build_corpus(data, own, magpie_split, *_written(written))
    write_corpus(corpus, forms, output)
    for name, parts in corpus.items():
        print(f"{name:<12}", ", ".join(f"{len(rows)} {part}" for part, rows in parts.items()))
    print(len(forms), "idioms")


@app.command()
def vectors(pipeline: str, output: Path, words: int = 80_000) -> None:
    """Compress a pipeline's word vectors."""
    print(build_word_table(spacy.load(pipeline).vocab, words, output), "words")


@app.command()
def teach(
    teacher: str,
    data: Path,
    own: Path,
    output: Path,
    written: Path | None = None,
    word_table: Path | None = None,
    shares: Annotated[str, typer.Option(help="As in 'magpie=0.1 written=0.5'. Others: 1.")] = "",
    made: Annotated[int, typer.Option(min=0, help="Texts to swap, and to splice.")] = 16_000,
    gpu_id: int = -1,
) -> None:
    """Have a pipeline label every training text. It resumes, and processes can share the work."""
    use_gpu(gpu_id)
    nlp, pipe = load_pipeline(teacher)
    corpus, _ = build_corpus(data, own, "random", *_written(written))
    sets = gather(corpus, data, word_table, _suite_texts(), made)
    for name, share in read_shares(shares, sets).items():
        print(f"{name:<12} {len(sets[name])} texts", flush=True)
        write_lessons(nlp, pipe, sets[name], output / name, output.with_suffix(".locks"), share)


@app.command()
def export(
    trained: Path,
    output: Path,
    bundled_share: Annotated[
        float, typer.Option(min=0, max=1, help="First move them this far back to the bundled ones.")
    ] = 0.0,
) -> None:
    """Round a pipeline's weights to 16 bits, which halves its size on disk."""
    nlp = spacy.load(trained)
    network = evaluation.component(nlp).state.shim.network
    with torch.no_grad():
        if bundled_share:
            blend(network, load_pipeline(None)[1].state.shim.network, bundled_share)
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
def evaluate(
    pipeline: Path, data: Path, own: Path, corpus: Path, output: Path, part: str = "test"
) -> None:
    """Measure a pipeline on dev or test, and write the sampled finds beside the figures."""
    nlp = spacy.load(pipeline)
    names = "magpie", "uses", "pie", "matches"
    senses = {name: usual_senses(corpus / f"train/{name}.spacy") for name in names}
    figures = evaluation.evaluate(nlp, corpus, part, majority_ratings(data), senses["magpie"])

    attested = {idiom for usual in senses.values() for idiom in usual}
    texts = [example.text for example in read_examples(nlp, corpus / part / "editorials.spacy")]
    finds = probes.sample_finds(nlp, texts, attested)
    figures["editorial_finds"] = probes.score_finds(finds, own / "editorial-finds.tsv")
    if part == "test":
        figures["liu_table_2"] = probes.score_table_2(nlp)
        figures["compounds"] = probes.score_compounds(
            nlp, data / "compounds/MeanAndDeviations.clean.txt"
        )
        figures["noncompsst"] = probes.score_noncompsst(nlp, data / "noncompsst/maxabs_ranking.tsv")

    _report(figures, output)
    srsly.write_jsonl(output.with_suffix(".finds.jsonl"), [find._asdict() for find in finds])


@app.command()
def evaluate_briefly(
    pipeline: Path, corpus: Path, output: Path, part: str = "test", gpu_id: int = -1
) -> None:
    """Measure a slow pipeline on SST, DynaSent, and MAGPIE with the span given."""
    use_gpu(gpu_id)
    usual = usual_senses(corpus / "train/magpie.spacy")
    _report(evaluation.evaluate_briefly(spacy.load(pipeline), corpus / part, usual), output)


@app.command()
def evaluate_idioms(pipeline: Path, corpus: Path, output: Path, part: str = "test") -> None:
    """Measure a pipeline on MAGPIE alone."""
    nlp = spacy.load(pipeline)
    held_out = read_examples(nlp, corpus / part / "magpie.spacy")
    usual = usual_senses(corpus / "train/magpie.spacy")
    _report(evaluation.score_uses(nlp, held_out, usual), output)


@app.command()
def editorials(data: Path, checksums: Path, output: Path, needed_for: Path | None = None) -> None:
    """Write the fine-tuning example's data, unless the file to train on is from elsewhere."""
    if needed_for is None or needed_for.parent == output:
        sources.verify(data, checksums)
        adaptation.write_editorials(data, output)


@app.command()
def compare(pipeline: Path, output: Path, corpora: list[Path]) -> None:
    """Score the bundled model and a fine-tuned one on `.spacy` files."""
    tuned = spacy.load(pipeline)
    figures = {str(path): adaptation.compare(tuned, path) for path in corpora}
    write_json(output, figures)
    print(adaptation.tabulate(figures))


def _suite_texts() -> list[str]:
    return list(behaviour.suite_texts(SUITE)) if SUITE.is_dir() else []


def _written(folder: Path | None) -> list[list[Sample]]:
    """The folder's texts, and then those of its `constructions` folder, if it has one."""
    if folder is None:
        return []
    held_out = HeldOut(_suite_texts())
    folders = [folder, *folder.glob("constructions")]
    return [[s for s in read_written(each) if s.text not in held_out] for each in folders]


def _report(figures: evaluation.Figures, output: Path) -> None:
    write_json(output, figures)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    try:
        app()
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
