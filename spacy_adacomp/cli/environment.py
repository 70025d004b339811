"""What `--code` and `--gpu-id` do before a pipeline is loaded."""

from pathlib import Path

from spacy.util import import_file
from thinc.api import require_gpu


def import_code(path: Path | None) -> None:
    """Run a user's Python file, which registers functions for a config."""
    if path is None:
        return
    try:
        import_file("python_code", path)
    except Exception as error:
        raise ValueError(f"Cannot import the Python code {path}: {error!r}") from error


def use_gpu(gpu_id: int) -> None:
    """-1 is the CPU."""
    if gpu_id >= 0:
        require_gpu(gpu_id)
