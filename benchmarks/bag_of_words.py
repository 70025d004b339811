"""The SVM, MNB and bi-MNB rows of Dong et al.'s Table 1, from scikit-learn.

python benchmarks/bag_of_words.py assets/sst results

Each task has its own classifier. Its regularisation, and whether it learns from the distinct
labelled phrases or from whole sentences, are chosen on dev by the mean of the two accuracies.
"""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import typer

from scripts.datasets.treebanks import read_tree_file
from spacy_adacomp.saving import write_json
from spacy_adacomp.training.corpus.samples import PARTS
from spacy_adacomp.training.evaluate.metrics import percent

try:
    import sklearn
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.svm import LinearSVC
except ImportError:
    raise SystemExit('This needs scikit-learn: pip install "spacy_adacomp[papers]"') from None


class Baseline(NamedTuple):
    make: Callable[[float], Any]
    grid: tuple[float, ...]
    longest_ngram: int


class Nodes(NamedTuple):
    texts: np.ndarray
    labels: np.ndarray
    is_root: np.ndarray

    def binary(self) -> "Nodes":
        polar = self.labels != 2
        return Nodes(self.texts[polar], self.labels[polar] > 2, self.is_root[polar])


_SMOOTHING = (0.1, 0.3, 1.0, 3.0, 10.0)
BASELINES = {
    "svm": Baseline(lambda c: LinearSVC(C=c, dual=True, random_state=0), (0.01, 0.03, 0.1, 0.3), 1),
    "mnb": Baseline(lambda alpha: MultinomialNB(alpha=alpha), _SMOOTHING, 1),
    "bi-mnb": Baseline(lambda alpha: MultinomialNB(alpha=alpha), _SMOOTHING, 2),
}


def read_nodes(path: Path, *, distinct: bool) -> Nodes:
    rows = [
        (" ".join(tree.words[start:end]), int(label or ""), end - start == len(tree.words))
        for tree in read_tree_file(path)
        for start, end, label in tree.brackets
    ]
    texts, labels, is_root = zip(*(dict.fromkeys(rows) if distinct else rows), strict=True)
    return Nodes(np.array(texts, dtype=object), np.array(labels), np.array(is_root))


def fit(baseline: Baseline, parts: dict[str, Nodes]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings that are best on dev; and with them, the accuracies on dev and test."""
    words = CountVectorizer(
        token_pattern=r"\S+", ngram_range=(1, baseline.longest_ngram), binary=True
    )
    features = {"train": words.fit_transform(parts["train"].texts)}
    features |= {part: words.transform(parts[part].texts) for part in ("dev", "test")}

    def accuracies(classifier: Any, part: str) -> dict[str, Any]:
        right = classifier.predict(features[part]) == parts[part].labels
        return {"all_nodes": percent(right), "root": percent(right[parts[part].is_root])}

    train = parts["train"]
    units = {"phrases": np.ones_like(train.is_root), "sentences": train.is_root}
    fitted = {
        (unit, value): baseline.make(value).fit(features["train"][rows], train.labels[rows])
        for (unit, rows), value in product(units.items(), baseline.grid)
    }
    best = max(fitted, key=lambda key: sum(accuracies(fitted[key], "dev").values()))
    settings = {"trained_on": best[0], "regularisation": best[1]}
    return settings, {part: accuracies(fitted[best], part) for part in ("dev", "test")}


def main(sst: Path, results: Path) -> None:
    """Measure each baseline that has no file in RESULTS yet."""
    paths = {name: results / f"{name}.sst1.seed0.json" for name in BASELINES}
    if not (missing := [name for name in BASELINES if not paths[name].exists()]):
        print("The baselines are done")
        return
    fine = {part: read_nodes(sst / f"{part}.txt", distinct=part == "train") for part in PARTS}
    tasks = {"": fine, "_binary": {part: nodes.binary() for part, nodes in fine.items()}}
    for name in missing:
        result: dict[str, Any] = {"dev": {}, "test": {}}
        for suffix, parts in tasks.items():
            result[f"settings{suffix}"], figures = fit(BASELINES[name], parts)
            for part, own in figures.items():
                result[part] |= {key + suffix: value for key, value in own.items()}
        write_json(paths[name], result | {"versions": {"scikit-learn": sklearn.__version__}})
        print(name, result["test"])


if __name__ == "__main__":
    typer.run(main)
