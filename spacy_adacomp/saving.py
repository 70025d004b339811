"""Writing under another name and then renaming, so that a failure leaves what was there."""

import glob
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft's path. The file or folder made there replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part-{os.getpid()}")
    _remove(draft)
    try:
        with naming(path):
            yield draft
            if draft.is_dir() and path.is_dir():  # no system renames a folder over another
                old = path.with_name(f".{path.name}.part-old")
                _remove(old)
                path.rename(old)
            put_in_place(draft, path)
    finally:
        _remove(draft)
    for leftover in path.parent.glob(f".{glob.escape(path.name)}.part-*"):  # of killed runs too
        _remove(leftover)


def put_in_place(draft: Path, path: Path) -> None:
    """Rename a finished draft. A file keeps the permissions of the one it replaces."""
    if draft.is_file():
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if path.is_file():
            shutil.copymode(path, draft)
    draft.replace(path)


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Give the file's name to an error that has none, as that for a full disk has not."""
    try:
        yield
    except OSError as error:
        if error.errno is not None and error.filename is None:
            error.filename = str(path)
        raise


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Replace the files only when all have been written."""
    with ExitStack() as stack:
        for path, data in contents.items():
            if path.exists() and not path.is_file():
                raise ValueError(f"Cannot write {path}: it exists, and is not an ordinary file.")
            stack.enter_context(replacing(path)).write_bytes(data)


def write_json(path: Path, content: object) -> None:
    write_files({path: f"{json.dumps(content, indent=1)}\n".encode()})


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
