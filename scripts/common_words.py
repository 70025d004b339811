"""Writes the ranked word list that hashtags are split by: `python -m scripts.common_words`.

The words are those of `en_core_web_lg`'s vectors (CC0), which come commonest first.
"""

import spacy

from spacy_adacomp.text.hashtags import COMMON_WORDS

N_WORDS = 50_000
#: By a word's length, the worst rank that is kept. Rare short words are mostly abbreviations,
#: into which any name could be cut.
_WORST_RANK = {1: 10, 2: 950, 3: 9000, 4: 25_000}
#: Short words that are commoner in hashtags than elsewhere.
_EXTRA_WORDS = ("u", "im", "ur", "tv", "uk", "ya", "hi", "mr")


def main() -> None:
    vocab = spacy.load("en_core_web_lg").vocab
    spellings = dict.fromkeys(vocab.strings[key].lower() for key in vocab.vectors.key2row)
    ranked = [word for word in spellings if word.isascii() and word.isalpha()]
    words = [
        word
        for rank, word in enumerate(ranked[:N_WORDS])
        if rank <= _WORST_RANK.get(len(word), N_WORDS) or word in _EXTRA_WORDS
    ]
    COMMON_WORDS.write_text("\n".join(words) + "\n", encoding="ascii", newline="\n")


if __name__ == "__main__":
    main()
