PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode

.PHONY: demo test lint setup lock docs

demo: setup
	$(BIN)/truerate demo

test: lint
	$(BIN)/pytest -n auto --dist loadfile -q

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# The strict editable install is a tree of links, one for each file, so a new file needs it again.
setup: $(VENV)/requirements.lock
	@find src/truerate app deployments flows tasks sql -type f -not -name '*.pyc' | sort \
		| cat - pyproject.toml > $(VENV)/sources.new
	@test -d build && cmp -s $(VENV)/sources.new $(VENV)/sources || { \
		$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --no-build-isolation \
			--reinstall --config-settings editable_mode=strict --editable . \
		&& mv $(VENV)/sources.new $(VENV)/sources; }

$(VENV)/requirements.lock: requirements.lock | $(BIN)/uv
	$(INSTALL) --requirements requirements.lock
	@cp requirements.lock $@

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv==0.14.0

docs: setup
	$(BIN)/python docs/write_cli_page.py

lock: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --group dev --universal \
		--python-version 3.11 --no-header --no-annotate --output-file requirements.lock
