# Each target installs what it needs into .venv.
PYTHON ?= python3
# Without cached bytecode, each command takes seconds to start.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --editable

.PHONY: demo test quick lint setup kafka faults serve-drill feedback-drill deploy-check model paper-model docs figures fuzz scaling services demo-lowest demo-newest

demo: .venv/run.stamp
	$(BIN)/jointedi demo

test: setup
	@sh scripts/install-services.sh browser
	$(BIN)/pytest --numprocesses 2 --dist loadfile

quick: .venv/dev.stamp
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not service and not slow"

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/dev.stamp services

kafka: .venv/run.stamp services
	$(BIN)/python -m jointedi_bench.drills.apache_kafka .cache/kafka

faults: .venv/run.stamp services
	$(BIN)/python -m jointedi_bench.drills.faults $(ARGS)

serve-drill: .venv/run.stamp
	$(BIN)/python -m jointedi_bench.drills.serve_load

feedback-drill: setup
	$(BIN)/python -m jointedi_bench.drills.feedback_drill

deploy-check: setup
	@sh scripts/install-deploy-tools.sh .cache/tools
	PATH="$(CURDIR)/.cache/tools/bin:$$PATH" $(BIN)/python -m jointedi_bench.drills.deploy_check

# It replaces the bundled model. The stages are kept in models/stages, so a stopped run goes on where it was.
model: .venv/dev.stamp
	$(BIN)/python -m jointedi_training.building $(ARGS)

paper-model: .venv/dev.stamp
	test -d models/paper || $(BIN)/jointedi train --arch ensemble --out models/paper $(ARGS)
	$(BIN)/jointedi eval --section bme --mistakes 0 --model models/paper

docs: .venv/run.stamp
	$(BIN)/python -m jointedi.cli.reference docs

# It takes a quarter of an hour, and needs JOINTEDI_DATA and an idle machine. See docs/accuracy.md.
figures: .venv/dev.stamp services
	$(BIN)/python -m jointedi_bench.figures $(ARGS)

fuzz: .venv/run.stamp
	$(BIN)/uv pip install --quiet --python $(BIN)/python atheris
	for target in reader folding; do \
		$(BIN)/python -m jointedi_bench.drills.fuzz $$target -max_total_time=600 -timeout=20 -len_control=0 $(ARGS) || exit; \
	done

scaling: .venv/run.stamp services
	$(BIN)/python -m jointedi_bench.drills.scaling $(ARGS)

# Each in an environment of its own, which is then thrown away. Name the Python: make demo-newest PYTHON=python3.14
demo-lowest:
	@sh scripts/try-versions.sh lowest-direct $(PYTHON)

demo-newest:
	@sh scripts/try-versions.sh highest $(PYTHON)

services:
	@sh scripts/install-services.sh

$(BIN)/uv:
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("JointEDI needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/run.stamp: pyproject.toml | $(BIN)/uv
	$(INSTALL) .
	@touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/uv
	$(INSTALL) '.[dev]'
	@touch $@ .venv/run.stamp
