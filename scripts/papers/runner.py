"""Doing the runs that have no result yet. Several processes may share one workspace."""

import json
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout
from spacy.training.loop import DIR_MODEL_BEST
from spacy.util import load_config
from thinc.api import Config

from spacy_adacomp.saving import write_json
from spacy_adacomp.training.corpus.user_corpus import FILES
from spacy_adacomp.training.evaluate.metrics import Figures
from spacy_adacomp.training.evaluate.trials import digest, run_trial

from . import corpora
from .runs import BUNDLED, PaperRun
from .switch_auc import measure_switch
from .vectors import prepare_vectors


@dataclass(frozen=True)
class Workspace:
    """The folders, from the root of a clone. Only `results` is committed."""

    data: Path = Path("assets")
    vectors: str = "en_core_web_lg"
    configs: Path = Path("configs/papers")
    work: Path = Path("work/papers")
    results: Path = Path("results")

    def corpus(self, name: str) -> Path:
        return corpora.prepare(name, self.data, self.work / "corpora")

    def cut_vectors(self) -> Path:
        prepare_vectors(self.vectors, self.data, self.work / "vectors")
        return self.work / "vectors"

    def config(self, run: PaperRun) -> Config:
        # A result names its config by digest, which must not depend on the platform.
        corpus = (self.work / "corpora" / run.corpus).as_posix()
        overrides = {"paths.corpus": corpus, "system.seed": run.seed, **run.overrides}
        path = self.configs / f"{run.config}.cfg"
        if "vectors" in load_config(path)["paths"]:
            overrides["paths.vectors"] = (self.work / "vectors").as_posix()
        return load_config(path, overrides=overrides)

    def result(self, name: str) -> Figures | None:
        path = self.results / f"{name}.json"
        try:
            return json.loads(path.read_bytes()) if path.exists() else None
        except ValueError as error:
            raise ValueError(f"{path} is not JSON ({error}). Delete it to run again.") from None

    def lock(self, run: PaperRun) -> FileLock:
        """The system frees it when its process dies, so a killed run leaves nothing to clear."""
        (self.work / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.work / "locks" / run.name, timeout=0)

    def status(self, run: PaperRun) -> str:
        if (result := self.result(run.name)) is not None:
            same = run.config == BUNDLED or result["config"] == digest(self.config(run))
            return "done" if same else "done, but its config has changed"
        try:
            with self.lock(run):
                return "to do"
        except Timeout:
            return "running"


def run_all(runs: Iterable[PaperRun], workspace: Workspace, gpu_id: int = -1) -> list[str]:
    """Skip what is done, and what another process is doing. Return the names that failed."""
    failed = []
    for run in runs:
        try:
            with workspace.lock(run):
                if workspace.result(run.name) is None:
                    print(f"\n{run.name}", flush=True)
                    write_json(workspace.results / f"{run.name}.json", _do(run, workspace, gpu_id))
                else:
                    print(f"{run.name}: {workspace.status(run)}", flush=True)
        except Timeout:
            print(f"{run.name}: running in another process", flush=True)
        except Exception:  # hours of other runs may be waiting
            traceback.print_exc()
            failed.append(run.name)
    return failed


def _do(run: PaperRun, workspace: Workspace, gpu_id: int) -> Figures:
    versions = {name: version(name) for name in ("spacy", "torch")}
    if run.config == BUNDLED:
        return {"magpie": measure_switch(None, workspace.data), "versions": versions}
    config, corpus = workspace.config(run), workspace.corpus(run.corpus)
    if "vectors" in config["paths"]:
        workspace.cut_vectors()
    # Under another config or corpus the run gets another folder, and so starts afresh.
    output = workspace.work / "runs" / run.name / digest(config, [corpus / f for f in FILES])
    result: Figures = {
        "config": digest(config),
        "overrides": run.overrides,
        "trees": corpora.source_of_trees(corpus),
    }
    result |= run_trial(config, corpus, output, gpu_id)
    if run.judges_magpie:
        result["magpie"] = measure_switch(str(output / DIR_MODEL_BEST), workspace.data)
    print(f"Test root accuracy {result['test']['root']}. The model is {output / DIR_MODEL_BEST}")
    return result | {"device": "cpu" if gpu_id < 0 else "gpu", "versions": versions}
