"""The formats of `adacomp check`."""

import json
import os
import sys
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rich.cells import cell_len

from ..idioms.kinds import KINDS, kind_in_words
from ..io.documents.source import Lines
from ..io.terminal import echo, escaped
from .linter import Finding

#: The characters that are shown on each side of a find.
_CONTEXT = 40


class Printer:
    """A line for each find. On a terminal, the line of the file follows, underlined."""

    def add(self, finding: Finding, lines: Lines) -> None:
        echo(f"{finding.path}:{finding.line}:{finding.column}: {finding.message}")
        if sys.stdout.isatty():
            for number in range(finding.line, finding.end_line + 1):
                line = lines.text(number).replace("\t", " ")
                start = len(line) - len(line.lstrip())
                start = finding.column - 1 if number == finding.line else start
                end = finding.end_column - 1 if number == finding.end_line else len(line)
                _underline(number, line, start, end)

    def add_error(self, path: str, message: str) -> None:
        echo(f"Error: {message}", err=True)

    def finish(self) -> None:
        pass


def _underline(number: int, line: str, start: int, end: int) -> None:
    before = "..." * (start > _CONTEXT) + escaped(line[max(start - _CONTEXT, 0) : start])
    after = escaped(line[end : end + _CONTEXT]) + "..." * (len(line) > end + _CONTEXT)
    words = escaped(line[start:end])
    marks = "^" * cell_len(words)
    if not os.environ.get("NO_COLOR"):
        marks = f"\x1b[33m{marks}\x1b[0m"
    print(f"{number:>6} | {before}{words}{after}\n{'':>6} | {' ' * cell_len(before)}{marks}")


class JsonLinesPrinter(Printer):
    def add(self, finding: Finding, lines: Lines) -> None:
        echo(json.dumps(finding._asdict()))


class GitHubPrinter(Printer):
    """Workflow commands, whose last column is the find's own."""

    def add(self, finding: Finding, lines: Lines) -> None:
        properties: dict[str, Any] = {"file": finding.path, "line": finding.line}
        properties |= {"endLine": finding.end_line, "col": finding.column}
        if finding.line == finding.end_line:
            properties["endColumn"] = finding.end_column - 1
        self._command("warning", properties | {"title": "adacomp"}, finding.message)

    def add_error(self, path: str, message: str) -> None:
        super().add_error(path, message)
        self._command("error", {"file": path, "title": "adacomp"}, message)

    def _command(self, name: str, properties: dict[str, Any], message: str) -> None:
        def encoded(text: object, special: str) -> str:
            return "".join(f"%{ord(c):02X}" if c in special else c for c in str(text))

        special = "%\r\n"
        listed = ",".join(f"{k}={encoded(v, special + ':,')}" for k, v in properties.items())
        echo(f"::{name} {listed}::{encoded(message, special)}")


class SarifPrinter(Printer):
    """SARIF 2.1.0, with a rule for each kind."""

    def __init__(self) -> None:
        self._results: list[dict[str, Any]] = []
        self._errors: list[dict[str, Any]] = []

    def add(self, finding: Finding, lines: Lines) -> None:
        region = {"startLine": finding.line, "startColumn": finding.column}
        region |= {"endLine": finding.end_line, "endColumn": finding.end_column}
        result = {
            "ruleId": _rule_id(finding.kind),
            "level": "warning",
            "message": _message(finding.message),
            "locations": [{"physicalLocation": _artifact(finding.path) | {"region": region}}],
            "properties": {"id": finding.id, "idiomaticity": finding.idiomaticity},
        }
        self._results.append(result)

    def add_error(self, path: str, message: str) -> None:
        super().add_error(path, message)
        locations = [{"physicalLocation": _artifact(path)}]
        self._errors.append(
            {"level": "error", "message": _message(message), "locations": locations}
        )

    def finish(self) -> None:
        rules = [
            {"id": _rule_id(kind), "shortDescription": {"text": kind_in_words(kind).capitalize()}}
            for kind in KINDS
        ]
        invocation = {
            "executionSuccessful": not self._errors,
            "toolExecutionNotifications": self._errors,
        }
        driver = {"name": "adacomp", "version": version("spacy_adacomp"), "rules": rules}
        run = {"tool": {"driver": driver}, "invocations": [invocation]}
        log = {
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [run | {"columnKind": "unicodeCodePoints", "results": self._results}],
        }
        print(json.dumps(log, indent=2))


def _rule_id(kind: str) -> str:
    return kind.lower().replace("_", "-")


def _message(text: str) -> dict[str, str]:
    """A viewer reads square brackets as a link, and braces as an argument."""
    for special, plain in ("[", r"\["), ("]", r"\]"), ("{", "{{"), ("}", "}}"):
        text = text.replace(special, plain)
    return {"text": text}


def _artifact(path: str) -> dict[str, Any]:
    uri = Path(path).as_uri() if Path(path).is_absolute() else quote(Path(path).as_posix())
    return {"artifactLocation": {"uri": uri}}


class CheckFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    GITHUB = "github"
    SARIF = "sarif"

    def printer(self) -> Printer:
        printers = Printer, JsonLinesPrinter, GitHubPrinter, SarifPrinter
        return dict(zip(CheckFormat, printers, strict=True))[self]()
