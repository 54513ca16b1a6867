PYTHON ?= python3
RANKS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
BIN := .venv/bin
KERNELS := $(shell find slob -name '*.pyx' -o -name '*.pxd')

.PHONY: setup demo test lint sanitize

setup: .venv/ready

.venv/ready: pyproject.toml setup.py $(KERNELS)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[mpich,dev]'
	touch $@

demo: setup
	mkdir -p demo
	$(BIN)/slob simulate --model slob --seed 1 --out demo/path.h5 --force
	$(BIN)/mpirun -n $(RANKS) $(BIN)/slob calibrate demo/path.h5 --seed 1 --out demo/run.h5 --force
	$(BIN)/slob report demo/run.h5 --out demo/report.html --force

test: setup
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Built apart from the checkout, which keeps its fast kernels.
sanitize: setup
	SLOB_CHECKED=1 $(BIN)/python setup.py --quiet build --force --build-base build/checked \
		--build-lib build/checked/lib
	cd build/checked/lib && LD_PRELOAD="$$(gcc -print-file-name=libasan.so) libstdc++.so.6" \
		ASAN_OPTIONS=detect_leaks=0 $(CURDIR)/$(BIN)/python -m pytest \
		$(addprefix $(CURDIR)/tests/,models summary inference) -k 'not ranks'
