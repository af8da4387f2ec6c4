PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable
OLDEST_DUCKDB := .venv/duckdb-1.1

.PHONY: demo test lint install constraints

demo: .venv/has-demo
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

install: .venv/has-test

# With the extra of that name, in the versions that the tests have passed with.
.venv/has-demo .venv/has-test: .venv/has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[$*]'
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Run this on Python 3.11, whose versions also suit the later ones. PyTorch pins its GPU libraries.
constraints:
	$(BIN)/pip freeze --exclude-editable | grep -vE '^(nvidia-|cuda-|triton)' > constraints.txt

# The oldest client that must read a warehouse. It is kept off the import path of all but its test.
$(OLDEST_DUCKDB): | $(BIN)/pip
	$(BIN)/pip install --quiet --no-deps --target $@ 'duckdb==1.1.*'
