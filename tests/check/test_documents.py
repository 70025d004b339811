"""The readers of prose, and the places that they keep."""

import html
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_adacomp.io.documents.readers import Syntax, read_document
from spacy_adacomp.io.files import open_text

TIMES = "00:00:01,000 --> 00:00:02,500"
VTT = "WEBVTT\n\nNOTE not read\n\nfirst\n00:01.000 --> 00:02.500 align:start\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")

    def read(kind, text, encoding="utf-8"):
        (path := folder / f"file.{kind}").write_bytes(text.encode(encoding))
        with open_text(path) as file:
            return read_document(file, Syntax.of(path.name))

    return read


@pytest.mark.parametrize(
    ("kind", "text", "prose"),
    [
        ("md", "---\ntitle: no\n---\n# Yes #\n\n    no\n\n```\nno\n```\n", ["Yes"]),
        ("md", "> a *piece\n> of* [**cake**](no.html 'no')", ["a piece of cake"]),
        (
            "md",
            "Run `no` at <http://no.example> or www.no.example/a.",
            ["Run {code} at {url} or {url}."],
        ),
        (
            "md",
            "| a \\| b | c |\n|---|---|\n| d &amp; e | 2 \\* 3 |",
            ["a | b", "c", "d & e", "2 * 3"],
        ),
        (
            "md",
            "![A cat](no.png) sat[^1].\n\n[^1]: A note.\n\n[no]: /no",
            ["A cat sat.", "A note."],
        ),
        (
            "md",
            "One <code>no</code> <!-- no --> two <kbd>no\n\nthree",
            ["One {code} two {code}", "three"],
        ),
        (
            "md",
            '!!! note "Title"\n    Body {% no %}text.\n\n{{#include no.rs}}',
            ["Title", "Body text."],
        ),
        ("md", '<aside markdown="1">\nSee [this](no/no).\n</aside>', ["See this."]),
        ("mdx", "import No from 'no';\n\nYes.", ["Yes."]),
        (
            "html",
            "<title>T</title><style>no</style><p>a<br>b <em>c</em>d<p>e &notice",
            ["T", "a b cd", "e &notice"],
        ),
        (
            "html",
            '<pre>no<pre>no</pre>no</pre><img alt="A &lt; B" src="no"><b translate="no">no</b>',
            ["A < B"],
        ),
        (
            "txt",
            "One\ntwo.\n\n> Three\n> four.\n- a_b five\n- six",
            ["One two.", "Three four.", "{code} five", "six"],
        ),
        (
            "rst",
            "Title\n=====\n\nRun ``no`` or :func:`no`::\n\n  no\n\nSee `it <no>`_ *now*.",
            ["Title", "Run {code} or {code}:", "See it now."],
        ),
        (
            "rst",
            ".. code-block:: sh\n\n  no\n\n.. note:: Mind\n   this.\n\n.. no\n\n>>> no\nno",
            ["Mind this."],
        ),
        (
            "po",
            '#. no\nmsgid "a \\"b\\" "\n"<b>c</b>"\nmsgid_plural "d"\nmsgstr[0] "no"\n'
            '#~ msgid "no"\n#~ msgstr ""\n',
            ['a "b" c', "d"],
        ),
        ("po", 'msgid\xa0"a b"\nmsgstr "no"\n', ["a b"]),
        (
            "po",
            'msgid ""\nmsgstr "Language: en\\n"\n\nmsgid "home.title"\nmsgstr "Welcome"\n',
            ["Welcome"],
        ),
        (
            "json",
            '{"no": {"no": ["caf\\u00e9 \\ud83d\\ude00", 3]}, // no\n'
            ' "@no": {"no": "no"}, "b": "no-no-no",}',
            ["café 😀"],
        ),
        (
            "json",
            '{"a": {"message": "Yes", "description": "no"}, "run": "Run it", "script": "no no"}',
            ["Yes", "Run it"],
        ),
        (
            "yaml",
            "a: &x one\n  two # no\nb: *x\nc: 'it''s'\nd: >- # no\n  three\n  four\n"
            'e: 5\nf: "fi\\\n  ve\\x21"',
            ["one two", "it's", "three four", "five!"],
        ),
        (
            "srt",
            f"1\n{TIMES}\n{{\\an8}}<i>a piece\nof cake</i>\n\n2\n{TIMES}\n- Hi.\n- Bye.\n",
            ["a piece of cake", "Hi.\n\nBye."],
        ),
        ("vtt", f"{VTT}<v Ann>Tom &amp;<00:01.500> Jo\n", ["Tom & Jo"]),
    ],
)
def test_only_prose_is_read(read, kind, text, prose):
    assert [passage.prose.text for passage in read(kind, text).passages] == prose


@pytest.mark.parametrize("kind", list(Syntax))
def test_an_empty_file_has_no_prose(read, kind):
    assert read(kind, "").passages == read(kind, "\n").passages == []


@pytest.mark.parametrize(
    ("kind", "text", "line"),
    [
        ("json", '{\n"a": "b"\n"c": "d"}', 3),
        ("json", "[" * 100_000, 1),
        ("yaml", "a: b\nc: 'd\ne: f\n", 2),
        ("yaml", "a: b\n\tc: d\n", 2),
        ("po", 'msgid "a"\nmsgstr ""\n\nmsgid "b\nmsgstr ""\n', 4),
        ("po", 'msgid "a"\nmsgstr ""\nstray\n', 3),
        ("srt", f"1\n{TIMES}\nOne.\n\n2\n00:00:0x,000 --> 00:00:04,000\nTwo.\n", 6),
        ("srt", f"stray\n\n1\n{TIMES}\nOne.\n", 1),
        ("vtt", f"{VTT}One.\n\n00:03.000 -> 00:04.000\nTwo.\n", 9),
        ("vtt", "00:01.000 --> 00:02.000\nOne.\n", 1),
        ("md", "The first line is sound.\n\0", 2),
    ],
    ids=range(11),
)
def test_a_damaged_file_names_its_line(read, kind, text, line):
    with pytest.raises(ValueError, match=f"line {line}: "):
        read(kind, text)


def markdown_escaped(word):
    return "".join(f"\\{c}" if c in "\\*_<&`[]#>|-" else c for c in word)


def in_quotes(word):
    return json.dumps(word, ensure_ascii=False)[1:-1]


#: What stands before the words, how each is written, what may part them, and what ends them.
FORMS = [
    (
        "md",
        "- > Go ",
        markdown_escaped,
        [" ", "\n  >\t", " **x** ", " [y](z) ", " `c` ", "  \n  > "],
        "",
    ),
    ("md", "| h | h |\n|-|-|\n| Go | ", markdown_escaped, [" ", " *x* ", " <b>y</b> "], " |"),
    (
        "html",
        "<p>Go ",
        html.escape,
        [" ", "\n\t", "<br/>", " <a href='x'>y</a> ", "&nbsp;"],
        "</p>",
    ),
    ("txt", "Go ", str, [" ", "\n\tx ", "\n> x "], ""),
    ("rst", ".. note:: Go ", str, [" ", "\n   x ", " **x** ", " ``c`` "], ""),
    ("json", '{"k": "Go ', lambda w: json.dumps(w)[1:-1], [" ", "\\n", "\\t"], '"}'),
    ("yaml", 'k: "Go ', in_quotes, [" ", "\n  ", " \\\n  "], '"'),
    ("yaml", "k: |\n  Go ", str, [" ", "\n  "], ""),
    ("po", 'msgid "Go ', in_quotes, [" ", ' "\n"', "\\n"], '"\nmsgstr ""'),
    ("srt", f"1\n{TIMES}\nGo ", str, [" ", "\nx ", " <i>x</i> "], "\n"),
    ("vtt", f"{VTT}Go ", html.escape, [" ", "\nx ", " <c.x>y</c> "], "\n"),
]
OTHER_WORDS = ["naïve", "日本語", "😀", "שלום", "e\u0301", 'a"b', "it's", "R&D", "1<2", "a\\b", "m"]


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form[0])
@given(
    data=st.data(),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_every_position_points_at_its_words(read, form, data, line_end, encoding):
    kind, text, write, separators, ending = form
    words = data.draw(st.lists(st.sampled_from(["mark", *OTHER_WORDS]), max_size=12))
    expected = []
    for word in [*words, "mark"]:
        if word == "mark":
            expected.append((text.count("\n") + 1, len(text) - text.rfind("\n")))
        text += write(word) + data.draw(st.sampled_from(separators))
    document = read(kind, f"{text}end{ending}".replace("\n", line_end), encoding)
    prose = document.passages[-1].prose
    marks = [prose[at : at + 4] for at in range(len(prose)) if prose.text.startswith("mark", at)]
    assert [document.lines.position(mark.extent[0]) for mark in marks] == expected
    assert {document.text[slice(*mark.extent)] for mark in marks} == {"mark"}


PIECES = [
    *"\n\n\t >*_`[]()<>&#|\\-:\"'{}!=,",
    "word",
    "\n\n",
    "    ",
    "<p>",
    "<!--",
    "&amp;",
    "```",
]
PIECES += [
    "![",
    "[^1]",
    "!!! note",
    "|-|",
    "<![",
    "msgid ",
    "msgstr ",
    TIMES,
    "WEBVTT",
    ".. ",
    "\u2028",
]


@pytest.mark.parametrize("kind", list(Syntax))
@settings(max_examples=200)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_is_read_in_place_or_refused_with_a_line(read, kind, pieces):
    try:
        document = read(kind, "".join(pieces))
    except ValueError as error:
        assert ", line " in str(error)
        return
    for prose, *_ in document.passages:
        assert len(prose.bounds) == len(prose.text)
        if (at := prose.text.find("word")) >= 0:
            assert document.text[slice(*prose[at : at + 4].extent)] == "word"
