"""From the data folder to corpora, each set in its role."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
import srsly
from spacy.tokens import DocBin

from spacy_adacomp.idioms.entries import Idiom
from spacy_adacomp.idioms.inventory import Inventory
from spacy_adacomp.idioms.kinds import IDIOM
from spacy_adacomp.idioms.lexicon import FOLDER, read_lexicon
from spacy_adacomp.training.corpus.samples import PARTS, Labelled, Sample

from ..distil.shards import write_samples
from . import idiom_sets, sentence_sets, treebanks
from .expression_sets import read_expression_sets
from .idiom_forms import Form, collect_forms, spell_out
from .joined_targets import join_targets
from .overlap import HeldOut

#: Set, then part.
Corpus = dict[str, dict[str, list[Sample]]]
#: The words that cropping leaves on each side of an idiom.
_CROP = 8
#: The most uses in the cropped dev set.
_CROPPED_DEV = 1500
#: The sets whose dev and test parts are also written as Docs, which are slow to write and read.
_AS_DOCS = (
    *("sst", "masc", "magpie", "magpie-cropped", "uses"),
    *("dynasent", "vader", "editorials", "idioment"),
)
#: `dev/sample.spacy`, by which a run is watched, has at most so many texts of each of these.
_WATCHED = (
    "sst",
    "magpie-cropped",
    "dynasent",
    "tweets",
    "cebab",
    "senti4sd",
    "sentfin",
    "tackstrom",
    "restaurants",
    "laptops",
    "mams",
)
_WATCHED_TEXTS = 200


def build_corpus(
    data: Path,
    own: Path,
    magpie_split: str,
    more: Corpus | None = None,
    also_held_out: Iterable[str] = (),
    *,
    lexicon: Path = FOLDER,
    marked_expressions: bool = False,
) -> tuple[Corpus, list[Form]]:
    """Every set, with nothing in training that is held out; and the inventory.

    Args:
        own: The folder with this project's model-labelled idiom files.
        magpie_split: Under "typebased", its dev and test idioms leave every other source.
        more: Further sets, with no idioms marked.
        also_held_out: Texts to keep out of training, beside those of dev and test.
        marked_expressions: Add STREUSLE, PARSEME and Wiktionary's examples.
    """
    magpie = data / "magpie" / f"MAGPIE_filtered_split_{magpie_split}.jsonl"
    corpus: Corpus = {
        "sst": {part: treebanks.read_sst(data / "sst" / f"{part}.txt") for part in PARTS},
        "masc": treebanks.read_masc(data / "masc"),
        "magpie": idiom_sets.read_magpie(magpie, own),
        "uses": idiom_sets.read_own_uses(own),
        "dynasent": sentence_sets.read_dynasent(data / "dynasent"),
        "vader": sentence_sets.read_vader(data / "vader"),
        "editorials": sentence_sets.read_editorials(data / "vader"),
        "idioment": sentence_sets.read_idioment(data / "idioment" / "sentences.csv"),
    }
    forms = collect_forms(data, read_lexicon(lexicon), corpus["sst"]["train"])
    if magpie_split == "typebased":
        unseen = {s.uses[0].idiom for part in ("dev", "test") for s in corpus["magpie"][part]}
        forms = _without(forms, [key for form in unseen for key, _ in spell_out(form)])

    inventory = Inventory(Idiom(f.text, f.text, kind=f.entry.kind) for f in forms.values())
    pie = idiom_sets.read_pie(data / "pie/data_cleaned.csv", own / "pie-sentiment.tsv", inventory)
    corpus["pie"] = {"train": list(pie)}
    if marked_expressions:
        corpus |= read_expression_sets(data, inventory)
    held_out = HeldOut([*held_out_texts(corpus), *held_out_texts(more or {}), *also_held_out])

    def usable(samples: Iterable[Sample]) -> list[Sample]:
        known = (s for s in samples if all(inventory.get(use.idiom) for use in s.uses))
        return [sample for sample in known if sample.text not in held_out]

    training = [parts for parts in corpus.values() if "train" in parts]
    for parts in training:
        parts["train"] = usable(parts["train"])
    more = {
        name: parts | {"train": usable(parts.get("train", ()))}
        for name, parts in (more or {}).items()
    }
    sentences = [sample for parts in (*more.values(), *training) for sample in parts["train"]]
    derived = {
        "matches": idiom_sets.read_matches(own, sentences, inventory),
        "examples": idiom_sets.read_own_examples(own),
        "forms": (f.to_sample() for f in forms.values() if f.entry.kind == IDIOM or f.valence),
        "fragments": _fragments(corpus["sst"]["train"]),
        "rare-senses": _rare_senses(corpus["magpie"]["train"]),
        "magpie-cropped": map(_crop, corpus["magpie"]["train"]),
    }
    corpus |= {name: {"train": usable(samples)} for name, samples in derived.items()}
    corpus |= more
    if joined := usable(join_targets(corpus)):
        corpus["joined-targets"] = {"train": joined}
    if marked_expressions:
        corpus["wiktionary"]["train"] = list(map(_crop, corpus["wiktionary"]["train"]))
    dev = corpus["magpie"]["dev"]
    corpus["magpie-cropped"]["dev"] = list(map(_crop, dev[:: len(dev) // _CROPPED_DEV + 1]))
    return corpus, list(forms.values())


def held_out_texts(corpus: Corpus) -> list[str]:
    return [s.text for parts in corpus.values() for part in PARTS[1:] for s in parts.get(part, ())]


def _crop(sample: Sample) -> Sample:
    """A use with only its nearest words, for an encoder that is slow to train."""
    if sample.labels:  # they are of the whole text, which is short
        return sample
    (use,) = sample.uses
    before = " ".join(sample.text[: use.start].split(" ")[-_CROP - 1 :])
    through = before + sample.text[use.start : use.end]
    text = through + " ".join(sample.text[use.end :].split(" ")[: _CROP + 1])
    return Sample(text, uses=[use._replace(start=len(before), end=len(through))])


def _rare_senses(samples: list[Sample]) -> list[Sample]:
    """The uses that go against their idiom's usual sense, so that training can repeat them."""
    counts = Counter((use.idiom, use.reading) for sample in samples for use in sample.uses)
    totals = Counter(use.idiom for sample in samples for use in sample.uses)
    return [
        s for s in samples if any(2 * counts[u.idiom, u.reading] < totals[u.idiom] for u in s.uses)
    ]


def _fragments(trees: list[Sample]) -> Iterator[Sample]:
    """A short phrase from each tree as a text of its own.

    Without these, every short text in training would be an idiom's dictionary form.
    """
    draw = random.Random(0)
    for tree in trees:
        short = [(a, b) for a, b, _ in tree.brackets if 1 <= tree.text.count(" ", a, b) <= 4]
        if short:
            start, end = draw.choice(short)
            labels, brackets = (
                [(a - start, b - start, *rest) for a, b, *rest in spans if start <= a < b <= end]
                for spans in (tree.labels, tree.brackets)
            )
            yield Sample(tree.text[start:end], list(map(Labelled._make, labels)), brackets)  # type: ignore[arg-type]


def _without(
    forms: dict[tuple[str, ...], Form], unseen: list[tuple[str, ...]]
) -> dict[tuple[str, ...], Form]:
    """Drop these idioms, and other sources' spellings of them with more or fewer small words."""
    small = {"a", "the", "be", "to", "one's", "someone", "oneself", "it"}
    gone = {tuple(word for word in key if word not in small) for key in unseen}
    return {
        k: form for k, form in forms.items() if tuple(w for w in k if w not in small) not in gone
    }


def write_corpus(corpus: Corpus, forms: list[Form], output: Path) -> None:
    """Write every set as `texts/PART/SET`, some as `PART/SET.spacy`, and `idioms.jsonl`.

    Training texts are shuffled, so that any first share of a set is a fair sample of it.
    """
    nlp = spacy.blank("en")

    def write_docs(samples: Iterable[Sample], path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        DocBin(["ORTH", "SENT_START"], docs=(each.to_doc(nlp) for each in samples)).to_disk(path)

    for name, parts in corpus.items():
        for part, samples in parts.items():
            if part == "train":
                samples = random.Random(0).sample(samples, len(samples))
            elif name in _AS_DOCS:
                write_docs(samples, output / part / f"{name}.spacy")
            write_samples(samples, output / "texts" / part / name)
    watched = [corpus[name]["dev"] for name in _WATCHED if name in corpus]
    sample = (each for dev in watched for each in dev[:: len(dev) // _WATCHED_TEXTS + 1])
    write_docs(sample, output / "dev" / "sample.spacy")
    srsly.write_jsonl(output / "idioms.jsonl", map(Form.to_memory_entry, forms))
