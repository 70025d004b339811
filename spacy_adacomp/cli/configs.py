"""Reading a spaCy config with the overrides of a command line."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from configparser import Error as ConfigParserError
from contextlib import contextmanager
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from spacy.util import load_config, walk_dict
from thinc.api import Config, ConfigValidationError


def parse_overrides(arguments: Sequence[str]) -> dict[str, Any]:
    """Read `--section.key value` and `--section.key=value`. A key with no value is true."""
    overrides = {}
    pending = list(arguments)
    while pending:
        option, equals, value = pending.pop(0).partition("=")
        if not option.startswith("--") or "." not in option:
            raise ValueError(f"{option} is not an option, nor a setting of the config.")
        if not equals:
            has_value = pending and not pending[0].startswith("--")
            value = pending.pop(0) if has_value else "true"
        try:
            overrides[option[2:]] = json.loads(value)
        except ValueError:
            overrides[option[2:]] = value
    return overrides


def read_config(path: Path, overrides: Mapping[str, Any]) -> Config:
    """As spaCy reads it, but a path may hold backslashes, quotes and dollar signs.

    The config parser fills in `"${paths.corpus}/dev.spacy"` without escaping them.
    """
    config = load_config(path, overrides=dict(overrides))
    paths = config.get("paths", {})
    for name, value in paths.items():
        if isinstance(value, str) and "${" not in value:
            paths[name] = value = value.replace(os.sep, "/")
            if re.search(r'[\\"$]', value):
                _fill_in(config, f"${{paths.{name}}}", value)
    return config


def _fill_in(config: Config, variable: str, text: str) -> None:
    """Put the text in place of the variable, in each longer string that has it."""
    escaped = json.dumps(text)[1:-1]
    for keys, value in list(walk_dict(config)):
        if isinstance(value, str) and value.startswith('"') and variable in value:
            section = reduce(getitem, keys[:-1], config)
            filled = value.replace(variable, escaped)
            section[keys[-1]] = filled if "${" in filled else json.loads(filled)


def corpus_paths(config: Config, folder: Path) -> dict[str, str]:
    """Our configs have `paths.corpus`, and spaCy's have `paths.train` and `paths.dev`."""
    paths = {"corpus": folder, "train": folder / "train.spacy", "dev": folder / "dev.spacy"}
    known = config.get("paths", {})
    names = ["corpus"] if "corpus" in known else [name for name in paths if name in known]
    if not names:
        raise ValueError(
            "The config must read its data from `paths.corpus`, or from `paths.train` and "
            "`paths.dev`, but its [paths] has none of them."
        )
    if names == ["corpus"] and not re.search(r"[{.:]corpus\}", str(config)):
        raise ValueError("The config never uses ${paths.corpus}, so it would read another corpus.")
    return {f"paths.{name}": str(paths[name]) for name in names}


@contextmanager
def naming_config(path: Path) -> Iterator[None]:
    """Report a mistake in a config with the file's name, and without the whole config."""
    try:
        yield
    except ConfigValidationError as error:
        brief = ConfigValidationError.from_error(error, show_config=False)
        raise ValueError(f"{path}: {brief.text}") from None
    except ConfigParserError as error:
        raise ValueError(f"{path}: {error}") from None
