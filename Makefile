PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraints constraints.txt
# Otherwise the first cell to start would wait for numba.
COMPILE_PLANNER := $(BIN)/python -c 'from kitter.robot.collision import plain_ur5; \
	from kitter.robot.paths.problems import Solver; Solver(plain_ur5(), 0, 1)'
PROTOS := $(wildcard proto/kitter/v1/*.proto)
PROTO_OUT ?= libs
BUILDER ?= buildah
IMAGES ?= perception state graph inference transfer motion console archive simulator admin train
VERSION := $(shell sed -n 's/^appVersion: //p' charts/kitter/Chart.yaml)
TOOLCHAIN := sudo apt-get install build-essential cmake git libboost-program-options-dev libboost-system-dev libboost-thread-dev python3-dev

.PHONY: help demo setup test lint proto check-proto constraints trial faults models bench pictures images check-images check-installs

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-15s %s\n", $$1, $$2}' Makefile

demo: .venv/has-demo ## Watch a simulated cell build gearboxes; options go in ARGS
	@$(BIN)/kitter demo $(ARGS)

setup: .venv/has-all ## Build .venv with every extra

test: setup ## Run the tests; or, with ARGS, pytest with those options
ifdef ARGS
	$(BIN)/pytest $(ARGS)
else
	OMP_NUM_THREADS=1 $(BIN)/pytest -m 'not whole_cell' --numprocesses 2 --dist loadgroup
	$(BIN)/pytest -m whole_cell
endif

lint: setup check-proto ## Check style, types, imports and the contracts
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

proto: setup ## Regenerate libs/kitter/v1 from proto/
	@PATH="$(CURDIR)/$(BIN):$$PATH" python -m grpc_tools.protoc -Iproto \
		--python_out=$(PROTO_OUT) --mypy_out=quiet:$(PROTO_OUT) $(PROTOS)
	@PATH="$(CURDIR)/$(BIN):$$PATH" python -m grpc_tools.protoc -Iproto \
		--grpc_python_out=$(PROTO_OUT) --mypy_grpc_out=quiet:$(PROTO_OUT) $(shell grep -l '^service ' $(PROTOS))

check-proto: setup
	$(BIN)/buf lint
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && $(MAKE) --silent proto PROTO_OUT="$$fresh" && \
		diff -rq -x __init__.py -x __pycache__ "$$fresh/kitter/v1" libs/kitter/v1 || \
		{ echo "The generated code is stale; run: make proto" >&2; exit 1; }

constraints: $(BIN)/uv ## Pin every dependency anew
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate --no-header \
		--output-file constraints.txt pyproject.toml

trial: .venv/has-demo ## Run the full trial, which takes most of an hour
	$(BIN)/kitter trial --subtasks 600 --withhold 0.3 $(ARGS)

faults: setup ## Build units through 200 faults, which takes most of an hour; options go in ARGS
	PYTHONPATH=tests $(BIN)/python -m faults $(ARGS)

models: setup ## Train the example's models again
	$(BIN)/python -m kitter.example.train_links
	$(BIN)/python -m kitter.example.train_parts

bench: setup ## Time every feature through each interface; options go in ARGS
	$(BIN)/python -m benchmarks $(ARGS)

pictures: setup ## Draw the pictures of the docs again
	$(BIN)/python -m kitter.simulation.picture docs/cell.png
	for script in docs/pictures/*.py; do PYTHONPATH=tests $(BIN)/python $$script || exit; done

images: ## Build the images, with buildah or BUILDER=docker; options go in ARGS
	@for target in $(IMAGES); do \
		BUILDAH_LAYERS=true $(BUILDER) build $(ARGS) --target $$target --tag localhost/kitter-$$target:$(VERSION) . || exit; \
	done

check-images: setup ## Run each image's entry point with buildah, as root
	VERSION=$(VERSION) $(BIN)/pytest tests/deploy/check_images.py $(ARGS)

check-installs: setup ## Install a wheel and the last commit afresh, and run the demo in each
	$(BIN)/pytest tests/packaging/check_installs.py $(ARGS)

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "kitter needs Python 3.11 or later; install one, then run: make PYTHON=python3.11 $(MAKECMDGOALS)" >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
		{ echo "Python's venv module is missing; install it with: sudo apt-get install python3-venv" >&2; exit 1; }
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
	@# ur_rtde has no build for Python 3.13 or later, so uv then finds or fetches an earlier one.
	.tools/bin/uv venv --quiet --seed --clear .venv \
		--python "$$($(PYTHON) -c 'import sys; print(sys.executable if sys.version_info < (3, 13) else ">=3.11,<3.13")')"
	@$(subst $(BIN)/uv,.tools/bin/uv,$(INSTALL)) ur-rtde || \
		{ echo "ur_rtde has to be compiled for this machine; install what it needs with: $(TOOLCHAIN)" >&2; exit 1; }
	@ln -s ../../.tools/bin/uv $@

.venv/has-demo: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[demo]'
	@$(COMPILE_PLANNER)
	@touch $@

.venv/has-all: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[demo,graph,manuals,text,train,dev]'
	@$(COMPILE_PLANNER)
	@touch $@ .venv/has-demo
