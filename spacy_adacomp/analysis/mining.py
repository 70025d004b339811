"""A corpus's least compositional phrases, and their kinds: Table 5 of Liu et al. (2017)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from ..results.doc_scores import DocScores

#: In the order of the paper's columns.
KINDS = (
    *("proper noun", "light-verb phrase", "phrasal verb", "noun phrase", "adverb phrase"),
    *("idiom", "other"),
)
_LIGHT_VERBS = frozenset(
    {"do", "does", "did", "done", "doing", "give", "gives", "gave", "given", "giving"}
    | {"have", "has", "had", "having", "make", "makes", "made", "making"}
    | {"take", "takes", "took", "taken", "taking"}
)
_NOMINAL = frozenset({"DET", "ADJ", "NUM", "NOUN", "PROPN"})


@dataclass
class Mined:
    """The uses of one wording, or of one listed idiom, that reached the threshold."""

    phrase: str
    listed: bool
    count: int = 0
    total: float = 0.0  # of the idiomaticity
    highest: float = -1.0
    example: str = ""  # the sentence of the highest use
    extent: tuple[int, int] = (0, 0)  # that use's characters in it
    kind: str | None = None  # that use's, if it had tags

    @property
    def idiomaticity(self) -> float:
        return self.total / self.count


def mine_phrases(docs: Iterable[Doc], threshold: float, prefix: str = "") -> list[Mined]:
    """By mean idiomaticity to two places, then by count. No Doc is kept."""
    found: dict[tuple[str, bool], Mined] = {}
    for doc in docs:
        for span, sentence, alpha in _uses(doc, threshold, prefix):
            key = span.id_ or " ".join(span.text.lower().split()), bool(span.id_)
            mined = found.setdefault(key, Mined(*key))
            mined.count += 1
            mined.total += alpha
            if alpha > mined.highest:
                at = sentence.start_char
                mined.highest, mined.example = alpha, sentence.text
                mined.kind = kind_of(span, listed=mined.listed)
                mined.extent = span.start_char - at, span.end_char - at
    return sorted(found.values(), key=lambda m: (-round(m.idiomaticity, 2), -m.count, m.phrase))


def _uses(doc: Doc, threshold: float, prefix: str) -> Iterator[tuple[Span, Span, float]]:
    """Each phrase at or over the threshold, with its sentence. A listed idiom has its id.

    Whatever overlaps such an idiom is left out, so that one use is counted once.
    """
    if (scores := DocScores.of(doc, prefix)) is None:
        return
    for record in scores.records:
        if not record.n_nodes:
            continue
        if (alphas := record.alphas) is None:
            raise ValueError("This model has no switch, so it scores no phrase as a whole.")
        sentence = scores.cover(doc, *record.extent)
        own_alphas = {find.row: find.alpha for find in record.finds if find.alpha is not None}
        alphas = [own_alphas.get(row, alpha) for row, alpha in enumerate(alphas)]
        finds = sorted(record.finds, key=lambda find: (not find.accepted, -alphas[find.row]))
        taken: set[int] = set()
        # What the tagger found has an alpha of its own, and no meaning.
        listed = [(find.row, find.id) for find in finds if find.alpha is None or find.meaning]
        unlisted = [(row, "") for row in range(record.n_nodes)]
        for row, name in listed + unlisted:
            if alphas[row] >= threshold:
                span = scores.cover(doc, *record.bounds[row], span_id=name)
                if len(span) > 1 and taken.isdisjoint(range(span.start, span.end)):
                    taken.update(range(span.start, span.end) if name else ())
                    yield span, sentence, alphas[row]


def kind_of(span: Span, *, listed: bool) -> str | None:
    """One of KINDS, by the coarse part-of-speech tags. None if there are none."""
    words = [token for token in span if token.pos_ not in ("PUNCT", "SPACE")]
    if not any(token.pos_ for token in span):
        return None
    if len(words) < 2:
        return "other"
    tags = [token.pos_ for token in words]
    first, *rest = tags
    if "PROPN" in tags and set(tags) <= {"PROPN", "NUM", "DET"}:
        return "proper noun"
    if first == "VERB" and set(rest) <= {"ADP", "ADV", "PART"}:
        return "phrasal verb"
    if words[0].lower_ in _LIGHT_VERBS and set(rest) <= _NOMINAL and rest[-1] == "NOUN":
        return "light-verb phrase"
    if "VERB" in tags or "AUX" in tags:
        return "idiom"
    if first in ("ADP", "ADV", "SCONJ", "PART"):
        return "adverb phrase"
    if first in _NOMINAL and tags[-1] in ("NOUN", "PROPN"):
        return "noun phrase"
    return "idiom" if listed else "other"
