PYTHON ?= python3
BIN := .venv/bin

.PHONY: book serve test test-built lab outputs lint

book: .venv/ready
	$(BIN)/gausslik build

serve: .venv/ready
	$(BIN)/gausslik serve

test: .venv/ready
	$(BIN)/pytest -n auto --dist loadfile -m "not built"

test-built: .venv/ready
	$(BIN)/pytest -n auto --dist loadfile -m built

lab: .venv/ready
	$(BIN)/gausslik notebooks notebooks
	$(BIN)/jupyter lab notebooks/index.ipynb

outputs: .venv/ready
	$(BIN)/pytest book --refresh -n auto --dist loadfile

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

.venv/ready: requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@
