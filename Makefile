PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Installed first, so that pip can take a CPU build where one is on offer.
TORCH ?= torch==2.13.0

.PHONY: demo test bench

demo: $(VENV)/.installed
	@$(BIN)/python examples/print_tree.py

test: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

bench: $(VENV)/.installed-dev
	$(BIN)/python benchmarks/pipeline_speed.py work/corpus/test/sst.spacy

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -c "import torch" 2>/dev/null || $(BIN)/pip install --quiet "$(TORCH)"
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
