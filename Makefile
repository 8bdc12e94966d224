PYTHON ?= python3
VENV ?= .venv
LOCK ?= requirements.lock
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
SERVERS := phoenix mlflow
# These start Prefect servers, workers and clusters, which takes minutes.
ON_SERVERS := tests/flows tests/tasks tests/test_packaging.py
# These drive a browser, kill processes and run the manual, which takes minutes too.
END_TO_END := tests/whole $(wildcard tests/studio/*browser.py)

.PHONY: demo test test-end-to-end test-servers test-platforms lint setup lock docs

demo: setup
	$(BIN)/truerate demo

test: lint
	$(BIN)/pytest -n auto --dist loadfile -q $(addprefix --ignore=,$(ON_SERVERS) $(END_TO_END))

test-end-to-end: setup
	$(BIN)/pytest -n auto --dist loadfile -q $(END_TO_END)

test-servers: setup
	$(BIN)/pytest -n auto --dist loadfile -q $(ON_SERVERS)

# Live sources, against real servers. The clients and each server have an environment of their own.
test-platforms: $(SERVERS:%=.venv-%/requirements.lock)
	$(MAKE) setup VENV=.venv-clients LOCK=tests/platforms/clients.lock
	.venv-clients/bin/pytest -q tests/platforms/test_*.py

$(SERVERS:%=.venv-%/requirements.lock): .venv-%/requirements.lock: tests/platforms/%-server.lock | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D)/bin/python --requirements $<
	@cp $< $@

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

$(VENV)/requirements.lock: $(LOCK) | $(BIN)/uv
	$(INSTALL) --requirements $<
	@cp $< $@

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv==0.14.0

docs: setup
	$(BIN)/python docs/write_cli_page.py

lock: | $(BIN)/uv
	$(COMPILE) pyproject.toml --extra dask --group dev --output-file requirements.lock
	$(COMPILE) pyproject.toml --all-extras --group dev \
		--constraints requirements.lock --output-file tests/platforms/clients.lock
	for server in $(SERVERS); do \
		$(COMPILE) tests/platforms/$$server-server.in \
			--output-file tests/platforms/$$server-server.lock || exit; done
