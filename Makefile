SUITELAB := target/release/suitelab

.PHONY: help build dist check test test-all lint run reproduce reproduce-full reproduce-llm parity parity-coverage parity-compiled parity-defects4j verify-published score-miner figures bench bench-metrics bench-checks bench-projects bench-scale bench-verdicts bench-page
.DELETE_ON_ERROR:

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

build: ## Build target/release/suitelab
	cargo build --release --locked

dist: ## Write the archive of a release, whose program runs on any distribution, to target/dist
	.ci/dist

# It shares the release build's dependencies, and leaves suitelab itself unoptimised so that an edit builds quickly.
QUICK = opt-level=0 incremental=true codegen-units=256
check: ## Run the unit tests, which need no JVM
	cargo test --release --locked --lib $(addprefix --config profile.release.package.suitelab.,$(QUICK))

test: ## Run every test that needs no system service, with the real JDK, EvoSuite, JaCoCo, PIT and Ollama
	cargo test --release --locked

test-all: test ## Then install Slurm, two browsers, LibreOffice and LaTeX on Debian, and run the tests that need them
	tests/system-packages.sh
	cargo test --release --locked --test pipeline -- --ignored

lint: ## Check formatting and run Clippy
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

run: build ## Run the experiment EXP=FILE
	$(if $(EXP),,$(error name an experiment, as in: make run EXP=experiments/sf110.yaml))
	$(SUITELAB) run $(EXP)

SLICE = org.apache.commons.cli.Option org.apache.commons.lang3.LocaleUtils org.jdom2.util.NamespaceStack
reproduce: build ## Compute three classes of the SF110 experiment again, and check their values against the committed ones
	experiments/reproduce.sh sf110 $(SLICE)

reproduce-full: build ## The same for all of the experiments sf110 and defects4j
	experiments/reproduce.sh sf110
	experiments/reproduce.sh defects4j

PUBLISHED = $(wildcard $(patsubst results/%/tables,experiments/%.yaml,$(wildcard results/*/tables)))
OVERVIEW = experiments/defects4j.yaml experiments/sf110.yaml experiments/published-answers.yaml
figures: build ## Write tables, figures and report.html again, for every experiment with records or for EXP=FILE
	set -e; for experiment in $(or $(EXP),$(PUBLISHED)); do $(SUITELAB) report $$experiment; done
	$(if $(EXP),,$(SUITELAB) report $(OVERVIEW) --pool --out results/overview)

# Such as MODEL='{provider: openai, model: gpt-5.4-mini}'. It reaches awk through the environment, unquoted by any shell.
export MODEL ?= {provider: local, model: SmolLM3-3B, temperature: 0.1, max_tokens: 3000, context_window: 12288}
reproduce-llm: build ## Run the experiment contexts afresh, with the local model or MODEL='{provider: ...}'
	awk '/^  SmolLM3-3B:/ { $$0 = "  chosen: " ENVIRON["MODEL"] } 1' experiments/contexts.yaml > experiments/afresh.yaml
	$(SUITELAB) run experiments/afresh.yaml --fresh

DATA ?= ../shared/data/refactorings
# A clone of github.com/Cwendkuuni/CCTR, whose suites and published counts check the paper's sizes, CCTR and readability.
CCTR ?= ../CCTR
parity: ## Check the metrics and the rating study against the values in and beside DATA, sizes, CCTR and readability against the clone in CCTR, and the encoders against transformers'
	$(if $(wildcard $(CCTR)),,@echo "the values of CCTR's authors are not checked: set CCTR to a clone of github.com/Cwendkuuni/CCTR")
	SUITELAB_PARITY_DATA=$(abspath $(DATA)) SUITELAB_PARITY_CCTR=$(abspath $(CCTR)) \
		cargo test --release --locked --test parity -- --ignored --nocapture $(if $(wildcard $(CCTR)),,--skip cctr::)

parity-coverage: build ## Check coverage with failing tests against JaCoCo's command line, on five of CCTR's suites
	python3 bench/coverage.py $(CCTR)

parity-compiled: build ## Set the compile results of results/published-answers beside those of CCTR's authors
	$(SUITELAB) report experiments/published-answers.yaml
	python3 bench/cctr.py $(CCTR)

# A clone of github.com/rjust/defects4j.
DEFECTS4J ?= ../defects4j
parity-defects4j: build ## Run the triggering tests of five bugs from each project on our builds of both revisions
	python3 bench/defects4j.py $(DEFECTS4J)

verify-published: build ## Give a verdict on each published rewrite in DATA, and keep its safe part
	python3 bench/published.py $(DATA)

score-miner: build ## Give the precision and recall of `inputs mine` on the held-out labels
	python3 bench/miner.py

# A part that falls short does not keep the others from running, and no two are timed at once.
bench: ## Measure everything beside its peers; needs python3, java, mvn and chromium
	$(MAKE) --keep-going --jobs 1 bench-scale bench-page bench-metrics bench-checks bench-projects bench-verdicts

bench-metrics: build target/bench/venv ## Only the static metrics
	target/bench/venv/bin/python bench/metrics.py $(PAIRS)

bench-checks: build ## Only the checks, the mutation matrix and the rules
	python3 bench/checks.py

bench-projects: build ## Only `mutate` in Maven projects beside PIT's plugin; with HISTORY=CLONE, its second runs on 20 commits
	python3 bench/projects.py $(addprefix --history ,$(HISTORY))

bench-verdicts: build ## Only how many weakened tests `verify` catches, and how many harmless edits it blames
	python3 bench/verdicts.py

bench-scale: build ## Only planning and reporting at the size of the TestHumanizer study, and ten times each input
	python3 bench/scale.py
	python3 bench/growth.py

bench-page: build ## Only how fast the largest committed report opens; needs chromium
	$(SUITELAB) report experiments/defects4j.yaml
	python3 bench/page.py results/defects4j/report.html

target/bench/venv: bench/requirements.txt
	python3 -m venv $@
	$@/bin/pip install --quiet --requirement $<
	touch $@
