"""Fuzz the bracket reader or the idiom notation with atheris, which CI does not install.

    python fuzz/notations.py brackets -max_total_time=60
    python fuzz/notations.py idioms -max_total_time=60

Add each input that fails to tests/pipeline/test_properties.py, as an `@example`.
"""

import sys
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parent.parent / "tests"))
with atheris.instrument_imports(include=["spacy_adacomp.idioms", "spacy_adacomp.trees"]):
    import invariants

# Random bytes seldom spell these, so a byte may stand for one.
BRACKET_PIECES = ["(", ")", "(2 ", "(NP ", " a)", "\n", "-LRB-"]
IDIOM_PIECES = [
    *("someone ", "something ", "one's ", "someone's ", "your ", "yourself ", "you ", "the "),
    *("a ", "be ", "is ", "up ", "in ", "of ", "and ", "'s ", "n't ", "cut ", "beans ", "dog "),
]
TARGETS = {
    "brackets": (invariants.check_bracket_text, BRACKET_PIECES),
    "idioms": (invariants.check_notation, IDIOM_PIECES),
}


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"Name a target: {' or '.join(TARGETS)}.")
    check, pieces = TARGETS[sys.argv.pop(1)]
    table = dict(enumerate(pieces, ord("A")))

    def run(data: bytes) -> None:
        check(data.decode(errors="surrogateescape").translate(table))

    atheris.Setup(sys.argv, run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
