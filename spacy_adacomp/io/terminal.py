"""Printing what came from a user's files, so that a terminal shows it and does not obey it."""

import re
import sys

#: Control characters, marks that reorder the text after them, and a file name's stray bytes.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(text: object) -> str:
    r"""One line, with each control character spelt out as in Python: \x1b, \n."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def escaped_lines(text: str) -> str:
    """Line ends and tabs stay as they are."""
    return re.sub(r"[^\t\n]+", lambda match: escaped(match[0]), text.replace("\r\n", "\n"))


def echo(message: object, *, err: bool = False) -> None:
    """Print one escaped line, on standard error if `err`."""
    print(escaped(message), file=sys.stderr if err else sys.stdout, flush=True)


def describe_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    return " ".join(filter(None, map(str.strip, str(error).splitlines())))
