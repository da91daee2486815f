# The minor version of the Kubernetes servers that the tests and the demo run. 1.25 and 1.34 are tested.
KUBERNETES ?= 1.34
# A folder with Karmada's real CRDs. Without one, the fleet uses minimal CRDs of its own.
KARMADA_CRDS ?=
# How many end-to-end tests run at once. Each has three API servers to itself.
FLEETS ?= 5
# Runs only the end-to-end tests whose names contain one of these words.
ONLY ?=
# The folder with conformance/ and seeds/: results recorded from Karmada, which are not part of the project.
SHARED ?= ../shared
# How many seconds `make soak` lasts, and the seed of its faults and changes.
DURATION ?= 600
SEED ?= $(shell date +%s)
# The size of the sweep in `make bench`, and the numbers of members at which it counts sockets, threads and memory.
BINDINGS ?= 1000
MEMBERS ?= 2
GROWTH ?= 2 10 100
# How often Vitals and the bare client each make that sweep.
ROUNDS ?= 3
# What `make bench-scale` runs, the clusters that each binding is in, and more options for each scenario.
SCENARIOS ?= fleet large slow fair oncall status outage unseen policies
PLACEMENTS ?= 2
OPTIONS ?=
# The sizes of the dumps in `make bench-dump`, in MB.
SIZES ?= 50 100 500
# The Cargo profile of `make soak` and `make bench`. VITALS_BIN names another binary for them to run.
PROFILE ?= release

# What a fleet runs when its members have real controllers.
SERVERS := etcd kube-apiserver kube-controller-manager kube-scheduler
TOOLS := $(CURDIR)/.tools/$(KUBERNETES)/bin
WITH_TOOLS := PATH="$(TOOLS):$$PATH" KUBEBUILDER_ASSETS="$(TOOLS)" KARMADA_CRDS="$(abspath $(KARMADA_CRDS))"
# Every target selects the whole workspace, so that they share one build of the dependencies.
CARGO_FLAGS := --workspace --locked
TARGET := $(or $(CARGO_TARGET_DIR),target)
VITALS := $(TARGET)/debug/vitals

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help build debug tools test unit e2e soak bench bench-scripts bench-sweep bench-status bench-scale bench-dump demo conformance crds manifests image dist fmt lint clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build target/release/vitals
	cargo build --locked --release --package vitals

# Naming a test brings in the tests' features, so that `make test` does not compile the dependencies a second time.
debug: ## Build target/debug/vitals, the demo and the benchmarks
	cargo build $(CARGO_FLAGS) --bins --test e2e

tools: ## Put etcd, kube-apiserver and the other programs that the tests run in .tools/
	@hack/tools.sh $(KUBERNETES) $(SERVERS) kubectl helm kustomize prometheus promtool

test: unit e2e ## Run every test

unit: tools ## Run the tests that need no API server
	$(WITH_TOOLS) cargo test $(CARGO_FLAGS)

e2e: tools debug ## Run the end-to-end tests [ONLY=name] [KUBERNETES=1.25] [KARMADA_CRDS=folder] [FLEETS=5]
	$(WITH_TOOLS) VITALS_E2E_FLEETS=$(FLEETS) cargo test $(CARGO_FLAGS) --test e2e -- --test-threads=$(FLEETS) $(ONLY)

soak: ## Run the fault test for longer, and report memory [DURATION=600] [SEED=number]
	@hack/tools.sh $(KUBERNETES) etcd kube-apiserver
	cargo build $(CARGO_FLAGS) --profile $(PROFILE) $(if $(VITALS_BIN),,--bin vitals) --test e2e
	$(WITH_TOOLS) VITALS_SOAK_SECONDS=$(DURATION) VITALS_SOAK_SEED=$(SEED) \
		cargo test $(CARGO_FLAGS) --profile $(PROFILE) --test e2e -- --nocapture --quiet after_each_fault

bench: bench-scripts bench-sweep ## Run both benchmarks

bench-scripts: ## Time the interpreter
	cargo bench $(CARGO_FLAGS) --profile $(PROFILE) --bench scripts

bench-sweep: ## Time a sweep against a bare client [BINDINGS=1000] [MEMBERS=2] [ROUNDS=3] [GROWTH="2 10 100"]
	@hack/tools.sh $(KUBERNETES) etcd kube-apiserver
	cargo build $(CARGO_FLAGS) --profile $(PROFILE) $(if $(VITALS_BIN),,--bin vitals) --bin bench
	@$(WITH_TOOLS) GOGC=100 $(TARGET)/$(PROFILE:dev=debug)/bench \
		--bindings $(BINDINGS) --members $(MEMBERS) --rounds $(ROUNDS) --growth $(GROWTH)

bench-status: BINDINGS = 2000
bench-status: ## Time `vitals status -A --unhealthy` against kubectl's list of bindings [BINDINGS=2000]
	@hack/tools.sh $(KUBERNETES) etcd kube-apiserver kubectl
	cargo build $(CARGO_FLAGS) --profile $(PROFILE) $(if $(VITALS_BIN),,--bin vitals) --bin status
	@$(WITH_TOOLS) $(TARGET)/$(PROFILE:dev=debug)/status --bindings $(BINDINGS)

bench-scale: BINDINGS = 100000
bench-scale: ## Run against a generated fleet [BINDINGS=100000] [PLACEMENTS=2] [SCENARIOS="fleet large slow fair oncall status outage unseen policies"] [OPTIONS=]
	@$(if $(filter unseen,$(SCENARIOS)),hack/tools.sh $(KUBERNETES) prometheus)
	cargo build $(CARGO_FLAGS) --profile $(PROFILE) $(if $(VITALS_BIN),,--bin vitals) --bin scale
	@$(foreach scenario,$(SCENARIOS),$(WITH_TOOLS) $(TARGET)/$(PROFILE:dev=debug)/scale $(scenario) --placements $(PLACEMENTS) \
		$(if $(filter fleet,$(scenario)),--bindings $(BINDINGS)) $(OPTIONS) &&) true

bench-dump: ## Time `vitals judge` on dumps of a generated cluster [SIZES="50 100 500"]
	cargo build $(CARGO_FLAGS) --profile $(PROFILE) $(if $(VITALS_BIN),,--bin vitals) --bin dump
	@$(TARGET)/$(PROFILE:dev=debug)/dump --sizes $(SIZES)

demo: debug ## Show Vitals at work on a loopback fleet [KEEP=1 leaves it up]
	@hack/tools.sh $(KUBERNETES) $(SERVERS) kubectl
	@$(WITH_TOOLS) $(TARGET)/debug/demo $(if $(filter-out 0,$(KEEP)),--keep)

conformance: tools debug ## Check the rules against results recorded from Karmada, and against real CRDs [SHARED=../shared]
	$(VITALS) test $(SHARED)/conformance/lua.yaml
	$(VITALS) test -f $(SHARED)/seeds/helmrelease-customization.yaml $(SHARED)/seeds/helmrelease-cases.yaml
	$(VITALS) test $(SHARED)/conformance/native
	$(VITALS) test $(SHARED)/field-verdicts.yaml
	$(VITALS) test --departures e2e/tests/conformance/departures.yaml $(SHARED)/conformance/third-party
	$(WITH_TOOLS) SHARED="$(abspath $(SHARED))" cargo test $(CARGO_FLAGS) --test conformance

crds: debug ## Write deploy/crds from the Rust types
	$(VITALS) crd > deploy/crds/statuspolicies.yaml

manifests: tools ## Render deploy/manifests from the chart
	$(WITH_TOOLS) hack/manifests.sh

image: ## Build the container image
	hack/image.sh

dist: ## Build the release archive in dist/
	hack/dist.sh

fmt: ## Format the code
	cargo fmt --all

# --all-targets leaves out the two tests that need servers, even if they are named beside it.
lint: ## Check formatting, Clippy and the shell scripts
	@hack/tools.sh $(KUBERNETES) shellcheck
	cargo fmt --all --check
	cargo clippy $(CARGO_FLAGS) --all-targets -- --deny warnings
	cargo clippy $(CARGO_FLAGS) --test e2e --test conformance -- --deny warnings
	$(TOOLS)/shellcheck .ci/run $(wildcard hack/*.sh deploy/examples/*.sh)

clean: ## Remove everything that was built or installed
	rm -rf target dist .tools
