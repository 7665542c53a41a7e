# docs/development.md describes each target.

GOLANGCI_VERSION := 2.12.2
GOLANGCI_PREFIX := .cache/golangci-lint-$(GOLANGCI_VERSION)
GOLANGCI := $(GOLANGCI_PREFIX)/bin/golangci-lint

# Every target, and each go command that a test starts, has the settings of a release. So the
# tests exercise what ships, and the tree is compiled once.
# Without help templates, the linker can drop the methods that nothing calls.
TAGS := urfave_cli_no_template
# Go stamps the commit only from a repository of our own: one that git refuses would fail the
# build, and one around this folder would lend its commit.
STAMPED := $(shell test -d .git && git rev-parse -q --verify HEAD >/dev/null 2>&1 && echo auto || echo false)
# The linker drops debug information, so the compiler need not write it.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath -gcflags=all=-dwarf=false -tags=$(TAGS) -buildvcs=$(STAMPED)
# A static binary starts faster, but the macOS Keychain needs cgo.
export CGO_ENABLED := $(if $(filter darwin-darwin,$(shell go env GOHOSTOS)-$(shell go env GOOS)),1,0)

# Only make's own command line sets these, as the environment often has such names for other things.
VERSION :=
TARGETS :=
API :=
PREFIX := $(HOME)/.local
PICTURE := docs/terminal.svg
# Packing functions closer saves 300 KB of the binary.
LINK := -s -w -funcalign=16$(if $(VERSION), -X fruxon/internal/base/buildinfo.named=$(VERSION))

.PHONY: build install dist schemas prices picture report-picture demo examples orders-server test race race-build race-core lint interop live bench

build:
	go build -ldflags '$(LINK)' -o bin/ ./cmd/fruxon

install:
	go run ./internal/dev/dist -ldflags '$(LINK)' -prefix '$(or $(PREFIX),$(error PREFIX is empty))'

dist:
	go run ./internal/dev/dist -ldflags '$(LINK)' $(TARGETS)

schemas:
	go run ./internal/dev/schemagen

# A failed export leaves the generator with no input, which it refuses.
prices:
	python3 -m venv .cache/prices
	.cache/prices/bin/pip install --quiet --upgrade --only-binary :all: --no-input --disable-pip-version-check genai-prices
	.cache/prices/bin/python internal/dev/prices/export.py | go run ./internal/dev/prices

orders-server:
	go build -o bin/orders-server ./examples/orders/server

picture: build orders-server
	go run ./internal/dev/picture bin '$(PICTURE)'

report-picture:
	$(MAKE) interop RUN=TestChromium
	cp .cache/report/readme.png docs/report.png

demo: build orders-server
	sh examples/orders/demo.sh bin '$(MODEL)' '$(API)'

examples: build
	sh examples/replay.sh bin

test:
	go test -count=1 -timeout 20m ./...

# The variable reaches the binary that the end-to-end tests build for themselves.
race:
	CGO_ENABLED=1 FRUXON_TEST_RACE=1 go test -race -count=1 -timeout 30m ./...

# Only fills Go's cache, so that CI can compile for the race detector while other targets wait.
race-build:
	CGO_ENABLED=1 go build -race -o /dev/null ./cmd/fruxon

# The part of race that fits in CI: what runs, serves or shares something between goroutines.
race-core:
	CGO_ENABLED=1 go test -race -count=1 $(addprefix ./internal/,engine api/client server server/daemon server/runner server/store/runs project/scenario tool/catalog tool/mcp)
	CGO_ENABLED=1 FRUXON_TEST_RACE=1 go test -race -count=1 ./e2e -run '^TestScripts$$/^(serve|runs|network|mcp)$$|^TestOneOfEight|^TestARunStops'

# gofmt gets files by name, as it would walk into other people's code in .cache.
# Each checkout has its own lint cache: under -trimpath, a shared one replays another's findings
# with that checkout's paths, which the rules of .golangci.yml then misjudge.
lint: $(GOLANGCI)
	@unformatted=$$(find . -name '.?*' -prune -o -name '*.go' -exec gofmt -l {} +) || exit; \
	if [ -n "$$unformatted" ]; then printf 'Run gofmt -w on:\n%s\n' "$$unformatted"; exit 1; fi
	go vet -tags $(TAGS),interop,live ./...
	GOLANGCI_LINT_CACHE='$(CURDIR)/.cache/golangci-lint-results' $(GOLANGCI) run ./...

# Building it takes two minutes, so conda-forge's build is used where there is micromamba.
$(GOLANGCI):
ifneq ($(shell command -v micromamba),)
	MAMBA_ROOT_PREFIX='$(CURDIR)/.cache/mamba' MAMBA_REGISTER_ENVS=false micromamba create --yes --quiet --prefix '$(CURDIR)/$(GOLANGCI_PREFIX)' \
		--override-channels --channel conda-forge golangci-lint=$(GOLANGCI_VERSION)
else
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)
endif

interop:
	go test -tags $(TAGS),interop -count=1 -timeout 25m -parallel 3 -v -run '$(RUN)' ./interop

live:
	go test -tags $(TAGS),interop,live -count=1 -timeout 30m -v -run '^TestLive' ./interop

bench: build
	go run ./bench -binary bin/fruxon $(CASES)
