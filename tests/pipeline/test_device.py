"""Each test that takes `gpu` runs on a simulated device, and on CUDA where there is one.

PyTorch's settings are left at their defaults, under which cuDNN's LSTM uses TF32.
"""

import runpy
import subprocess
import sys

import pytest
import simulated_gpu
import spacy
import thinc.shims.pytorch
import torch
from conftest import ROOT, make_nlp, table
from spacy.training import Example
from thinc.api import Adam, fix_random_seed
from tiny_encoders import CNN, add_vectors, config_of, examples_of, save_transformer, started

from scripts.datasets.idiom_sets import read_own_uses
from spacy_adacomp.core.library import OFF_SWITCH
from spacy_adacomp.models.optimizers import make_adamw
from spacy_adacomp.nn import devices, sweep, switch
from spacy_adacomp.pipeline import settings, state

BENCHMARK = ROOT / "benchmarks" / "gpu.py"
QUICK = ["--device", "cpu", "--sentences", "2", "--seconds", "0"]
ABSENT = "cuda:99"
TEXT = "Mum hit the roof. The soup was not very good."

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU.")


@pytest.fixture(params=["simulated", pytest.param("cuda", marks=needs_cuda)])
def gpu(request, monkeypatch):
    """The device that the setting "cuda" leads to."""
    if request.param == "cuda":
        yield torch.device("cuda", 0)
    else:
        with simulated_gpu.simulate():
            for module in settings, state:
                monkeypatch.setattr(module, "find_device", lambda name: simulated_gpu.DEVICE)
            yield simulated_gpu.DEVICE


@pytest.fixture
def tolerance(gpu):
    """Of a score. TF32 has ten bits."""
    return 1e-2 if gpu.type == "cuda" else 1e-4


@pytest.fixture
def on_cpu(monkeypatch):
    """TEXT in floating point, as a GPU computes it. The compiled core rounds to 16 bits."""
    monkeypatch.setenv(OFF_SWITCH, "1")
    nlp = make_nlp()  # kept alive, so that no other pipeline scores the Doc's spans
    yield nlp(TEXT)


@pytest.fixture(scope="module")
def benchmark():
    return runpy.run_path(str(BENCHMARK))


def devices_of(nlp):
    network = nlp.get_pipe("adacomp").ready().shim.network
    return {tensor.device for tensor in [*network.parameters(), *network.buffers()]}


def with_idioms(nlp):
    uses = read_own_uses(ROOT / "corpus/smoke/own")["train"]
    return examples_of(nlp) + [Example(nlp.make_doc(use.text), use.to_doc(nlp)) for use in uses]


def test_the_simulated_device_is_as_strict_as_a_gpu():
    with simulated_gpu.simulate() as log:
        there = torch.arange(3.0).to(simulated_gpu.DEVICE)
        there[1:] *= 2
        assert (there.cpu().tolist(), there.sum().item()) == ([0, 2, 4], 6)
        assert log == ["send", "wait", "wait"]
        with pytest.raises(RuntimeError, match="two devices"):
            there + torch.ones(3)
        with pytest.raises(TypeError):
            there.numpy()


def test_the_bundled_model_scores_alike_on_a_gpu(gpu, tolerance, on_cpu):
    other = make_nlp(device="cuda", store_vectors=True)
    assert devices_of(other) == {gpu}
    doc = other(TEXT)
    assert table(doc, tolerance) == table(on_cpu, tolerance)
    assert doc[1:3]._.sentiment == pytest.approx(on_cpu[1:3]._.sentiment, abs=tolerance)


@pytest.mark.parametrize("kind", ["BiLSTM", "StaticVectors", "Tok2Vec", "Transformer"])
def test_a_model_trained_on_a_gpu_loads_on_a_cpu(gpu, tolerance, kind, tmp_path, monkeypatch):
    options = {"tok2vec": CNN} if kind == "Tok2Vec" else {"depth": 1}
    if kind == "Transformer":
        options = {"name": save_transformer("bert", tmp_path / "bert")}
    nlp = add_vectors(make_nlp(device="cuda", **config_of(kind, **options)), 6)
    # PyTorch's fused optimisers refuse the simulated device. Thinc's needs no CuPy.
    make = make_adamw if gpu.type == "cuda" and kind != "Tok2Vec" else Adam
    _, optimizer = started(nlp, make(0.002, use_averages=True))
    examples = with_idioms(nlp)[::4]
    untrained = table(nlp(TEXT))
    assert all(0 < nlp.update(examples, sgd=optimizer)["adacomp"] < 99 for _ in range(2))
    assert table(nlp(TEXT)) != untrained and devices_of(nlp) == {gpu}
    with nlp.use_params(optimizer.averages):
        expected = table(nlp(TEXT), tolerance)
        nlp.to_disk(tmp_path / "model")
    assert devices_of(spacy.load(tmp_path / "model")) == {gpu}

    monkeypatch.undo()
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    with pytest.warns(UserWarning, match="'cuda' is not available.*run on cpu instead"):
        loaded = spacy.load(tmp_path / "model")
    assert devices_of(loaded) == {torch.device("cpu")}
    assert table(loaded(TEXT), tolerance) == expected


def test_the_default_device_is_thincs(gpu, tolerance, on_cpu, monkeypatch):
    """This is how `spacy.require_gpu()` and `--gpu-id` reach the component."""
    expected = table(on_cpu, tolerance)
    monkeypatch.setattr(thinc.shims.pytorch, "get_torch_default_device", lambda: gpu)
    monkeypatch.setattr(state, "find_device", devices.find_device)
    other = make_nlp()
    assert devices_of(other) == {gpu} and table(other(TEXT), tolerance) == expected
    assert devices_of(make_nlp(device="cpu")) == {torch.device("cpu")}


@needs_cuda
def test_require_gpu(nlp):
    pytest.importorskip("cupy")
    spacy.require_gpu()
    try:
        other = make_nlp()
        assert devices_of(other) == {torch.device("cuda", 0)}
        assert other(TEXT)._.sentiment == pytest.approx(nlp(TEXT)._.sentiment, abs=1e-2)
        assert other.update(with_idioms(other), sgd=Adam())["adacomp"] > 0
    finally:
        spacy.require_cpu()


def test_a_missing_gpu_is_an_error_and_does_not_disturb_other_pipelines(nlp, tmp_path):
    message = f"'{ABSENT}' is not available: .*PyTorch.*`device` setting"
    with pytest.raises(ValueError, match=message):
        make_nlp(device=ABSENT)
    config = nlp.config.copy()
    config["components"]["adacomp"]["device"] = ABSENT
    other = spacy.util.load_model_from_config(config)  # weights might yet come from disk
    for run in lambda: other(TEXT), lambda: list(other.pipe([TEXT])), lambda: started(other):
        with pytest.raises(ValueError, match=message):
            run()
    assert not other.get_pipe("adacomp").can_compose(None)
    nlp.to_disk(tmp_path)
    with pytest.raises(ValueError, match=message):
        spacy.load(tmp_path, config={"components.adacomp.device": ABSENT})


@pytest.mark.parametrize("name", ["gpu", "0", "cuda:", "cuda:-1", "meta", ""])
def test_a_misspelt_device_is_an_error_at_once(name):
    with pytest.raises(ValueError, match='`device` must be null, "cpu", "cuda"'):
        make_nlp(device=name)


@pytest.mark.parametrize(("count", "cause"), [(0, "no CUDA GPU"), (2, "last GPU .* cuda:1")])
def test_the_cause_of_a_missing_gpu_is_named(count, cause, monkeypatch):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
    with pytest.raises(ValueError, match=cause):
        devices.find_device("cuda:2")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_mixed_precision_rounds_the_loss_and_keeps_full_weights(device):
    losses = []
    for mixed in False, True:
        nlp = make_nlp(device=device, mixed_precision=mixed)
        fix_random_seed(0)
        losses.append(nlp.update(with_idioms(nlp)[::4], sgd=make_adamw())["adacomp"])
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.1)
    parameters = nlp.get_pipe("adacomp").ready().shim.network.parameters()
    assert all(p.dtype == torch.float32 and p.isfinite().all() for p in parameters)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_mixed_precision_leaves_the_lstms_in_float32(device):
    """cuDNN would run them in float16, whatever type was asked for."""
    nlp, seen = make_nlp(device=device, mixed_precision=True), {}
    network = nlp.get_pipe("adacomp").ready().shim.network

    def watch(layer, inputs, output):
        seen[type(layer).__name__] = inputs[0].dtype, output[0].dtype

    for layer in network.encoder.rightward[0], network.classifier:
        layer.register_forward_hook(watch)
    nlp.update(examples_of(nlp)[:2])
    assert seen["LSTM"] == (torch.float32, torch.float32)
    assert seen["Classifier"][1] == torch.bfloat16


def test_a_callers_autocast_changes_no_score(nlp):
    text = "The soup was cold, and Mum hit the roof."
    with torch.autocast("cpu", torch.bfloat16):
        doc = nlp(text)
    assert doc._.sentiment_probs == nlp(text)._.sentiment_probs


def test_a_sweep_sends_its_schedule_once_and_never_waits(benchmark, monkeypatch):
    def logged(*args):
        start = len(log)
        result = sweep.sweep(*args)
        sweeps.append(log[start:])
        return result

    monkeypatch.setattr(switch, "sweep", logged)
    logs = []
    for size in 2, 24:
        network, sweeps = benchmark["make_network"](), []
        batch = benchmark["make_task"](size).batch
        with simulated_gpu.simulate() as log:
            network.to(simulated_gpu.DEVICE)
            log.clear()
            output = network(batch)
            logs.append((len(output.forest.level_sizes), list(log)))
            # The children and the switch's nodes: in the candidates' trees, then the sentences'.
            assert sweeps == [["send", "send"]] * 2
            assert log.count("wait") == 2  # for the decoder: bracket scores, then verdicts
            log.clear()
            output.logits.sum().backward()
            assert log == []
    (height, few), (other_height, many) = logs
    assert height != other_height and few == many


def test_values_and_gradients_on_a_gpu_equal_the_cpus(gpu, benchmark, capsys):
    assert benchmark["report_checks"](benchmark["make_network"](), gpu, ["float32"])
    assert capsys.readouterr().out.count(" ok ") == 2


def test_the_benchmark_runs_without_spacy():
    arguments = [str(BENCHMARK), *QUICK]
    code = (
        "import runpy, sys; sys.modules.update(spacy=None, thinc=None, safetensors=None); "
        f"sys.argv = {arguments}; runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count(" ok ") == 3 and "training, bfloat16" in result.stdout


def test_the_benchmark_fails_on_a_wrong_gradient_or_a_missing_gpu(benchmark, monkeypatch, capsys):
    with pytest.raises(SystemExit, match="2"):
        benchmark["main"](["--device", ABSENT])
    assert "is not available" in capsys.readouterr().err

    def faulty(network):
        other = benchmark["make_network"]()
        other.cell.gates.bias.register_hook(lambda gradient: 1.01 * gradient)
        return other

    monkeypatch.setattr(benchmark["copy"], "deepcopy", faulty)
    assert benchmark["main"]([*QUICK, "--no-mixed"]) == 1
    assert "FAILED 1.0e-02 (limit 0.001) in cell.gates.bias" in capsys.readouterr().out


def test_the_benchmarks_network_has_the_bundled_shape(benchmark, nlp):
    def shapes(network):
        sized_by_data = "switch.memory.vectors", "switch.memory.valences"
        left_out = *sized_by_data, "heads."  # which need spaCy
        return {n: p.shape for n, p in network.named_parameters() if not n.startswith(left_out)}

    assert shapes(benchmark["make_network"]()) == shapes(
        nlp.get_pipe("adacomp").ready().shim.network
    )
