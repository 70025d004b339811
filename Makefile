VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON ?= python
SCRIPTS := Scripts
else
PYTHON ?= python3
SCRIPTS := bin
endif
BIN := $(VENV)/$(SCRIPTS)
# Installed first, so that pip can take a CPU build where one is on offer.
TORCH ?= torch==2.13.0
DATA ?= assets
DYNET ?= work/dynet

# The options of two of the benchmarks.
ENGINE ?= --rounds 3
SCALING ?= --rounds 1 --longest 8 --sentences 200000

.PHONY: demo test sanitise lowest bench

demo: $(VENV)/.installed
	@$(BIN)/python examples/print_tree.py

# The tests read the manual and their fixtures as UTF-8, whatever the system's default.
test: export PYTHONUTF8 = 1
test: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# The core's tests under the address and undefined-behaviour sanitisers. It needs GCC on Linux.
sanitise: $(VENV)/.installed-dev
	$(BIN)/python scripts/compile_core.py work/sanitised \
		-g -O1 -fno-wrapv -fsanitize=address,undefined -fno-sanitize-recover=all
	CORE_BUILDS=work/sanitised ASAN_OPTIONS=detect_leaks=0 \
		LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		$(BIN)/python -m pytest --capture=no tests/core/test_kernels.py

lowest:
	$(PYTHON) .ci/lowest.py work/lowest

bench: $(VENV)/.installed-dev $(DYNET)/.installed
	$(BIN)/python benchmarks/engine.py $(DATA)/sst/train.txt --dynet $(DYNET)/$(SCRIPTS)/python $(ENGINE)
	$(BIN)/python benchmarks/pipeline_speed.py $(DATA)/sst/train.txt
	$(BIN)/python benchmarks/scaling.py $(DATA)/sst/test.txt $(SCALING)

# DyNet needs an older NumPy than spaCy does.
$(DYNET)/.installed:
	$(PYTHON) -m venv $(DYNET)
	$(DYNET)/$(SCRIPTS)/pip install --quiet dynet38 "numpy<2"
	touch $@

$(VENV)/.installed: pyproject.toml $(wildcard spacy_adacomp/core/src/*)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -c "import torch" 2>/dev/null || $(BIN)/pip install --quiet "$(TORCH)"
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
