"""Samples from the XML of SemEval's aspect tasks of 2014 to 2016, which MAMS uses too."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ...io.files import TextFile
from .marked_spans import read_marks
from .samples import Sample, Target
from .user_samples import RowSample, read_target_label


def looks_like_xml(file: TextFile) -> bool:
    return file.opening.lstrip().startswith(("<?xml", "<!", "<sentences", "<Reviews"))


def from_semeval(file: TextFile) -> Iterator[RowSample]:
    """A sentence with no terms is gold too: it has no aspects."""
    lines = _parse(file)
    if not any(map(_term, lines)):
        raise ValueError(
            f"{file.name} is XML, but marks no targets as SemEval does, in <aspectTerm term=...> "
            "or <Opinion target=...>."
        )
    for element, line in lines.items():
        if element.tag == "sentence" and element.get("OutOfScope") != "TRUE":
            try:
                yield RowSample(line, _read_sentence(element))
            except ValueError as error:
                yield RowSample(line, str(error))


def _parse(file: TextFile) -> dict[Element, int]:
    """Every element, with the line where it starts."""
    parser, builder = expat.ParserCreate(), TreeBuilder()
    lines = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber

    def refuse(*_: object) -> None:
        """Only a DOCTYPE can define entities, which may read other files or fill the memory."""
        raise ValueError(file.at(parser.CurrentLineNumber, "a DOCTYPE is not read. Remove it."))

    parser.StartElementHandler = start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = refuse
    try:
        parser.Parse(file.read(), True)
    except expat.ExpatError as error:
        cause = f"broken XML: {expat.ErrorString(error.code)}"
        raise ValueError(file.at(error.lineno, cause)) from None
    return lines


def _term(element: Element) -> str | None:
    if element.tag == "Opinion" and element.get("target") != "NULL":
        return element.get("target")
    return element.get("term") if element.tag == "aspectTerm" else None


def _read_sentence(sentence: Element) -> Sample:
    raw = sentence.findtext("text") or ""
    shift = len(raw) - len(raw.lstrip())
    # From 2015 on, a target comes once for each of its categories.
    labels = defaultdict(set)
    for element in filter(_term, sentence.iter()):
        entry = {"text": _term(element), "start": element.get("from"), "end": element.get("to")}
        ((start, end, _, _),) = read_marks(entry, raw)
        label = read_target_label(element.get("polarity", "conflict"))
        labels[start - shift, end - shift].add(label)
    targets = [
        Target(*extent, found.pop() if len(found) == 1 else "") for extent, found in labels.items()
    ]
    return Sample(raw.strip(), targets=targets, coverage=1.0)
