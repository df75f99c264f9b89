PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint browser benchmark

demo: .venv/installed
	$(BIN)/fiducia demo

test: .venv/installed-dev .venv/installed-english browser
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-benchmark .venv/installed-english
	$(BIN)/python pipelines/benchmarks/everything.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev .venv/installed-benchmark: .venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[$*]"
	touch $@

# spaCy's English model is not on PyPI. conda-forge has it, for machines that can't reach spaCy's own download.
.venv/installed-english: | .venv/installed-dev
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --prefix "$(CURDIR)/.venv/english" --channel conda-forge --no-deps spacy-model-en_core_web_sm
	find .venv/english -type d -name 'en_core_web_sm*' -prune -exec cp -R {} .venv/lib/python3.*/site-packages/ \;
else
	$(BIN)/python -m spacy download en_core_web_sm
endif
	$(BIN)/python -c "import en_core_web_sm"
	touch $@

browser: .venv/installed-dev
ifeq ($(FIDUCIA_CHROMIUM)$(shell command -v chromium),)
ifeq ($(shell id -u; test -f /etc/debian_version && echo debian),0 debian)
	apt-get update -qq && apt-get install -qq --yes chromium
else
	$(BIN)/playwright install chromium
endif
endif
