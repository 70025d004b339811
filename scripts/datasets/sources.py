"""Unpacking and verifying the data folder. `spacy project assets` reports no failure."""

import hashlib
import tarfile
from pathlib import Path, PurePosixPath

#: Downloads that hold a folder's files. Only the files in the checksum list are taken out.
_ARCHIVES = {"masc": "masc.tar.gz", "vader": "vader.tar.gz"}


def _digests(data: bytes) -> set[str]:
    """SHA-256, and the git blob id, by which MAGPIE's own files are known."""
    blob = b"blob %d\0" % len(data) + data
    return {hashlib.sha256(data).hexdigest(), hashlib.sha1(blob).hexdigest()}


def _unpack(data: Path, folder: str, expected: dict[str, set[str]]) -> None:
    archive = data / _ARCHIVES[folder]
    try:
        with tarfile.open(archive) as members:
            for member in members:
                name = f"{folder}/{PurePosixPath(member.name).name}"
                if name in expected and (file := members.extractfile(member)):
                    content = file.read()
                    if _digests(content) & expected[name]:
                        (data / folder).mkdir(exist_ok=True)
                        (data / name).write_bytes(content)
    except (tarfile.TarError, EOFError) as error:
        raise ValueError(f"{archive} is corrupt ({error}). Delete it and fetch again.") from None


def verify(data: Path, checksums: Path) -> dict[str, str]:
    """Check every listed file, and return each one's digest. A file may have two right ones."""
    expected: dict[str, set[str]] = {}
    for line in checksums.read_text(encoding="utf-8").splitlines():
        digest, name = line.split(maxsplit=1)
        expected.setdefault(name, set()).add(digest)
    for folder, archive in _ARCHIVES.items():
        missing = any(n.startswith(f"{folder}/") and not (data / n).exists() for n in expected)
        if missing and (data / archive).exists():
            _unpack(data, folder, expected)

    found, problems = {}, []
    for name, digests in expected.items():
        if not (data / name).is_file():
            problems.append(f"{name} is missing")
        elif matching := _digests((data / name).read_bytes()) & digests:
            found[name] = matching.pop()
        else:
            problems.append(f"{name} has the wrong checksum")
    if problems:
        more = f", and {len(problems) - 5} more" if len(problems) > 5 else ""
        raise ValueError(
            f"In {data}: {', '.join(problems[:5])}{more}. Delete any wrong file and run "
            "`spacy project assets`, or set vars.data to a folder that has the data."
        )
    return found
