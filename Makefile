PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench installed

demo: .venv/ready
	@$(BIN)/python examples/demo.py

test: .venv/ready
	$(BIN)/pytest -q -rs -n auto --dist worksteal $(OPTIONS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports
	$(BIN)/python .ci/check_roles.py

installed: .venv/ready
	$(BIN)/python .ci/check_installed.py

bench: .venv/ready
	$(BIN)/python benchmarks/speed.py

.venv/ready: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint requirements.txt --editable '.[dev]'
	$(BIN)/python -m compileall -qq -j0 src .venv/lib
	touch $@
