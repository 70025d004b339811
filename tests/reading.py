import spacy

from spacy_adacomp.text.doc_words import DocWords

BLANK = spacy.blank("en")


def sentences(text):
    doc = BLANK(text) if isinstance(text, str) else text
    doc_words = DocWords(doc)
    return [" ".join(doc_words.words[start:end]) for start, end in doc_words.sentences]


def words(text):
    return " ".join(sentences(text))
