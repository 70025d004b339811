"""On a real cluster of two nodes, which talks to nothing but this machine's loopback."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from conftest import ROOT
from test_annotate import annotate, close, quick_loading  # noqa: F401
from test_annotate_resume import is_gone, scored, wait_for  # noqa: F401

from spacy_adacomp.io import sources
from spacy_adacomp.io.annotator import Annotator

# ruff: noqa: F811

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the extra `ray`")

TEXTS = ["The screen is great.", "It was the last straw.", "", "Not bad."]

#: Each actor notes its loading. The first to reach the gate waits there, to be killed.
SPY = """
import os, sys, time
from pathlib import Path
from spacy_adacomp.io.job import Worker

def spy(worker, task, do=Worker.__call__):
    if task.number == 4 and not Path({gate!r}).exists():
        Path({gate!r} + ".new").write_text(str(os.getpid()))
        os.rename({gate!r} + ".new", {gate!r})
        time.sleep(600)
    with open({log!r}, "a") as log:
        print("task", os.getpid(), task.number, file=log)
    return do(worker, task)

ray = sys.modules.get("ray")
if ray and ray.is_initialized() and ray.get_runtime_context().get_actor_id():
    with open({log!r}, "a") as log:
        print("load", os.getpid(), ray.get_runtime_context().get_node_id(), file=log)
    Worker.__call__ = spy
"""

DEADLY = """
import os, sys
from spacy_adacomp.io.job import Worker

ray = sys.modules.get("ray")
if ray and ray.is_initialized() and ray.get_runtime_context().get_actor_id():
    score = Worker.__call__
    Worker.__call__ = lambda worker, task: os._exit(1) if task.number else score(worker, task)
"""


@pytest.fixture(scope="module")
def address():
    folder = tempfile.mkdtemp()  # pytest's own are too long for a socket's name
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system: loopback only
        patch.setenv("RAY_worker_niceness", "0")  # or a busy machine starves the actors
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        patch.delenv("RAY_ADDRESS", raising=False)
        import ray
        from ray.cluster_utils import Cluster

        assert ray.util.get_node_ip_address() == "127.0.0.1"
        # With the dashboard and the statistics off, Ray would still start their server, which
        # asks the clouds' metadata addresses where it is running.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        before = set(psutil.Process().children(recursive=True))
        cluster = Cluster(enable_token_auth=False)
        try:
            cluster.add_node(node_ip_address="127.0.0.1", include_dashboard=False, no_monitor=True)
            cluster.add_node(node_ip_address="127.0.0.1")
            yield cluster.address
        finally:
            started = set(psutil.Process().children(recursive=True)) - before
            ray.shutdown()
            cluster.shutdown()
            for process in started:
                if not is_gone(process):
                    process.kill()
            shutil.rmtree(folder, ignore_errors=True)


def test_the_cluster_listens_on_loopback_alone(address):
    processes = psutil.Process().children(recursive=True)
    sockets = [s for p in processes if not is_gone(p) for s in p.net_connections()]
    hosts = {end.ip for s in sockets for end in (s.laddr, s.raddr) if end}
    assert hosts and hosts <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}


def test_a_killed_actor_changes_nothing(address, annotate, scored, monkeypatch):
    """The run also resumes one that was begun without Ray."""
    monkeypatch.setattr(sources, "CHUNK_ROWS", 512)
    lines = [json.dumps({"id": i, "text": TEXTS[i % 4]}) for i in range(4000)]
    lines[3000] = "{broken"
    Path("in.jsonl").write_text("\n".join(lines))
    Path("terms.txt").write_text("screen")
    gate, log = Path("gate").absolute(), Path("log").absolute()
    Path("spy.py").write_text(SPY.format(gate=str(gate), log=str(log)))
    options = ["--terms", "terms.txt", "--code", "spy.py", "-o"]
    annotate("in.jsonl", None, *options, "single.jsonl")
    scored.fail_at = 1
    annotate("in.jsonl", None, *options, "ray.jsonl")

    command = [sys.executable, "-m", "spacy_adacomp", "annotate", "in.jsonl", "--ray", address]
    with (
        open("err", "w") as err,
        subprocess.Popen([*command, *options, "ray.jsonl"], stderr=err) as process,
    ):
        try:
            wait_for(lambda: gate.exists() or process.poll() is not None)
            assert gate.exists(), Path("err").read_text()
            psutil.Process(int(gate.read_text())).kill()
            process.wait(600)
        finally:
            process.kill()

    messages = Path("err").read_text()
    assert Path("ray.jsonl").read_bytes() == Path("single.jsonl").read_bytes()
    assert process.returncode == 1 and "in.jsonl, line 3001: not JSON" in messages
    assert "resuming after 512 rows" in messages and "Traceback" not in messages
    events = [line.split() for line in log.read_text().splitlines()]
    loads = [(pid, node) for kind, pid, node in events if kind == "load"]
    assert len(loads) == len(dict(loads)) <= 3
    assert len({dict(loads)[pid] for kind, pid, _ in events if kind == "task"}) == 2
    assert {int(number) for kind, _, number in events if kind == "task"} == set(range(1, 8))


def test_rows_that_kill_every_actor_are_reported(address, annotate, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK_ROWS", 512)
    monkeypatch.setattr("spacy_adacomp.io.cluster.MOST_ATTEMPTS", 1)
    Path("deadly.py").write_text(DEADLY)
    options = "--code", "deadly.py", "--ray", address, "--n-process", "1", "-o", "out.jsonl"
    status, _, err = annotate("in.txt", "\n" * 600, *options)
    assert status == 1 and "rows from in.txt, line 513 to in.txt, line 600" in err
    assert Path("out.jsonl.unfinished/chunks").read_text().count("\n") == 512


def test_parquet(address, annotate, monkeypatch):
    import pyarrow as pa
    from pyarrow import parquet

    monkeypatch.setattr(sources, "CHUNK_ROWS", 512)
    Path("in").mkdir()
    for part in range(2):
        parquet.write_table(pa.table({"review": TEXTS, "part": [part] * 4}), f"in/{part}.parquet")
    assert annotate("in", None, "-o", "single.parquet")[0] == 0
    status, _, err = annotate("in", None, "-o", "ray.parquet", "--ray", address, "--n-process", "1")
    assert status == 0, err
    table = parquet.read_table("ray.parquet")
    assert len(table) == 8 and table == parquet.read_table("single.parquet")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--device", "cuda"], "The Ray cluster has no GPU"),
        (["--device", "cuda:1"], "--device is cpu or cuda"),
        (["--n-process", "1"], "is not the same as here"),
    ],
)
def test_mistakes_get_one_line(address, annotate, nlp, monkeypatch, options, message):
    monkeypatch.setattr(nlp.get_pipe("adacomp").state.shim, "_fingerprint", "only here")
    status, out, err = annotate("in.txt", "Fine.", "--ray", address, *options)
    assert (status, out) == (1, "") and message in err.splitlines()[-1]


def test_annotator_in_a_users_own_job(address, tmp_path):
    import ray
    from pyarrow import parquet

    ray.init(address)
    try:
        dataset = ray.data.from_items([{"id": i, "text": t} for i, t in enumerate(TEXTS)])
        actors = ray.data.ActorPoolStrategy(size=1)
        dataset.map_batches(
            Annotator,
            fn_constructor_kwargs={"terms": ["screen"]},
            batch_size=1,
            batch_format="pyarrow",
            compute=actors,
        ).write_parquet(str(tmp_path))
    finally:
        ray.shutdown()
    found = parquet.read_table(tmp_path).sort_by("id").to_pydict()
    expected = Annotator(terms=["screen"])({"id": range(4), "text": TEXTS})
    assert found == close({key: list(values) for key, values in expected.items()})
