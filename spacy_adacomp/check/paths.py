"""The files to check."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from ..io.documents.readers import Syntax

_TOOL_FOLDERS = "node_modules", "__pycache__", "site-packages"
#: They have the suffix of a document or a message file, and no prose.
_TOOL_FILES = re.compile(
    r"(package|composer|[tj]sconfig.*|.*[-.]lock|npm-shrinkwrap)\.(json|yaml)"
    r"|(docker-)?compose\.ya?ml|(requirements.*|constraints|CMakeLists|robots)\.txt"
)


class Patterns(NamedTuple):
    """Lines as in a .gitignore, and the folder from which they start."""

    root: Path
    spec: GitIgnoreSpec

    @classmethod
    def of(cls, root: Path, lines: Iterable[str]) -> "Patterns":
        return cls(_absolute(root), GitIgnoreSpec.from_lines(lines))

    def verdict(self, path: Path, *, is_folder: bool = False) -> bool | None:
        """Whether the last pattern that matches leaves the path out."""
        path = _absolute(path)
        name = path.relative_to(self.root if path.is_relative_to(self.root) else path.anchor)
        return self.spec.check_file(name.as_posix() + "/" * is_folder).include


def find_files(
    paths: Iterable[Path], excluded: list[Patterns], on_error: Callable[[OSError], None]
) -> Iterator[Path]:
    """Each once. A file that is named is checked even if git ignores it, but not if excluded."""
    seen = set()
    for path in paths:
        is_folder = path.is_dir()
        for file in _walk(path, _ignored_above(path), excluded, on_error) if is_folder else [path]:
            if _absolute(file) not in seen and not any(each.verdict(file) for each in excluded):
                seen.add(_absolute(file))
                yield file


def _walk(
    folder: Path,
    ignored: list[Patterns],
    excluded: list[Patterns],
    on_error: Callable[[OSError], None],
) -> Iterator[Path]:
    try:
        ignored = ignored + _read_ignores(folder, ".gitignore")
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        on_error(error)
        return
    for entry in entries:
        path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
        verdicts = (each.verdict(path, is_folder=is_folder) for each in reversed(ignored))
        if entry.name.startswith(".") or next((v for v in verdicts if v is not None), False):
            continue
        if not is_folder:
            if entry.is_file() and Syntax.of(entry.name) and not _TOOL_FILES.fullmatch(entry.name):
                yield path
        elif entry.name not in _TOOL_FOLDERS and not any(
            each.verdict(path, is_folder=True) for each in excluded
        ):
            yield from _walk(path, ignored, excluded, on_error)


def _ignored_above(folder: Path) -> list[Patterns]:
    """From the top of the repository down. A folder that was named is read, ignored or not."""
    folder = _absolute(folder)
    ignored: list[Patterns] = []
    for parent in folder, *folder.parents:
        if parent != folder:
            ignored = _read_ignores(parent, ".gitignore") + ignored
        if (parent / ".git").exists():
            ignored = _read_ignores(parent, ".git/info/exclude") + ignored
            return [each for each in ignored if not each.verdict(folder, is_folder=True)]
    return []


def _read_ignores(folder: Path, name: str) -> list[Patterns]:
    if not os.path.isfile(folder / name):
        return []
    lines = (folder / name).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return [Patterns.of(folder, filter(_is_pattern, lines))]


def _is_pattern(line: str) -> bool:
    """Git passes over a line that is none."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))
