"""The kinds of expression. Each is the `label_` of its Spans."""

from collections.abc import Iterable

IDIOM = "IDIOM"
PHRASAL_VERB = "PHRASAL_VERB"
LIGHT_VERB = "LIGHT_VERB"
COMPOUND = "COMPOUND"
FIXED_PHRASE = "FIXED_PHRASE"
#: Trained weights depend on this order.
KINDS = IDIOM, PHRASAL_VERB, LIGHT_VERB, COMPOUND, FIXED_PHRASE


def read_kind(name: object) -> str:
    """A kind as people write it, such as "phrasal verb" or "phrasal-verb"."""
    kind = "_".join(str(name).upper().replace("-", " ").split())
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, but got {name!r}")
    return kind


def read_kinds(names: Iterable[str]) -> frozenset[str]:
    """A name may be plural, "all", or several with commas between."""
    each = [name.strip().lower() for listed in names for name in listed.split(",")]
    return frozenset(KINDS if "all" in each else (read_kind(n.removesuffix("s")) for n in each))


def kind_in_words(kind: str) -> str:
    return kind.lower().replace("_", " ")
