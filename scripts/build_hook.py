"""What hatchling adds to a wheel: the compiled core, and `top_level.txt`."""

import re
import runpy
import shutil
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COMPILED = "spacy_adacomp/core/compiled"


class WheelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        self._add_top_level(build_data)
        if version == "editable":
            self._compile(Path(self.root, COMPILED))
        elif self._compile(folder := Path(self._scratch.name, "compiled")):
            build_data["force_include"][str(folder)] = COMPILED
            # The core does not link to Python, so one wheel serves every version.
            platform = re.sub("[-.]", "_", sysconfig.get_platform())
            build_data |= {"pure_python": False, "tag": f"py3-none-{platform}"}

    def _add_top_level(self, build_data: dict[str, Any]) -> None:
        """By that file, `spacy package` finds that a pipeline with the component requires us."""
        source = Path(self._scratch.name, "top_level.txt")
        source.write_text("spacy_adacomp\n", encoding="utf-8")
        target = f"spacy_adacomp-{self.metadata.version}.dist-info/top_level.txt"
        build_data["force_include"][str(source)] = target

    def _compile(self, folder: Path) -> bool:
        shutil.rmtree(folder, ignore_errors=True)
        script = runpy.run_path(str(Path(self.root, "scripts", "compile_core.py")))
        try:
            script["compile_core"](folder)
        except Exception as error:  # each compiler has its own, and none may stop an install
            self.app.display_warning(f"The core was not compiled, so PyTorch will run: {error}")
            shutil.rmtree(folder, ignore_errors=True)
        return folder.exists()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
