"""What fine-tuning on 400 star ratings gains, and what it costs.

python benchmarks/finetune_stars.py assets [--part dev] [--seeds 3] [overrides of the config]

The rows are drawn as they come from the training part of the Amazon reviews, so two thirds have
five stars. The targets are those of SemEval-2014.
"""

import csv
import random
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from spacy.language import Language

sys.path.insert(0, str(Path(__file__).parent.parent))

from scripts.datasets.reviews import read_amazon_stars
from scripts.datasets.target_sets import read_target_sets
from scripts.measure.targets import score_set
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Sample
from spacy_adacomp.training.evaluate.metrics import mean_and_spread

N_ROWS = 400
STARS = {label: stars for stars, label in enumerate(LABEL_VALUES, 1)}
STARS |= {str(stars): stars for stars in range(1, 6)}


def measure(nlp: Language, reviews: list[Sample], targets: list[Sample]) -> dict[str, float]:
    pairs, phrases = [], []
    for sample, doc in zip(reviews, nlp.pipe(each.text for each in reviews), strict=True):
        probs, gold = doc._.sentiment_probs, STARS[sample.labels[0].label]
        pairs.append((gold, STARS[max(probs, key=probs.get)]))
        if gold <= 2:
            phrases.append(sum(phrase._.sentiment > 0 for phrase in doc._.key_phrases))
    return {
        "Exact stars": 100 * fmean(gold == found for gold, found in pairs),
        "Recall of one and two stars": 100
        * fmean(found <= 2 for gold, found in pairs if gold <= 2),
        "Positive key phrases in 100 of those": 100 * fmean(phrases),
        "Target accuracy": score_set(nlp, targets)[0]["accuracy"],
    }


def fine_tune(rows: list[Sample], folder: Path, seed: int, overrides: list[str]) -> Language:
    with (folder / "stars.csv").open("w", encoding="utf-8", newline="") as file:
        cells = [(row.text, STARS[row.labels[0].label]) for row in rows]
        csv.writer(file).writerows([("text", "stars"), *cells])
    for command in (
        ["convert", "stars.csv", "corpus"],
        ["train", "corpus", "model", "--system.seed", str(seed), *overrides],
    ):
        run = [sys.executable, "-m", "spacy_adacomp", *command]
        subprocess.run(run, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return load_pipeline(str(folder / "model" / "model-best"))[0]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--seeds", type=int, default=3)
    args, overrides = parser.parse_known_args()
    reviews, sets = read_amazon_stars(args.data / "amazon_stars"), read_target_sets(args.data)
    held_out = reviews[args.part], sets["restaurants"][args.part] + sets["laptops"][args.part]
    before, after = measure(load_pipeline(None)[0], *held_out), []
    for seed in range(args.seeds):
        rows = random.Random(seed).sample(reviews["train"], N_ROWS)
        with TemporaryDirectory() as folder:
            after.append(measure(fine_tune(rows, Path(folder), seed, overrides), *held_out))
    print("| | Bundled | Fine-tuned |\n|---|---|---|")
    for name, figure in before.items():
        print(f"| {name} | {figure:.1f} | {mean_and_spread([each[name] for each in after])} |")


if __name__ == "__main__":
    main()
