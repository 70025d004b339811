"""English function words, which let the matcher do without a tagger."""


def word_set(text: str) -> frozenset[str]:
    """The words of a text that lists them with spaces."""
    return frozenset(text.split())


ARTICLES = word_set("a an the")
POSSESSIVES = word_set("my your his her its our their whose ur yer")
DETERMINERS = (
    ARTICLES | POSSESSIVES | word_set("this that these those some any no another every each such")
)
REFLEXIVES = word_set(
    "oneself myself yourself himself herself itself ourselves yourselves themselves"
)
OBJECT_PRONOUNS = REFLEXIVES | word_set("me you him her it us them 'em this that")
PERSONS = word_set("i me you he him she her we us they them one")
PARTICLES = word_set("up down out off in on away back")
SUBJECT_PRONOUNS = word_set("i he she we they who which what")
PREPOSITIONS = word_set(
    "about above across after against along among around as at away back before behind below "
    "beneath beside between beyond by down for from in inside into like near of off on onto out "
    "outside over past round since through to toward towards under until up upon "
    "with within without"
)
CONJUNCTIONS = word_set("and or but nor so if because when where while than though although then")
PASSIVE_AUXILIARIES = word_set(
    "be am is are was were been being 's 're get gets got getting gotten"
)
AUXILIARIES = word_set(
    "be am is are was were been being 're 'm have has had having 've 'd do does did "
    "will 'll would can could shall should may might must"
)
#: These can stand inside even the most fixed idiom.
INTENSIFIERS = word_set(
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
    | word_set("not 's ' there")
)
#: No object stands between one of these verbs and its particle.
INTRANSITIVES = word_set("come go fall die arrive lie rise stay sleep happen belong")
