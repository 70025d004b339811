"""Words that the matcher reads as another, so that British and American forms are one."""

from ..text.closed_classes import word_set

_OUR = word_set(
    "armour behaviour colour favour flavour glamour harbour honour humour labour neighbour "
    "odour parlour rumour saviour valour vigour"
)
_RE = word_set("centre fibre litre metre sabre spectre theatre")
_ISE = word_set("capitalise organise recognise sanitise apologise criticise")
_PAIRS = (
    "grey gray, greyed grayed, mould mold, plough plow, ploughed plowed, ploughing plowing, "
    "ploughshare plowshare, cheque check, tyre tire, licence license, defence defense, "
    "offence offense, practise practice, practised practiced, programme program, "
    "pyjama pajama, kerb curb, cosy cozy, cosied cozied, catalogue catalog, axe ax, "
    "judgement judgment, aeroplane airplane, aluminium aluminum, cancelling canceling, "
    "signalling signaling, levelled leveled, levelling leveling, dialled dialed, "
    "dialling dialing, pencilled penciled, fuelled fueled, favourite favorite, "
    "honourable honorable, neighbourhood neighborhood, toward towards"
)


def _equivalents() -> dict[str, str]:
    pairs = [pair.split() for pair in _PAIRS.split(", ")]
    for ending in "", "ed", "ing":
        pairs += [[word + ending, word[:-2] + "r" + ending] for word in _OUR]
    pairs += [[word, word[:-2] + "er"] for word in _RE]
    pairs += [[word + "d", word[:-2] + "ered"] for word in _RE]
    for ending in "e", "ed", "ing", "er", "ation":
        pairs += [[word[:-1] + ending, word[:-2] + "z" + ending] for word in _ISE]
    words = {first + plural: second + plural for first, second in pairs for plural in ("", "s")}
    del words["towards"]
    return words | {"n't": "not", "ca": "can", "wo": "will", "an": "a", "&": "and"}


EQUIVALENTS = _equivalents() | {"round": "around"}
