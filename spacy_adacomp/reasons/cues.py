"""English words that bound a clause, or that change what an opinion in it means."""

from ..text.closed_classes import DETERMINERS, SUBJECT_PRONOUNS, _words

NEGATORS = _words(
    "not n't nt no never none nothing nobody neither nor without cannot hardly barely scarcely "
    "rarely seldom dont doesnt didnt isnt wasnt arent werent cant wont wouldnt couldnt "
    "fail fails failed failing lack lacks lacked lacking"
)
#: These contrast their own clause with another, which may come after it.
CONCESSIONS = _words("although though whereas while despite")
CONTRASTS = CONCESSIONS | _words("but yet however except nevertheless nonetheless")
CLAUSE_BREAKS = CONTRASTS | _words(
    ", ; : ( ) [ ] -- * \u2022 and & because if unless when until since which"
)
SUBJECT_STARTS = DETERMINERS | SUBJECT_PRONOUNS | _words("it you there")
#: A clause that starts with one of these goes on about what was named before it.
ANAPHORS = _words("it they he she who that")
#: What follows these is wished for or supposed, not judged.
SUPPOSITIONS = _words("if unless whether hope hoping hoped want wanted wanting")
