PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PEERS := .venv-peers
SHARED ?= ../shared
PIP := $(BIN)/python -m pip --disable-pip-version-check
SOURCES := pyproject.toml setup.py $(shell find src/quaysim -type f ! -name '*.pyc')

# The libraries are installed, and the source is checked, while the engine compiles.
MAKEFLAGS += --jobs=2

.PHONY: demo test lint docs bench clean

demo: $(VENV)/installed
	@mkdir -p build
	$(BIN)/quaysim what-if terminal --until 7d --warmup 12h --report build/terminal.html --overwrite
	@echo
	@echo "The report is $(abspath build/terminal.html)"

test: $(VENV)/installed $(VENV)/tools
	$(BIN)/python -m pytest -q -n auto --dist worksteal

lint: $(VENV)/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	PYTHONPATH=src $(BIN)/lint-imports

docs: $(VENV)/tools
	$(BIN)/zensical build --clean --strict
	@echo "The manual is $(abspath site/index.html)"

bench: $(VENV)/installed $(VENV)/tools $(PEERS)/installed
	$(BIN)/python benchmarks/run.py --peers $(PEERS)/bin/python --shared $(SHARED) $(BASELINE:%=--baseline %) $(ONLY)

clean:
	rm -rf $(VENV) $(PEERS) .cache build site src/*.egg-info

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/libraries: pyproject.toml | $(BIN)/python
	@echo "Installing the libraries."
	@$(BIN)/python -c "import tomllib; print(*tomllib.load(open('$<', 'rb'))['project']['dependencies'], sep='\n')" > $@.txt
	$(PIP) install --quiet -r $@.txt
	@touch $@

# An editable install would be uncompiled. Old build files could bring back a module that is gone.
$(VENV)/compiled: $(SOURCES) | $(BIN)/python
	@echo "Compiling quaysim's engine, which takes a minute or two."
	@rm -rf build src/*.egg-info $(VENV)/wheels
	$(PIP) wheel --no-deps --wheel-dir $(VENV)/wheels .
	@touch $@

# It waits for the tools, if they are wanted, so that only one pip writes at a time.
$(VENV)/installed: $(VENV)/compiled $(VENV)/libraries | $(if $(filter-out demo,$(MAKECMDGOALS)),$(VENV)/tools)
	$(PIP) install --quiet --force-reinstall --no-deps $(VENV)/wheels/*.whl
	@touch $@

$(VENV)/tools: requirements-dev.txt $(VENV)/libraries
	@echo "Installing the extras, and the tools for tests and the manual."
	$(PIP) install --quiet -r requirements-dev.txt
	@touch $@

$(PEERS)/installed: $(SHARED)/peers/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@
