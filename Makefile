PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Without a GPU, one known release of torch keeps test results comparable between checkouts.
TORCH ?= $(if $(shell nvidia-smi -L 2>/dev/null | grep '^GPU'),torch,torch==2.13.0)
# The tests start thousands of processes, and each would compile the tracker again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: nightly quick test lint

nightly: $(VENV)/.installed
	$(BIN)/tracker nightly $(ARGS)

# The parts that measure nothing, and one measured night.
QUICK := tests/config tests/store/test_store.py tests/history/test_release.py tests/github/test_publish.py \
  tests/analysis/test_changes.py tests/analysis/test_bisection.py tests/analysis/test_incidents.py \
  tests/readers/test_formats.py tests/readers/test_encodings.py tests/report tests/jobs/test_first_run.py \
  tests/measure/test_nightly.py --ignore=tests/report/test_dashboard.py --ignore=tests/report/test_dashboard_views.py

quick: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n 2 $(QUICK) $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet '$(TORCH)' -e '.[models]'
	touch $@

$(VENV)/.installed-dev: pyproject.toml .ci/constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint .ci/constraints.txt '$(TORCH)' -e '.[models,dev]'
	touch $@ $(VENV)/.installed
