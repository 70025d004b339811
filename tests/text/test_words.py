import html
import time

import pytest
import spacy
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from reading import BLANK, sentences, words
from spacy.tokens import Doc

from spacy_adacomp.text import hashtags
from spacy_adacomp.text.doc_words import DocWords
from spacy_adacomp.text.words import MAX_WORDS


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("It’s “fine”, I don’t mind.’", "It's \"fine\", I don't mind.'"),
        ("I ca n't -LRB- wo n't -RRB- say `` no '' .", "I can't (won't) say \"no\"."),
        ("A nice cafe\u0301.", "A nice caf\u00e9."),
        ("  Hard\nwrapped \t text\u200b here\n", "Hard wrapped text here"),
        ("<b>Very</b> <a href='x'>good.</a>", "Very good."),
        ("Hello {name}'s friend &amp; co", "Hello name's friend & co"),
        ("I&#39;ve a&nbsp;&quot;caf&eacute;&#x22; &lt;<!-- no -->", 'I\'ve a "café" <'),
        ("I’m sure I 've got ’em, 1\\/2 f\\*\\*k", "I'm sure I've got 'em, 1/2 f**k"),
        ("ok 👍🏽 ❤️", "ok 👍 ❤"),
        ("ｆｕｌｌ width…", "full width..."),
        ("Late :(( and cold :-((( but free :-)) :(", "Late :((( and cold :((( but free :))) :("),
    ],
)
def test_spellings_give_the_same_words(text, plain):
    assert sentences(text) == sentences(plain)


def test_a_merged_token_gives_its_words():
    doc = Doc(BLANK.vocab, words=["the well-known man's hat", "fell"])
    assert sentences(doc) == sentences("the well-known man's hat fell")


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("<p>Didn't like it.</p>", "Didn't like it."),
        ("soup,didn't", "soup, didn't"),
        ("soup,dont", "soup, dont"),
        ("good.But bad.and dull", "good. But bad. and dull"),
        ("great!!!love it:)thanks", "great!!! love it:) thanks"),
        ("fine...wouldn't go/can't", "fine... wouldn't go / can't"),
        ("tea(cold)and cake,5 pounds", "tea (cold) and cake, 5 pounds"),
        ("good<br>bad<BR />dull<td>cheap<img src='x'>ugly", "good bad dull cheap ugly"),
        ("<b>T</b>errible, <i>I</i>'m sad <b>:(</b>", "Terrible, I'm sad :("),
        (f'<a href="/{"x" * 400}">Nice</a>', "Nice"),
        ("**Really** _not_ ***good***, **a *bad* one**", "Really not good, a bad one"),
        ("See [the **menu**](https://example.com/a).", "See the menu."),
        ("Good<script>if (a<b) x = '<p>bad'</script> tea", "Good tea"),
        ("<STYLE media='all'>\np { color: red }\n</STYLE>Good <!-- <b>bad</b> -->", "Good"),
        ("The <script> tag is bad", "The tag is bad"),
    ],
)
def test_markup_and_unspaced_punctuation_give_the_plain_words(text, plain):
    assert words(text) == " ".join(token.text for token in BLANK(plain))


@pytest.mark.parametrize(
    "text",
    [
        "Try example.com, node.js or os.getcwd() at 10:30 for $1,000.50, e.g. in the U.S.A.",
        "A Ph.D. said sh!t and f**k to his friend(s) about snake_case_names",
        "A 5* hotel, 4* food and 2 * 3 * 4",
        "Mail ann.lee@example.com or see https://example.com/a.bc?de,fg#notgood",
        "We're #1 in C# and F#, in #ff0000 and #0af",
    ],
)
def test_what_only_looks_like_them_keeps_its_tokens(text):
    assert words(text).split() == [token.text for token in BLANK(text)]


WORDS = st.sampled_from(
    ["didn't", "I'm", "can't", "dont", "cannot", "soup", "Good", "it's", "café", "well-made"]
)
MARKS = st.sampled_from(["", "", ",", ".", "!", "!!!", "?", ";", ":", "..."])
WRAPPERS = st.sampled_from(
    ["{}", "{}", "<b>{}</b>", '<a href="x">{}</a>', "<p>{}</p>", "**{}**", "<i><u>{}</u></i>"]
)
SPACES = st.sampled_from([" ", "\n", "<br>", "<br />", "&nbsp;", "<script>a b</script>"])


@settings(max_examples=200, phases=[Phase.generate])
@given(
    st.lists(st.tuples(WORDS, MARKS, WRAPPERS, SPACES, st.booleans(), st.booleans()), max_size=6)
)
def test_a_sentence_has_the_same_words_however_it_is_spelled(parts):
    plain = spelled = ""
    for word, mark, wrapper, space, is_escaped, is_unspaced in parts:
        plain += f"{word}{mark} "
        spelled += wrapper.format(html.escape(word) if is_escaped else word) + mark
        spelled += "" if mark and is_unspaced else space
    assert words(spelled) == words(plain)


def test_a_word_has_the_offsets_of_its_token():
    doc = BLANK("<p>great!!!love #NotBad ★★☆☆☆</p>")
    read = DocWords(doc)
    tokens = [doc.text[start:end] for start, end in zip(read.starts, read.ends, strict=True)]
    assert list(zip(read.words, tokens, strict=True)) == [
        *[(word, "great!!!love") for word in ("great", "!", "!", "!", "love")],
        *[("Not", "NotBad"), ("Bad", "NotBad"), ("2", "★"), ("stars", "☆")],
    ]


def test_a_script_without_spaces_keeps_its_tokens_beside_markup():
    doc = spacy.blank("zh")("<p>很好。不错😀</p>")
    assert words(doc) == "很 好 。 不 错 😀"


def test_no_token_has_more_words_than_a_sentence_can():
    doc = BLANK("So #" + "VeryBad" * MAX_WORDS)
    assert DocWords(doc).words == ["So", " ".join(["Very Bad"] * MAX_WORDS)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#NeverAgain #IAmSoSad #NOTGood", "Never Again I Am So Sad NOT Good"),
        ("#never_again #Top10Fails", "never again Top 10 Fails"),
        ("#worstserviceever #TOTALRIPOFF", "worst service ever TOTAL RIPOFF"),
        ("#dontbuyit", "do nt buy it"),
        ("Late (#soannoyed). #sad#notfunny", "Late ( so annoyed ) . sad not funny"),
        ("#unimpressed #therapist #iPhone #ps4", "unimpressed therapist iPhone ps4"),
        ("#zaterdag #café", "zaterdag café"),
    ],
)
def test_hashtags(text, expected):
    assert words(text) == expected


def test_the_word_list_is_read_only_for_a_hashtag():
    hashtags._costs.cache_clear()
    words("<p>We're #1,really ★★★</p>")
    assert not hashtags._costs.cache_info().currsize


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("😡", "😡"),
        ("great🥰🥰day👍🏽👍🏽", "great 🥰 🥰 day 👍 👍"),
        ("I❤️it, didn't😭", "I ❤ it , did n't 😭"),
        ("🤦🏽\u200d♂️ 👩\u200d👩\u200d👧❤️\u200d🔥", "🤦 👩 ❤"),
        ("🇫🇷🇩🇪", "🇫🇷 🇩🇪"),
    ],
)
def test_emoji(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("★★☆☆☆", "2 stars"),
        ("★ ☆ ☆ ☆ ☆ Awful", "1 star Awful"),
        ("⭐️⭐️⭐️⭐️⭐️Loved it", "5 stars Loved it"),
        ("Good: ★★★★½.", "Good : 4.5 stars ."),
        ("⭐⭐1/2", "2.5 stars"),
        ("<b>★★★</b>&#9734;&#9734;", "3 stars"),
        ("☆☆☆☆☆", "0 stars"),
        ("★★★★★★★☆☆☆", "3.5 stars"),
        ("★☆☆☆", "1.5 stars"),
        ("⭐⭐⭐⭐/10", "2 stars"),
        ("I give it ⭐ out of 5", "I give it 1 star"),
        ("⭐⭐⭐⭐⭐⭐⭐ stars!", "5 stars !"),
        ("⭐", "1 star"),
        ("Food: ⭐⭐⭐\nService: ⭐", "Food : 3 stars Service : 1 star"),
        ("4.5★ food, 1 ⭐️ staff", "4.5 stars food , 1 star staff"),
        ("★★★★ Star Wars", "4 stars Star Wars"),
        ("★★★★ 1/2/2020", "4 stars 1/2/2020"),
        ("Rating: ⭐ 4.8", "Rating : ⭐ 4.8"),
        ("⭐ New menu", "⭐ New menu"),
        ("You are a ⭐", "You are a ⭐"),
        ("★★ SALE ★★", "★ ★ SALE ★ ★"),
        ("★☆★☆", "★ ☆ ★ ☆"),
        ("Lovely 🌟🌟", "Lovely 🌟 🌟"),
    ],
)
def test_drawn_stars(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    "unit",
    [
        "<script>",
        "<!-- ",
        '<a b="',
        "*a _b ",
        "[a](",
        "ab,",
        "!&#33;",
        "★ ",
        "#a",
        "ab",
        "a\n",
        "\n ",
    ],
)
def test_reading_takes_linear_time(unit):
    def seconds(count):
        doc = Doc(BLANK.vocab, words=["#" + unit * count])
        start = time.process_time()
        assert DocWords(doc).sentences
        return time.process_time() - start

    seconds(1)
    # 256 times, were it quadratic. The constant allows for a coarse clock.
    assert seconds(8000) < 60 * seconds(500) + 0.05
