PYTHON ?= python3
BIN := .venv/bin
OLDEST_DUCKDB := .venv/duckdb-1.1

.PHONY: demo test lint install

demo: install
	$(BIN)/isophone demo --db demo.duckdb

# One thread each, since the tests already run side by side.
test: install $(OLDEST_DUCKDB)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile \
		--no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/sqlfluff lint models
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/check_imports.sh
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/typecheck.sh

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable '.[test]'
	touch $@

# The oldest client that must read a warehouse. It is kept off the import path of all but its test.
$(OLDEST_DUCKDB): | .venv/installed
	$(BIN)/pip install --quiet --no-deps --target $@ 'duckdb==1.1.*'
