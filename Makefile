PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev,lsl,raw,ray]"
	touch $@

# The recipe reads DATA from its environment, so that any folder name stays a name.
run: install
	@if [ -n "$$DATA" ]; then $(BIN)/relook review "$$DATA"; else $(BIN)/relook demo; fi

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile
