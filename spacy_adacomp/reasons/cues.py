"""English words that bound a clause, or that change what an opinion in it means."""

from ..text.closed_classes import DETERMINERS, SUBJECT_PRONOUNS, word_set

#: The plain words of denial.
NEGATIONS = word_set(
    "not n't nt no never neither nor none nothing nobody nowhere without hardly scarcely barely"
)
#: Those, and others that turn an opinion as they do.
NEGATORS = NEGATIONS | word_set(
    "rarely seldom cannot dont doesnt didnt isnt wasnt arent werent cant wont wouldnt couldnt "
    "fail fails failed failing lack lacks lacked lacking"
)
#: These contrast their own clause with another, which may come after it.
CONCESSIONS = word_set("although though whereas while despite")
CONTRASTS = CONCESSIONS | word_set("but yet however except nevertheless nonetheless")
CLAUSE_BREAKS = CONTRASTS | word_set(
    ", ; : ( ) [ ] -- * \u2022 and & because if unless when until since which"
)
#: What follows one of these in its clause is not what the clause gives an opinion of.
UNASSERTED = word_set("if unless whether hope want than")
SUBJECT_STARTS = DETERMINERS | SUBJECT_PRONOUNS | word_set("it you there")
