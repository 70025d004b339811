"""Writing results without harm to the input, or to earlier results."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path


def refuse_to_overwrite(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raise if an output is one of the inputs, under any name."""
    existing = [output for output in outputs if output.exists()]
    for source in inputs:
        for output in existing:
            if source.exists() and output.samefile(source):
                raise ValueError(f"Writing {output} would overwrite the input {source}.")


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Replace the files only when all have been written."""
    for path in contents:
        if path.exists() and not path.is_file():
            raise ValueError(f"Cannot write {path}: it exists, and is not an ordinary file.")
        path.parent.mkdir(parents=True, exist_ok=True)
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def write_json(path: Path, content: object) -> None:
    write_files({path: f"{json.dumps(content, indent=1)}\n".encode()})
