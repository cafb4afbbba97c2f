PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PEERS := .venv-peers
SHARED ?= ../shared
SOURCES := pyproject.toml setup.py $(shell find src/quaysim -type f ! -name '*.pyc')

.PHONY: demo test lint docs bench clean

demo: $(VENV)/installed
	@mkdir -p build
	$(BIN)/quaysim what-if terminal --until 7d --warmup 12h --report build/terminal.html --overwrite
	@echo
	@echo "The report is $(abspath build/terminal.html)"

test: $(VENV)/tools
	$(BIN)/python -m pytest -q -n auto

lint: $(VENV)/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/tools
	$(BIN)/zensical build --clean --strict
	@echo "The manual is $(abspath site/index.html)"

bench: $(VENV)/tools $(PEERS)/installed
	$(BIN)/python benchmarks/run.py --peers $(PEERS)/bin/python --shared $(SHARED) $(ONLY)

clean:
	rm -rf $(VENV) $(PEERS) .cache build site src/*.egg-info

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Not an editable install, which would be uncompiled. Old build files could bring back a module that is gone.
$(VENV)/installed: $(SOURCES) | $(BIN)/python
	@echo "Installing quaysim. The step 'Building wheel' compiles its engine, which takes a minute or two."
	@rm -rf build src/*.egg-info
	$(BIN)/python -m pip install --disable-pip-version-check .
	@touch $@

$(VENV)/tools: requirements-dev.txt $(VENV)/installed
	@echo "Installing the extras, and the tools for tests and the manual."
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@

$(PEERS)/installed: $(SHARED)/peers/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@
