"""Trees as lines of text."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size
from rich.color import Color, blend_rgb
from rich.color_triplet import ColorTriplet
from rich.console import Console
from rich.style import Style
from rich.text import Text

from .nodes import Aspect, Node, Passage, SentenceTree, ShownExpression
from .scale import Shade
from .wording import one_line, signed

#: Before a child, before the last child, and under each of those.
_GUIDES = "├ ", "└ ", "│ ", "  "
_ASCII_GUIDES = "+ ", "` ", "| ", "  "
_WHITE = ColorTriplet(255, 255, 255)
_SHORTEST_PHRASE = 24


def print_trees(passage: Passage, console: Console) -> None:
    """A line for each node, expression and aspect. On a terminal, long phrases are shortened."""
    for sentence in passage.sentences:
        for line in _lines(sentence, console):
            console.print(line, soft_wrap=True)
        console.print()
        notes = [*map(_expression_line, sentence.expressions), *map(_aspect_line, sentence.aspects)]
        for line in notes:
            console.print(line, soft_wrap=True)
        if notes:
            console.print()


def _expression_line(expression: ShownExpression) -> Text:
    line = Text(f"{expression.kind.capitalize()}: ").append(one_line(expression.span.text), "bold")
    if expression.meaning is not None:
        line.append(f' means "{one_line(expression.meaning)}"')
    return line


def _aspect_line(aspect: Aspect) -> Text:
    line = Text("Aspect: ").append(one_line(aspect.span.text), "bold")
    if aspect.sentiment is not None:
        verdict = f"{aspect.span.label_} ({signed(aspect.sentiment)})"
        line.append(", ").append(verdict, _style(aspect.shade))
    if aspect.opinion is not None:
        line.append(f': "{one_line(aspect.opinion.text)}"')
    return line


def _lines(sentence: SentenceTree, console: Console) -> Iterator[Text]:
    rows = list(_branches(sentence.root, _ASCII_GUIDES if console.options.ascii_only else _GUIDES))
    rows += [("", idiom) for idiom in sentence.idioms if idiom not in {node for _, node in rows}]
    cells = [_cells(node) for _, node in rows]
    widths = {name: max(cell_len(name), *(cell_len(c[name]) for c in cells)) for name in cells[0]}
    header = "  ".join([*(set_cell_size(name, width) for name, width in widths.items()), "phrase"])
    yield Text(header, style="bold")

    for (guide, node), row in zip(rows, cells, strict=True):
        line = Text()
        for name, width in widths.items():
            line.append(set_cell_size(row[name], width), _style(node.shade) if not line else None)
            line.append("  ")
        line.append(guide, "dim")
        note = "" if node.idiom is None else f"  [idiom: {one_line(node.idiom)}]"
        room = max(_SHORTEST_PHRASE, console.width - line.cell_len - cell_len(note))
        phrase = one_line(node.span.text, room if console.is_terminal else None)
        yield line.append(phrase, "underline" if note else None).append(note, "bold")


def _branches(root: Node, guides: tuple[str, str, str, str]) -> Iterator[tuple[str, Node]]:
    stack = [("", "", root)]
    while stack:
        guide, below, node = stack.pop()
        yield guide, node
        for child in reversed(node.children):
            last = child is node.children[-1]
            stack.append((below + guides[last], below + guides[2 + last], child))


def _cells(node: Node) -> dict[str, str]:
    """The columns that this model has. The first is coloured."""
    cells = {} if node.sentiment is None else {"score": f"{node.mark:>5}"}
    cells["label"] = one_line(node.label)
    if node.sentiment is None:
        cells["prob"] = f"{node.probs[node.label]:.2f}"
    if node.compositionality is not None:
        cells["literal"] = f"{node.compositionality:7.2f}"
    return cells


def _style(shade: Shade) -> Style | None:
    """Black on a tint, which reads on a terminal of any colour. Neutral stays plain."""
    if shade.opacity < 0.15:
        return None
    tint = blend_rgb(_WHITE, Color.parse(shade.colour).get_truecolor(), shade.opacity + 0.15)
    return Style(color="#000000", bgcolor=tint.hex)
