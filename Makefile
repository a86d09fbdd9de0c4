# Every target sets up what it needs in .venv. `make help` lists them.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
EXTENSIONS := $(patsubst src/dsh_health/%.pyi,dsh_health.%,$(wildcard src/dsh_health/*.pyi))

.PHONY: help demo test test-slow test-e2e test-install test-windows test-arm lint accuracy bench fuzz fixtures messages docs clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "%-14s %s\n", $$1, $$2}' Makefile

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml setup.py $(wildcard ext/*.* ext/*/* src/dsh_health/locale/*.po) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	@touch $@

.venv/extra-%: pyproject.toml | $(INSTALLED)
	$(BIN)/python -m pip install --quiet $$($(BIN)/python -c \
		"import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['$*'])")
	@touch $@

demo: $(INSTALLED) ## Show on the demo home what went wrong, what keeps failing and what it cost
	$(BIN)/dsh-health scan --root fixtures/demo-home --sort score
	$(BIN)/dsh-health report --root fixtures/demo-home --fail-under 0 demo-repeat
	$(BIN)/dsh-health show --root fixtures/demo-home demo-restart
	$(BIN)/dsh-health errors --root fixtures/demo-home
	$(BIN)/dsh-health cost --root fixtures/demo-home

test: $(INSTALLED) .venv/extra-test ## Run the quick tests, on all cores
	$(BIN)/python -m pytest -n auto -m "not e2e and not slow"

test-slow: $(INSTALLED) .venv/extra-test ## Run the tests with real DSH, compilers, browsers and simulations
	$(BIN)/python -m pytest -n auto -m "slow and not e2e"

test-e2e: $(INSTALLED) .venv/extra-test ## Test the bundle inside real DSH (needs Chromium, pnpm and bubblewrap)
	$(BIN)/python -m pytest -m e2e

test-install: .venv/extra-lint ## Build a wheel from the sdist and use it in a clean environment
	rm -rf dist
	$(BIN)/python -m build --quiet
	.ci/check-install dist/*.whl $(PYTHON)

test-windows: $(INSTALLED) .venv/extra-test ## Build a Windows wheel and test it under Wine (ARGS="--short", or pytest's)
	tools/platforms/run windows $(ARGS)

test-arm: $(INSTALLED) .venv/extra-test ## Build an Arm Linux wheel and test it under qemu (ARGS="--short", or pytest's)
	tools/platforms/run arm $(ARGS)

lint: $(INSTALLED) .venv/extra-lint .venv/extra-test ## Run ruff, cython-lint and strict mypy, and check the stubs and the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint ext
	$(BIN)/mypy
	$(BIN)/stubtest --concise --mypy-config-file pyproject.toml $(EXTENSIONS)
	$(BIN)/lint-imports --no-cache

accuracy: $(INSTALLED) ## Count found and falsely flagged sessions on labelled corpora (ARGS="CORPUS_FOLDER")
	$(BIN)/python -m benches.accuracy $(ARGS)

bench: $(INSTALLED) .venv/extra-bench ## Time us, bare decompression and the peers (ARGS="--help")
	$(BIN)/python -m benches.run $(ARGS)

fuzz: $(INSTALLED) .venv/extra-test ## Fuzz the decoder under AddressSanitizer and UBSan (ARGS="--seconds 600")
	$(BIN)/python -m fuzz.run $(ARGS)

fixtures: $(INSTALLED) ## Write fixtures/demo-home again
	$(BIN)/python -m fixtures.demo

messages: $(INSTALLED) .venv/extra-test ## Add new messages to the catalogues, and drop old ones
	$(BIN)/python -m tools.catalogue

docs: $(INSTALLED) ## Write what follows from the rules and the options: tables in the docs, and threshold names
	$(BIN)/python -m tools.docs

clean: ## Remove what the build made
	rm -rf .venv build dist src/*.egg-info src/dsh_health/*.so
