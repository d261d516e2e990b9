# Each target does its own set-up, inside this folder. It needs Python 3.11+, git and make.
PYTHON ?= python3
BIN := .venv/bin
HOSTS := $(abspath $(or $(HOOKD_TEST_HOSTS),.hosts))
PEERS := $(abspath $(or $(HOOKD_PEERS),.peers))

.PHONY: demo test lint bench hosts peers clean

demo: .venv/.has-hookd
	@$(BIN)/hookd demo

test: .venv/.has-test hosts
	HOOKD_TEST_HOSTS='$(HOSTS)' $(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal $(ARGS)

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench DATA=folder also scores quality on the evaluation sets in that folder; ARGS=--quick is a short run.
bench: .venv/.has-dev peers
	HOOKD_PEERS='$(PEERS)' $(BIN)/python -m benchmarks $(if $(DATA),--data '$(DATA)') $(ARGS)

# The real agents, which the tests run offline with a scratch HOME. They need Node 20, and Node 22.19 or micromamba.
# A missing agent's tests are skipped, or fail with HOOKD_TEST_REQUIRE=1.
hosts:
	@if ! command -v npm >/dev/null; then echo "npm is missing, so the tests with real agents will be skipped."; \
	else sh tests/support/install_hosts.sh '$(HOSTS)' || \
	echo "The agents could not be installed, so the tests with real agents will be skipped."; fi

peers:
	@if ! command -v npm >/dev/null; then echo "npm is missing, so the benchmarks will run without their peers."; \
	elif [ ! -x '$(PEERS)/agentsview/bin/agentsview' ]; then sh benchmarks/install_peers.sh '$(PEERS)'; fi

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-hookd: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@ .venv/.has-hookd

clean:
	rm -rf .venv .hosts .peers .mypy_cache .ruff_cache .pytest_cache .import_linter_cache
