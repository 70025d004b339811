"""The cues of SRT and WebVTT."""

import re
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

import srt
import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from .html_pages import decode_entities
from .prose import find_comments, masked, unwrapped
from .source import DamagedError, Parts, SourcePassage, SourceText

#: A line of times, whole or damaged. The libraries drop a damaged one, or take it for text.
_TIMES = re.compile(
    r"^[ \t]*+(?:\w*+:\S*?[ \t]*-[- ]*>[ \t]*\w*:|\d+:\S*-->|\d+:\d\S*[ \t]+-->"
    r"|\d+:\d\d:\d\d[,.]\d).*\n?",
    re.MULTILINE,
)
_TAG = re.compile(r"</?[a-zA-Z\d][^<>\n]*+>|\{[^{}\n]*+\}")
_NEXT_SPEAKER = re.compile(r"(?:\A|\n)[ \t]*(?:-(?!-)|>>)")


class _Cue(NamedTuple):
    start: str
    end: str
    content: str


def read_srt(source: SourceText) -> Parts:
    try:
        subtitles = list(srt.parse(source.text))
    except srt.SRTParseError as error:
        times = _TIMES.search(source.text, error.expected_start, error.actual_start)
        raise DamagedError(times.start() if times else error.expected_start, "not SRT") from None
    except (ValueError, OverflowError) as error:
        raise DamagedError(0, f"not SRT: {error}") from None
    cues = []
    for each in subtitles:
        times_shown = (srt.timedelta_to_srt_timestamp(time) for time in (each.start, each.end))
        start, end = (time.replace(",", ".") for time in times_shown)
        cues.append(_Cue(start, end, each.content))
    yield from find_comments(source, r"\{")
    yield from _locate(cues, source)


def read_vtt(source: SourceText) -> Parts:
    try:
        captions = webvtt.from_string(source.text.lstrip()).captions if source.text.strip() else []
    except (MalformedFileError, MalformedCaptionError) as error:
        cause = f"not WebVTT, which starts with the line WEBVTT: {error}"
        raise DamagedError(0, cause) from None
    yield from find_comments(source, r"^NOTE\s")
    yield from _locate((_Cue(each.start, each.end, each.raw_text) for each in captions), source)


def _locate(cues: Iterable[_Cue], source: SourceText) -> Parts:
    """Each cue's content follows its line of times."""
    end = 0
    for cue, times in zip_longest(cues, _TIMES.finditer(source.text)):
        start = times.start() if times else end
        is_whole = cue and times and start >= end
        if not (is_whole and source.text.startswith(cue.content, times.end())):
            raise DamagedError(start, "expected times, as in 00:01:02.500 --> 00:01:04.000")
        end = times.end() + len(cue.content)
        text = decode_entities(source[times.end() : end].sub(_TAG, ""))
        speeches = (unwrapped(masked(speech)) for speech in text.split(_NEXT_SPEAKER))
        yield SourcePassage(SourceText.join(speeches, "\n\n"), times=(cue.start, cue.end))
