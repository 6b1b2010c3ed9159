# `make run` and `make test` set up all that they need, inside this folder and without root.
# Written for make 3.81, which macOS ships.

PYTHON ?= python3
OWN_UV := .tools/bin/uv
UV := $(if $(shell command -v uv 2>/dev/null),uv,$(OWN_UV))
NEEDS_UV := $(filter $(OWN_UV),$(UV))

.PHONY: run test check install benchmark

# The preset is voxels, unless ARGS begins with another: make run ARGS="quick --seed 1"
run: $(NEEDS_UV)
	$(UV) sync --quiet --locked --no-dev --inexact
	.venv/bin/lollop run $(if $(filter-out -%,$(firstword $(ARGS))),,voxels) $(ARGS)

# Tests start many processes, and without cached bytecode each would compile all its imports.
test: $(NEEDS_UV)
	PYTHONDONTWRITEBYTECODE= $(UV) run --locked $(UV_ARGS) pytest -n auto --maxprocesses 8 $(ARGS)

check: $(NEEDS_UV)
	$(UV) run --locked ruff check .
	$(UV) run --locked ruff format --check .
	$(UV) run --locked mypy
	$(UV) run --locked lint-imports

# Puts `lollop` in ~/.local/bin. uv says so if that folder is not on the PATH.
install: $(NEEDS_UV)
	$(UV) tool install --reinstall-package lollop .

benchmark: $(NEEDS_UV)
	$(UV) run --locked python -m benchmarks.speed $(ARGS)

$(OWN_UV):
	$(PYTHON) .ci/get_uv.py .tools
