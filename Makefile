.PHONY: run build test ci nightly baseline dist validate bench speed clean

# For nightly and baseline: where the run and the baseline go, and further flags of bench run.
NIGHTLY  ?= results/nightly
BASELINE ?= results/baseline
RUNFLAGS ?=

# For dist.
PLATFORMS ?= $(shell go env GOOS)/$(shell go env GOARCH)
VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
DIST      ?= dist

run: build ## the headline study
	bin/bench run

build: ## bin/bench, without cgo so that it is static
	CGO_ENABLED=0 go build -o bin/bench ./cmd/bench

test:
	go test ./...

ci: ## formatting, lint, tests and installation
	.ci/run

# A run that exits 1, for failed fits or a lost claim, is still compared.
nightly: build ## run the nightly group, and compare it with the baseline
	@test -f "$(BASELINE)/manifest.json" || { echo "$(BASELINE) holds no baseline; make baseline writes one" >&2; exit 2; }
	@rm -f "$(NIGHTLY)/compare.md" "$(NIGHTLY)/compare.xml"
	status=0; bin/bench run nightly --out "$(NIGHTLY)" --formats csv,md,junit $(RUNFLAGS) >/dev/null || status=$$?; \
	test $$status -le 1 || exit $$status; \
	bin/bench compare "$(BASELINE)" "$(NIGHTLY)" --markdown "$(NIGHTLY)/compare.md" --junit "$(NIGHTLY)/compare.xml" && exit $$status

baseline: build ## renew the baseline, to be committed
	bin/bench run nightly --out "$(NIGHTLY)" --formats csv,md,junit $(RUNFLAGS) >/dev/null
	bin/bench baseline "$(NIGHTLY)" "$(BASELINE)"
	@bytes=$$(find "$(BASELINE)" -type f -exec cat {} + | wc -c); echo "It has $$bytes bytes."; \
	test $$bytes -lt 5000000 || { echo "that is past the limit of 5 MB; make the nightly studies smaller" >&2; exit 1; }

dist: ## for each of PLATFORMS, an archive of the command, the manual and the examples
	@set -e; for platform in $(PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		name=ratebench-$(VERSION)-$$GOOS-$$GOARCH; \
		rm -rf "$(DIST)/$$name"; mkdir -p "$(DIST)/$$name"; \
		CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o "$(DIST)/$$name/" ./cmd/bench; \
		cp -R README.md docs examples $(wildcard LICENSE* CHANGELOG*) "$(DIST)/$$name"; \
		tar -C "$(DIST)" --exclude __pycache__ -czf "$(DIST)/$$name.tar.gz" "$$name"; \
		rm -rf "$(DIST)/$$name"; echo "$(DIST)/$$name.tar.gz"; \
	done

validate: ## the tests of accuracy at full size, with their figures
	RATEBENCH_LONG=1 go test -count=1 -timeout 120m -v ./...

bench: build ## time every estimator, metric and command; ARGS selects, as in ARGS="-estimators kde fits"
	@CGO_ENABLED=0 go run ./internal/timings $(ARGS)

speed: build ## time bench beside R and Python; installs them, by apt-get and micromamba
	internal/peers/setup "$(CURDIR)/bin/peers"
	go run ./internal/peers

clean:
	rm -rf bin dist
