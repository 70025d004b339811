"""The example notebook runs, and shows what it says."""

import nbformat
from conftest import ROOT
from nbclient import NotebookClient


def test_the_notebook_runs(tmp_path, monkeypatch):
    for name in "JUPYTER_DATA_DIR", "IPYTHONDIR":  # so that the kernel is this Python
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(ROOT / "examples/reviews.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": ROOT / "examples"}}).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    _, _, complaints, trend, idioms = (cell.outputs[-1].data["text/plain"] for cell in cells)
    assert "grinder" in complaints and "2026Q3" in trend and "the last straw" in idioms
