PYTHON ?= python3
BIN := .venv/bin
TORCH := $(shell grep '^torch==' requirements.txt)
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: demo test lint

demo: .venv/.ready
	$(BIN)/coref resolve examples/lighthouse.txt
	@echo
	$(BIN)/coref resolve examples/lighthouse.txt --to resolved

# One thread a process, and at most four processes, since each may load a large model.
test: .venv/.ready
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# On Linux the usual torch wheel brings gigabytes of CUDA libraries. Without a GPU, take the
# CPU build first: from pip's own sources if they have it, else from PyTorch's.
.venv/.ready: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv
	if [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
		$(BIN)/pip install -q --no-deps '$(TORCH)+cpu' 2>/dev/null || \
		$(BIN)/pip install -q --no-deps '$(TORCH)+cpu' --index-url $(TORCH_CPU_INDEX); \
	fi
	$(BIN)/pip install --progress-bar off -r requirements.txt
	$(BIN)/pip install -q --no-deps --no-build-isolation -e .
	touch $@
