"""Having a teacher judge every match in some sentences, and mark their expressions."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spacy.language import Language

from spacy_adacomp.heads.gold import FIGURATIVE, LITERAL, MARKED
from spacy_adacomp.idioms.inventory import Inventory
from spacy_adacomp.idioms.kinds import IDIOM
from spacy_adacomp.io.tokenising import make_doc
from spacy_adacomp.nn.batch import Candidate
from spacy_adacomp.pipeline.annotation import run_batches
from spacy_adacomp.pipeline.component import AdaComp
from spacy_adacomp.pipeline.inputs import DocSentence, make_inputs
from spacy_adacomp.text.doc_words import DocWords
from spacy_adacomp.training.corpus.samples import Expression, Sample, Use
from spacy_adacomp.training.corpus.teacher_labels import TeacherLabels

from .teaching import gold_alone, quantise

_SENTENCE_WORDS = range(4, 33)
#: A sentence is chosen for an expression that has fewer than so many yet.
_PER_IDIOM, _PER_OTHER = 40, 8


@dataclass
class Judge:
    nlp: Language
    pipe: AdaComp

    def __post_init__(self) -> None:
        #: Tells its labels from another teacher's.
        self.name = self.pipe.ready().shim.fingerprint + " int8" * quantise(self.pipe)

    def label(self, samples: Sequence[Sample]) -> list[TeacherLabels]:
        """Each sample is one sentence. A use that it has already keeps its verdict."""
        state = self.pipe.state
        docs = [make_doc(self.nlp, sample.text) for sample in samples]
        ranges = [(words, *words.cut([])[0]) for words in map(DocWords, docs)]
        sentences = make_inputs(ranges, state.idioms.inventory, state.settings)
        labelled = [Sample(sample.text, uses=list(sample.uses)) for sample in samples]
        for sentence, sample in zip(sentences, labelled, strict=True):
            sentence.roots.append((0, 1))
            sample.expressions.append(Expression((sentence.extent,), MARKED))
        with state.overriding(unlisted_idioms=True):
            for indices, batch, output in run_batches(self.pipe.model, state, sentences):
                found = [batch.candidates[number] for number in output.accepted]
                judged = zip(batch.candidates, output.verdicts.tolist(), strict=True)
                for candidate, alpha in (*judged, *((each, None) for each in output.suggested)):
                    number = batch.sentence_of[candidate.start]
                    at = int(batch.offsets[number])
                    local = candidate._replace(start=candidate.start - at, end=candidate.end - at)
                    sentence, sample = sentences[indices[number]], labelled[indices[number]]
                    if alpha is not None:
                        _add_verdict(sample, sentence, local, alpha)
                    if alpha is None or candidate in found:
                        words = tuple(sentence.chars(word, word + 1) for word in local.words)
                        sample.expressions.append(Expression(words, candidate.kind))
        return list(map(gold_alone, labelled))


def _add_verdict(sample: Sample, sentence: DocSentence, candidate: Candidate, alpha: float) -> None:
    if not any(use.idiom == candidate.id and use.idiomaticity is None for use in sample.uses):
        reading = FIGURATIVE if alpha >= 0.5 else LITERAL
        sample.uses.append(Use(*sentence.chars(*candidate.extent), reading, candidate.id, alpha))


def choose_sentences(
    texts: Iterable[str], nlp: Language, inventory: Inventory, count: int
) -> list[Sample]:
    """Up to `count`, in a random order. Those with a match that is still rare are taken first."""
    draw = random.Random(0)
    sentences = list(dict.fromkeys(_sentences(texts)))
    draw.shuffle(sentences)
    seen: Counter[str] = Counter()
    with_idioms: list[str] = []
    with_others: list[str] = []
    rest: list[str] = []
    for sentence in sentences:
        matches = inventory.find([token.text for token in nlp.make_doc(sentence)])
        wanted = [
            match.idiom
            for match in matches
            if seen[match.idiom.id] < (_PER_IDIOM if match.idiom.kind == IDIOM else _PER_OTHER)
        ]
        if any(idiom.kind == IDIOM for idiom in wanted):
            with_idioms.append(sentence)
        else:
            (with_others if wanted else rest).append(sentence)
        seen.update(match.idiom.id for match in matches if wanted)
    chosen = [*with_idioms[: count * 2 // 3], *with_others, *rest][:count]
    return [Sample(sentence) for sentence in draw.sample(chosen, len(chosen))]


def _sentences(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        for sentence in re.split(r"(?<=[.!?])\s+|\n", text):
            if len(sentence.split()) in _SENTENCE_WORDS and re.search("[a-z]{3} ", sentence):
                yield sentence.strip()
