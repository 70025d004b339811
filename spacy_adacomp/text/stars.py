"""Drawn star ratings, read as written ones: two black stars and three white are "2 stars"."""

import re

from .markup import HIDDEN

_FULL = "\u2605\u2b50\u272d\u272e\u272f\U0001f31f"
_HALF = "\u00bd\u2be8\u2bea\u272c"
_EMPTY = "\u2606\u2729"
#: This one is more often drawn for joy than for a rating.
_GLOWING = "\U0001f31f"
_SCALE = 5

_ANY_STAR = re.compile(f"[{_FULL}{_EMPTY}]")
_GAP = f"[ \u00a0\ufe0e\ufe0f{HIDDEN}]{{0,40}}+"
_DRAWING = re.compile(
    rf"""
    (?P<number>(?<![\d.])\d{{1,2}}(?:\.\d)?{_GAP})?
    (?P<stars>
        (?:[{_HALF}]{_GAP})?[{_FULL}{_EMPTY}]
        (?:{_GAP}(?:[{_FULL}{_HALF}{_EMPTY}]|1/2(?![\d/])))*+
    )
    (?:{_GAP}(?P<unit>stars\b|(?-i:star)\b))?
    (?:{_GAP}(?:/|out\ of){_GAP}(?P<scale>4|5|10)\b(?:\ stars\b)?)?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_IN_ORDER = re.compile(f"([{_FULL}]*)([{_HALF}]|1/2)?([{_EMPTY}]*)")
_GAPS = re.compile(_GAP)
#: How many characters on each side tell a rating from an ornament.
_CONTEXT = 200


def spell_ratings(text: str) -> dict[int, str]:
    """What to read in place of each character of a rating, by its offset."""
    spelled: dict[int, str] = {}
    if text.isascii() or not _ANY_STAR.search(text):
        return spelled
    for drawing in _DRAWING.finditer(text):
        start, end = drawing.start("stars"), drawing.end()
        if drawing["number"] and end - start == 1:  # the star is a unit, after a written number
            spelled[start] = " star " if drawing["number"].strip() == "1" else " stars "
        elif (rating := _rating(drawing)) is not None:
            # A word at each end, so that the Span of the words is the whole drawing.
            spelled |= dict.fromkeys(range(start, end), " ")
            spelled[start] = f" {rating:g} "
            spelled[end - 1] += "star " if rating == 1 else "stars "
    return spelled


def _rating(drawing: re.Match[str]) -> float | None:
    """Out of five, to the nearest half. None for an ornament."""
    ordered = _IN_ORDER.fullmatch(_GAPS.sub("", drawing["stars"]))
    if ordered is None:
        return None
    full, half, empty = ordered.groups()
    filled = len(full) + 0.5 * bool(half)
    if drawing["scale"]:
        scale = int(drawing["scale"])
    elif empty:
        scale = len(full) + bool(half) + len(empty)
        if scale < (3 if filled else _SCALE):
            return None
    elif half or drawing["unit"] or not _is_ornament(drawing, full):
        scale = _SCALE
    else:
        return None
    return min(int(2 * _SCALE * filled / scale + 0.5) / 2, _SCALE)


def _is_ornament(drawing: re.Match[str], stars: str) -> bool:
    """Whether full stars, with nothing to show a scale, only decorate their line."""
    if _GLOWING in stars and len(stars) < 4:
        return True
    text = drawing.string
    start, end = drawing.span("stars")
    before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
    after = text[end : end + _CONTEXT].partition("\n")[0]
    if len(stars) == 1:  # a rating only if it is the whole text, or follows a label
        is_alone = len(text) < _CONTEXT and _GAPS.sub("", text).strip() == stars
        following = _GAPS.sub("", after)[:1]
        is_labelled = _GAPS.sub("", before).endswith(":")
        is_bullet = following.islower() or following.isdigit()  # "Rating: * 4.8"
        return not (is_alone or is_labelled) or is_bullet
    line = _GAPS.sub("", before + stars + after).strip()
    return line != stars and line.startswith(stars) and line.endswith(stars)
