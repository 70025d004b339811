"""What `adacomp check` looks for, from `adacomp.toml` or `pyproject.toml`."""

import os
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..idioms.entries import Idiom
from ..idioms.kinds import IDIOM, read_kinds
from ..io.files import open_text
from ..io.lists import read_idioms

_OWN_FILES = "adacomp.toml", ".adacomp.toml"
_PYPROJECT = "pyproject.toml"


@dataclass(frozen=True)
class CheckSettings:
    """docs/check.md describes each."""

    threshold: float | None = None
    kinds: frozenset[str] = frozenset([IDIOM])
    allow: tuple[str, ...] = ()
    idioms: tuple[dict[str, Any], ...] = ()
    exclude: tuple[str, ...] = ()
    model: str | None = None
    #: The folder from which the patterns of `exclude` start.
    root: Path = Path()


def find_settings_file(paths: Sequence[Path]) -> Path | None:
    """The nearest above the paths, or else above the current folder."""
    common = Path(os.path.commonpath([path.absolute() for path in paths]))
    for start in Path(os.path.normpath(common)), Path.cwd():
        for folder in start, *start.parents:
            for name in *_OWN_FILES, _PYPROJECT:
                if os.path.isfile(folder / name) and _read_section(folder / name) is not None:
                    return folder / name
    return None


def read_settings(path: Path) -> CheckSettings:
    section = _read_section(path)
    if section is None:
        raise ValueError(f"{path} has no [tool.adacomp].")
    folder = path.parent
    readers: dict[str, Callable[[Any], Any]] = {
        "threshold": read_threshold,
        "kinds": lambda value: read_kinds(_strings(value)),
        "allow": _strings,
        "idioms": lambda value: _house_list(value, folder),
        "exclude": _strings,
        "model": lambda value: _model(value, folder),
    }
    values = {}
    for key, value in section.items():
        if key not in readers:
            raise ValueError(f"{path}: unknown setting {key!r}. Use {', '.join(readers)}.")
        try:
            values[key] = readers[key](value)
        except ValueError as error:
            raise ValueError(f"{path}, in `{key}`: {error}") from None
    return CheckSettings(**values, root=folder)


def read_threshold(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise ValueError(f"the threshold must be a number from 0 to 1, but got {value!r}")
    return float(value)


def _read_section(path: Path) -> dict[str, Any] | None:
    with open_text(path) as file:
        text = file.read()
    if path.name == _PYPROJECT and "adacomp" not in text:
        return None
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path} is not TOML: {error}") from None
    tools = content.get("tool")
    section = tools.get("adacomp") if isinstance(tools, dict) else None
    if section is None and path.name != _PYPROJECT:
        section = content.get("adacomp", content)
    if not isinstance(section, dict | None):
        raise ValueError(f"{path}: `adacomp` must be a table of settings.")
    return section


def _strings(value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
        raise ValueError(f"expected a list of strings, but got {value!r}")
    return tuple(items)


def _house_list(value: Any, folder: Path) -> tuple[dict[str, Any], ...]:
    """A file's name, a list of entries, or a table from each expression to its meaning."""
    if isinstance(value, str):
        return tuple(read_idioms(folder / value)[0])
    if isinstance(value, dict):
        value = [{"idiom": form, "meaning": meaning} for form, meaning in value.items()]
    if not isinstance(value, list):
        raise ValueError(f"expected a file's name, a list or a table, but got {value!r}")
    entries = ({"idiom": entry} if isinstance(entry, str) else entry for entry in value)
    return tuple(Idiom.from_entry(entry).to_entry() for entry in entries)


def _model(value: Any, folder: Path) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected a package's name or a folder, but got {value!r}")
    return str(folder / value) if (folder / value).is_dir() else value
