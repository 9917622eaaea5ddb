PYTHON ?= python3
# EXTRAS=tables,server,dev leaves torch and transformers out.
EXTRAS ?= models,tables,server,dev
BIN := .venv/bin
INSTALLED := .venv/installed-$(EXTRAS)
TORCH := $(shell grep -o '^torch==[^;]*' requirements.txt)
WITHOUT_MODELS := $(shell echo $(EXTRAS) | tr , '\n' | grep -vx models | paste -s -d , -)
NO_TORCH := $(TORCH) could not be installed: on a Mac it needs Apple silicon and macOS 14. Going on without it, so no \
	judge or checkpoint will run. To try again, delete $(INSTALLED).

.PHONY: install demo test lint bench

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit("Proctor needs Python 3.11 or later: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@extras=$(EXTRAS); \
	$(if $(findstring models,$(EXTRAS)),$(BIN)/pip install $(TORCH),true) || extras=$(WITHOUT_MODELS); \
	$(BIN)/pip install --constraint requirements.txt --editable ".[$$extras]" || exit; \
	[ "$$extras" = "$(EXTRAS)" ] || echo "$(NO_TORCH)" >&2
	touch $@

demo: install
	$(BIN)/proctor demo $(if $(PORT),--port $(PORT))

test: install
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(if $(SLOW)$(CI),,-m 'not slow') $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# About half an hour, on an idle machine. JUDGE names a judge of BERT-base's size in place of the default one.
bench: install
	for each in upload_to_rank reading boards 'boards --postgres' home regrading sandbox large_upload \
		load crowds faults marking; do \
		$(BIN)/python -m bench.$$each || exit; \
	done
	$(BIN)/python -m bench.judge $(if $(JUDGE),--judge $(JUDGE))
