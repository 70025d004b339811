"""English function words, which let the matcher do without a tagger."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the")
POSSESSIVES = _words("my your his her its our their whose ur yer")
DETERMINERS = (
    ARTICLES | POSSESSIVES | _words("this that these those some any no another every each such")
)
REFLEXIVES = _words(
    "oneself myself yourself himself herself itself ourselves yourselves themselves"
)
OBJECT_PRONOUNS = REFLEXIVES | _words("me you him her it us them 'em this that")
PERSONS = _words("i me you he him she her we us they them one")
PARTICLES = _words("up down out off in on away back")
SUBJECT_PRONOUNS = _words("i he she we they who which what")
PREPOSITIONS = _words(
    "about above across after against along among around as at away back before behind below "
    "beneath beside between beyond by down for from in inside into like near of off on onto out "
    "outside over past round since through to toward towards under until up upon "
    "with within without"
)
CONJUNCTIONS = _words("and or but nor so if because when where while than though although then")
PASSIVE_AUXILIARIES = _words("be am is are was were been being 's 're get gets got getting gotten")
AUXILIARIES = _words(
    "be am is are was were been being 're 'm have has had having 've 'd do does did "
    "will 'll would can could shall should may might must"
)
#: These can stand inside even the most fixed idiom.
INTENSIFIERS = _words(
    "very own absolute complete total utter real proverbial bloody damn damned fucking freaking "
    "right well much too"
)
FUNCTION_WORDS = (
    DETERMINERS
    | OBJECT_PRONOUNS
    | SUBJECT_PRONOUNS
    | PREPOSITIONS
    | CONJUNCTIONS
    | AUXILIARIES
    | _words("not 's ' there")
)
#: Words that the matcher reads as another.
EQUIVALENTS = {"n't": "not", "ca": "can", "wo": "will", "an": "a", "&": "and", "round": "around"}
