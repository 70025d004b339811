"""Adds `top_level.txt` to the wheel's metadata, which hatchling does not write.

By that file, `spacy package` finds out that a pipeline with the component requires us.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class TopLevelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = TemporaryDirectory()
        source = Path(self._folder.name, "top_level.txt")
        source.write_text("spacy_adacomp\n", encoding="utf-8")
        target = f"spacy_adacomp-{self.metadata.version}.dist-info/top_level.txt"
        build_data["force_include"][str(source)] = target

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
