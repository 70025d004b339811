"""The process that the `adacomp` command starts."""

import os
import signal
import subprocess
import sys
from importlib.metadata import entry_points

import pytest

from spacy_adacomp.cli import app

(SCRIPT,) = entry_points(group="console_scripts", name="adacomp")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(
    "start",
    [["-m", "spacy_adacomp"], ["-c", f"import {SCRIPT.module} as m; m.{SCRIPT.attr}()"]],
    ids=["module", "script"],
)
def test_ctrl_c_during_the_imports_prints_nothing(tmp_path, start):
    (tmp_path / "spacy.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    result = subprocess.run(
        [sys.executable, *start, "explain", "Fine."],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (result.returncode, result.stderr) == (-signal.SIGINT, b"")


@pytest.mark.parametrize("handler", [signal.default_int_handler, signal.SIG_IGN])
def test_the_command_runs_with_the_handler_that_the_process_had(monkeypatch, handler):
    seen = []
    monkeypatch.setattr(app, "main", lambda: seen.append(signal.getsignal(signal.SIGINT)))
    before = signal.signal(signal.SIGINT, handler)
    try:
        SCRIPT.load()()
    finally:
        signal.signal(signal.SIGINT, before)
    assert seen == [handler]
