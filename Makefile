.PHONY: run build test ci validate speed clean

run: build ## the headline study
	bin/bench run

build:
	go build -o bin/bench ./cmd/bench

test:
	go test ./...

ci: ## formatting, lint and tests
	.ci/run

validate: ## the tests of accuracy at full size, with their figures
	RATEBENCH_LONG=1 go test -count=1 -timeout 60m -v ./...

speed: build ## time bench beside R and Python; installs them, by apt-get and micromamba
	internal/peers/setup "$(CURDIR)/bin/peers"
	go run ./internal/peers

clean:
	rm -rf bin
