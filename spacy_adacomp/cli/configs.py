"""Reading a spaCy config with the overrides of a command line."""

import json
from collections.abc import Iterator, Sequence
from configparser import Error as ConfigParserError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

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
