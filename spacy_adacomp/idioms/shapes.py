"""The variation that each kind of expression allows."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from ..text import closed_classes as closed
from .inflection import IRREGULAR_VERBS, degrees, noun_forms, verb_forms
from .kinds import COMPOUND, FIXED_PHRASE, LIGHT_VERB, PHRASAL_VERB
from .patterns import NOT_FIXED, Element, Gap, Key, Part, Pattern, is_joined

#: An object may stand before one of these.
_SEPARABLE = closed.PARTICLES | closed.word_set(
    "about across ahead along apart around aside behind by forth forward over through together"
)
#: And a pronoun before one of these.
_AFTER_OBJECTS = _SEPARABLE | {"into", "of"}
#: These verbs take a second object, as in "give *the shop* a call".
_GIVING = closed.word_set("give do pay tell offer lend")
#: These inflect at the start of a fixed phrase.
_FIXED_VERBS = closed.word_set("have happen")
_INFLECTED_AUXILIARIES = closed.word_set("be have do is are has")
_ALSO_VERBS = closed.word_set("around back down like")
_SLOTS = frozenset({"one's", "someone"})


@lru_cache(maxsize=1 << 13)
def compile_patterns(key: Key, form: str, kind: str, from_user: bool) -> list[Pattern]:
    """The form as it stands, then in any other word orders that it allows."""
    if len(key) == 1:
        return [Pattern((Element(Part.WORD, key[0], frozenset(key)),), flexible=False)]
    if kind in (COMPOUND, FIXED_PHRASE):
        needs_hyphen = _is_compound(form) and not from_user and not all(map(_is_content, key))
        return [_rigid(key, kind)._replace(needs_hyphen=needs_hyphen)]
    if kind == PHRASAL_VERB:
        return [_phrasal_verb(key)]
    if kind == LIGHT_VERB:
        return _light_verb(key)
    if _is_compound(form):
        return [_compound(_without_hyphen(key))]
    patterns = _idiom(key, form)
    if from_user and len(key) == 2 and key[1] in _SEPARABLE and _is_content(key[0]):
        patterns.append(_phrasal_verb(key))
    return patterns


def anchor_words(key: Key, kind: str, counts: Mapping[str, int]) -> tuple[str, str, bool]:
    """Two words that every match has in some form, and whether they must be neighbours."""
    key = _without_hyphen(key)
    if len(key) == 1:
        return key[0], key[0], False
    if kind in (COMPOUND, FIXED_PHRASE) and _SLOTS.isdisjoint(key[:2]):
        return key[0], key[1], True
    if kind == PHRASAL_VERB and key[1] not in _AFTER_OBJECTS and NOT_FIXED.isdisjoint(key[:2]):
        return key[0], key[1], True
    # A use may lack an opening "be".
    fixed = [word for word in key[key[0] == "be" :] if word not in NOT_FIXED] or [key[0]]
    if len(fixed) > 2 or counts[fixed[0]] > counts[fixed[-1]]:
        fixed.sort(key=counts.__getitem__)
    return fixed[0], fixed[:2][-1], False


def related_forms(word: str) -> frozenset[str]:
    """Every form that any pattern allows for this word."""
    if word in ("oneself", "you"):
        return closed.REFLEXIVES if word == "oneself" else closed.PERSONS
    if not _is_content(word) and word not in _INFLECTED_AUXILIARIES:
        return verb_forms(word) if word in _ALSO_VERBS else frozenset({word})
    return verb_forms(word) | _either_number(word) | degrees(word)


def _without_hyphen(key: Key) -> Key:
    return (key[0], key[2]) if is_joined(key) else key


def _rigid(key: Key, kind: str) -> Pattern:
    """Nothing comes between its words. A compound may be plural."""
    elements = []
    for word in _without_hyphen(key):
        if word in _SLOTS:
            elements.append(Element(Part.OBJECT if word == "someone" else Part.POSSESSIVE))
        else:
            forms = related_forms(word) if word == "oneself" else frozenset({word})
            elements.append(Element(Part.WORD, word, forms))
    if kind == COMPOUND:
        head = key.index("of") - 1 if "of" in key[1:] else -1  # *points* of view
        if _is_content(noun := elements[head].word):
            elements[head] = elements[head]._replace(forms=noun_forms(noun))
    elif key[0] in _FIXED_VERBS:
        elements[0] = elements[0]._replace(forms=verb_forms(key[0]))
    fixed = tuple(element._replace(gap=Gap.NONE) for element in elements)
    return Pattern(fixed, flexible=False, commas=len(key) > 4)


def _phrasal_verb(key: Key) -> Pattern:
    key = _without_hyphen(key)
    if key[0] in NOT_FIXED:  # a user may give any form this kind
        return _rigid(key, FIXED_PHRASE)
    verb = Element(Part.WORD, key[0], verb_forms(key[0]))
    rest = [_element(key, index, False)._replace(gap=Gap.NONE) for index in range(1, len(key))]
    is_separable = key[1] in _SEPARABLE and key[0] not in closed.INTRANSITIVES
    gap = Gap.BEFORE_PARTICLE if is_separable else Gap.NONE
    if (is_separable and len(key) > 2) or key[1] in ("into", "of"):
        gap = Gap.PRONOUN
    return Pattern((verb, rest[0]._replace(gap=gap), *rest[1:]), flexible=False, is_verb=True)


def _light_verb(key: Key) -> list[Pattern]:
    """The noun may have any determiner, modifiers and either number."""
    key = _without_hyphen(key)
    if key[0] in NOT_FIXED:
        return [_rigid(key, FIXED_PHRASE)]
    elements = [_element(key, index, True) for index in range(len(key))]
    elements[0] = Element(Part.WORD, key[0], verb_forms(key[0]))
    if _is_content(key[1]) and elements[1].part is Part.WORD:
        elements[1] = elements[1]._replace(gap=Gap.DETERMINER)
    for index, element in enumerate(elements[1:], start=1):
        if element.part is Part.WORD and key[index - 1] in closed.ARTICLES:
            elements[index] = element._replace(forms=noun_forms(element.word))
    orders = [tuple(elements)]
    if key[0] in _GIVING:
        orders.append((elements[0], Element(Part.OBJECT), *elements[1:]))
    verbs = [Pattern(order, True, is_verb=True, owns_articles=False) for order in orders]
    passives = _reorderings(key, orders[0]) if _is_content(key[0]) or key[0] == "do" else ()
    return verbs + [Pattern(order, True, edits=1, owns_articles=False) for order in passives]


def _is_content(word: str) -> bool:
    return word not in closed.FUNCTION_WORDS and word not in _SLOTS


def _takes_object(first: str, second: str) -> bool:
    """A guess that two words are a verb and its object, and not a compound."""
    return first in IRREGULAR_VERBS or (_is_content(first) and second.endswith("s"))


def _element(key: Key, index: int, flexible: bool) -> Element:
    word = key[index]
    if word == "one's":
        return Element(Part.POSSESSIVE)
    if word == "someone":
        return Element(Part.OBJECT)
    if word in closed.ARTICLES:
        return Element(Part.ARTICLE, word)
    forms, loose_forms = _forms(key, index, flexible)
    modifies_next = index + 1 < len(key) and _is_content(key[index + 1])
    if flexible and modifies_next and _follows_determiner(key, index):
        loose_forms |= degrees(word)  # in the *longer* run
    return Element(Part.WORD, word, forms, loose_forms, _gap(key, index, flexible))


def _follows_determiner(key: Key, index: int) -> bool:
    return index > 0 and (key[index - 1] in closed.DETERMINERS or key[index - 1] in ("one's", "'s"))


def _gap(key: Key, index: int, flexible: bool) -> Gap:
    word, first = key[index], key[0]
    is_second = index == 1
    if flexible and _follows_determiner(key, index):
        return Gap.MODIFIERS
    if is_second and _is_content(first) and len(key) > 2 and word in closed.PREPOSITIONS:
        return Gap.OBJECT if first in IRREGULAR_VERBS else Gap.MODIFIER
    if is_second and flexible and _is_content(word) and _takes_object(first, word):
        return Gap.DETERMINER
    if flexible and _is_content(word) and len(key) > 2:
        return Gap.MODIFIER
    if is_second and key[2:] == ("of",) and first in closed.PREPOSITIONS:
        return Gap.ARTICLE
    return Gap.INTENSIFIER


def _forms(key: Key, index: int, flexible: bool) -> tuple[frozenset[str], frozenset[str]]:
    """The forms of a fixed word that match freely, and those that cost an edit."""
    word = key[index]
    before = key[index - 1] if index else ""
    itself = frozenset({word})
    if word == "oneself":
        return closed.REFLEXIVES, itself
    if word == "you" and index > 1:
        return closed.PERSONS, itself
    if before == "one's" and _is_content(word):
        return _either_number(word), itself  # on our *minds*
    if word in _INFLECTED_AUXILIARIES:
        return verb_forms(word), itself
    if not _is_content(word) or key[0] in closed.PREPOSITIONS:
        return itself, itself
    is_plural = word.endswith("s") and not word.endswith("ss")
    if index == 0 and is_plural and (len(key) == 2 or key[1] in ("and", "of")):
        return itself, itself  # *ins* and outs
    if index == 0 or (before in ("and", "or") and _is_content(key[0])):
        return verb_forms(word), itself
    if word.endswith("s") and _is_content(before) and key[0] in ("the", "one's"):
        return verb_forms(word), itself  # the penny *drops*
    return itself, _either_number(word) if flexible else itself


def _either_number(noun: str) -> frozenset[str]:
    return noun_forms(noun) | {noun.removesuffix("s")}


def _compound(key: Key) -> Pattern:
    """A form that hyphens join is one word: only its end can change."""
    elements = [Element(Part.WORD, word, frozenset({word})) for word in key]
    if _is_content(key[-1]):
        elements[-1] = elements[-1]._replace(loose_forms=noun_forms(key[-1]))
    return Pattern(tuple(elements), flexible=False, takes_article=True)


def _is_compound(form: str) -> bool:
    return " " not in form and "-" in form


def _trim(key: Key) -> tuple[Key, bool]:
    """The key less any opening "be" that a use may lack, and whether its pattern is flexible."""
    flexible = sum(map(_is_content, key)) > 1
    if key[0] == "be" and flexible and len(key) > 3 and key[1] not in closed.POSSESSIVES:
        return key[1:], flexible
    return key, flexible


def _idiom(key: Key, form: str) -> list[Pattern]:
    key, flexible = _trim(key)
    elements = tuple(_element(key, index, flexible) for index in range(len(key)))
    pattern = Pattern(elements, flexible, commas="," in form or len(key) > 5, takes_article=True)
    orders = _reorderings(key, elements) if flexible and _is_content(key[0]) else ()
    return [pattern, *(Pattern(order, flexible, edits=1, takes_article=True) for order in orders)]


def _reorderings(key: Key, elements: tuple[Element, ...]) -> Iterator[tuple[Element, ...]]:
    verb, irregular = key[0], key[0] in IRREGULAR_VERBS
    past = frozenset(form for form in verb_forms(verb) if not form.endswith(("ing", "s")))
    participle = Element(Part.WORD, verb, past if irregular else past - {verb})
    if key[1] == "someone":  # (she was) left in the lurch
        yield participle, *elements[2:]
        return

    start = 2 if key[1] in closed.PARTICLES and len(key) > 2 else 1  # of the object
    determined = elements[start].part in (Part.ARTICLE, Part.POSSESSIVE)
    end = start + determined
    while end < len(key) and (_is_content(key[end]) or key[end] == "'s"):
        end += 1
    if end > start + determined and (determined or irregular):
        thing, rest = elements[start:end], elements[end:]
        if start == 1:  # the beans were spilled
            yield *thing, Element(Part.AUXILIARY), participle, *rest
        elif determined and not rest:  # roll your sleeves up
            yield elements[0], *thing, elements[1]._replace(gap=Gap.INTENSIFIER)
