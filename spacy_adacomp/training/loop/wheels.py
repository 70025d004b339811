"""Building a wheel from a trained pipeline."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.version import InvalidVersion, Version
from spacy.cli.package import package

from ...saving import write_files

#: `python -m build` would download a setuptools of its own, though spaCy depends on one.
_BUILD = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"


def check_package(name: str, version: str) -> None:
    """Find out before training what would stop the packaging after it."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", name):
        raise ValueError(
            f"A package's name must be a letter, then letters, digits and single underscores "
            f"between them, but got {name!r}."
        )
    try:
        Version(version)
    except InvalidVersion:
        raise ValueError(f"A package's version must be like 1.2.0, but got {version!r}.") from None


def build_wheel(pipeline: Path, output: Path, name: str, version: str, code: Path | None) -> Path:
    """Write what `spacy package` would, as a wheel in `output`. It needs no network."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        code_paths = [code] if code else []
        package(
            pipeline, folder, code_paths=code_paths, name=name, version=version, create_sdist=False
        )
        (source,) = folder.iterdir()
        command = [sys.executable, "-c", _BUILD, "dist"]
        built = subprocess.run(command, cwd=source, capture_output=True, text=True)
        if built.returncode:
            raise OSError(f"Cannot build a wheel from {pipeline}:\n{built.stderr}")
        (wheel,) = source.glob("dist/*.whl")
        write_files({output / wheel.name: wheel.read_bytes()})
    return output / wheel.name
