"""English inflections by rule. Making a form that does not exist does no harm here."""

import re
from functools import lru_cache

_IRREGULAR = """
be am is are was were been being 's 're 'm, have has had 've 'd,
do does did done, go goes went gone,
arise arose arisen, awake awoke awoken, bear bore borne born, beat beaten, become became,
begin began begun, bend bent, bet, bid bade, bind bound, bite bit bitten, bleed bled,
blow blew blown, break broke broken, breed bred, bring brought, build built, burn burnt, burst,
buy bought, cast, catch caught, choose chose chosen, cling clung, come came, cost, creep crept,
cut, deal dealt, die dying, dig dug, dive dove, draw drew drawn, dream dreamt, drink drank drunk,
drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought,
find found, flee fled, fling flung, fly flew flown, forget forgot forgotten,
forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given, grind ground,
grow grew grown, hang hung, hear heard, hide hid hidden, hit, hold held, hurt, keep kept,
kneel knelt, know knew known, lay laid, lead led, lean leant, leap leapt, learn learnt,
leave left, lend lent, let, lie lay lain lying, light lit, lose lost, make made, mean meant,
meet met, overcome overcame, pay paid, prove proven, put, quit, read, ride rode ridden,
ring rang rung, rise rose risen, run ran, say said, see saw seen, seek sought, sell sold,
send sent, set, sew sewn, shake shook shaken, shed, shine shone, shoot shot, show shown,
shrink shrank shrunk, shut, sing sang sung, sink sank sunk, sit sat, slay slew slain,
sleep slept, slide slid, sling slung, smell smelt, sow sown, speak spoke spoken, speed sped,
spell spelt, spend spent, spill spilt, spin spun, spit spat, split, spoil spoilt, spread,
spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung,
stink stank stunk, strike struck stricken, string strung, swear swore sworn, sweep swept,
swim swam swum, swing swung, take took taken, teach taught, tear tore torn, tell told,
think thought, throw threw thrown, thrust, tie tying, tread trod trodden, wake woke woken,
wear wore worn, weave wove woven, weep wept, win won, wind wound, wring wrung,
write wrote written
"""
IRREGULAR_VERBS = {group.split()[0]: group.split() for group in _IRREGULAR.split(",")}
_INFINITIVES = {"is": "be", "are": "be", "has": "have", "goes": "go"}
_PLURALS = {"man": "men", "woman": "women", "child": "children", "foot": "feet"}
_PLURALS |= {"tooth": "teeth", "goose": "geese", "mouse": "mice", "life": "lives"}
_PLURALS |= {"knife": "knives", "wolf": "wolves", "leaf": "leaves", "calf": "calves"}
_CONSONANT_Y = re.compile(r"[^aeiou]y$")
_VOWELS = re.compile("[aeiou]+")
_SHORT_VOWEL = re.compile(r"([^aeiou]|qu)[aeiou][^aeiouwxy]$")


def _with_s(word: str) -> set[str]:
    if _CONSONANT_Y.search(word):
        return {word[:-1] + "ies"}
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return {word + "es"}
    return {word + "s", word + "es"} if word.endswith("o") else {word + "s"}


@lru_cache(maxsize=1 << 14)
def noun_forms(word: str) -> frozenset[str]:
    """The word and its plural."""
    return frozenset({word, _PLURALS.get(word, word), *_with_s(word)})


def degrees(word: str) -> frozenset[str]:
    """The comparative and superlative of a short adjective."""
    stem = word + word[-1] if _SHORT_VOWEL.search(word) else word.removesuffix("e")
    return frozenset({stem + "er", stem + "est"} if len(word) <= 5 else ())


@lru_cache(maxsize=1 << 14)
def verb_forms(word: str) -> frozenset[str]:
    """The word and every tense of it, taken as an infinitive or a third person."""
    if word.endswith("s") and not word.endswith("ss") and len(word) > 1:
        return verb_forms(_INFINITIVES.get(word, word[:-1])) | {word}
    if word == "around":  # as the matcher reads "round"
        return verb_forms("round") | {word}
    if word == "be":
        return frozenset(IRREGULAR_VERBS[word])
    stems = [word.removesuffix("e")]
    if _SHORT_VOWEL.search(word):
        # One syllable always doubles its consonant: "hop" must not match "hoped".
        stems = [word + word[-1]] + (stems if len(_VOWELS.findall(word)) > 1 else [])
    forms = {stem + ending for stem in stems for ending in ("ed", "ing")}
    if _CONSONANT_Y.search(word):
        forms.add(word[:-1] + "ied")
    if word.endswith(("ee", "ye", "oe")):
        forms.add(word + "ing")
    return noun_forms(word) | forms | set(IRREGULAR_VERBS.get(word, ()))
