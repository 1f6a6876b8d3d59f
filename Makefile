PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --no-warn-conflicts --constraint constraints.txt

.PHONY: demo test test-heavy lint docs

demo: .venv/.base
	@$(BIN)/kgrag demo -o demo.kg
	@echo 'The graph is in demo.kg. Try: $(BIN)/kgrag extract demo.kg "galaxy s23+ cream"'

test: .venv/.dev
	$(BIN)/pytest -m "not heavy" --numprocesses 2 --dist loadfile

test-heavy: .venv/.heavy
	$(BIN)/pytest -m heavy

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict kgrag
	$(BIN)/lint-imports

docs: .venv/.base
	$(BIN)/python docs/generate.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "kgrag needs Python 3.11 or later. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv

# pyRDF2Vec pins old libraries that it never imports, torch among them. The rdf2vec extra has the ones it does.
.venv/.base: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable ".[rdf2vec]"
	$(INSTALL) --no-deps pyrdf2vec
	@touch $@

.venv/.dev: .venv/.base
	$(INSTALL) --editable ".[dev]"
	@touch $@

.venv/.heavy: .venv/.dev
	$(INSTALL) --editable ".[local,spark]" "transformers[serving]"
	@touch $@
