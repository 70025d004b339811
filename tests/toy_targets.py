"""A small model with target and aspect heads, which has learned a few sentences by heart."""

from functools import cache
from itertools import permutations

from conftest import make_nlp
from scored import PLAIN
from spacy.training import Example
from thinc.api import Config, fix_random_seed

from spacy_adacomp.models.optimizers import make_adamw
from spacy_adacomp.training.corpus.samples import Sample, Target

VERDICTS = {"very good": "positive", "poor": "negative", "here": "neutral"}
TEXT = "The tea is very good and the side salad is poor."


def sample(*clauses):
    """From pairs of a thing and a verdict."""
    text = "The " + " and the ".join(f"{thing} is {verdict}" for thing, verdict in clauses) + "."

    def extent(words):
        return text.index(words), text.index(words) + len(words)

    targets = [Target(*extent(thing), VERDICTS[said], (extent(said),)) for thing, said in clauses]
    made = Sample(text, targets=targets, coverage=1.0).label("neutral")
    made.labels += [made.labels[0]._make((*extent(v), VERDICTS[v], 1.0)) for _, v in clauses]
    phrases = [words for clause in clauses for words in (*clause, " is ".join(clause))]
    made.brackets = [(*extent(words), "") for words in phrases]
    return made


SAMPLES = [
    sample(*zip(things, verdicts, strict=True))
    for things in permutations(["tea", "side salad"])
    for verdicts in permutations(VERDICTS, 2)
]


def examples(nlp, samples=SAMPLES):
    return [Example(nlp.make_doc(each.text), each.to_doc(nlp)) for each in samples]


@cache
def trained(head="TargetHead"):
    """A test that changes it must copy it."""
    fix_random_seed(0)
    model = Config().from_str(PLAIN)["model"] | {"switch": None}
    model["encoder"]["embedding"]["hash_rows"] = 500
    model["heads"] = {
        "targets": {"@architectures": f"spacy_adacomp.{head}.v1", "width": 16},
        "aspects": {"width": 16},
        "expressions": None,
    }
    nlp = make_nlp(model=model, label_values={"negative": -1, "neutral": 0, "positive": 1})
    nlp.initialize(lambda: examples(nlp))
    optimizer, batch = make_adamw(0.01), examples(nlp)
    for _ in range(250):
        nlp.update(batch, sgd=optimizer)
    return nlp
