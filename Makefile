# docs/development.md describes each target.

GOLANGCI_VERSION := v2.14.0
GOLANGCI := .cache/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint

# Every target, and each go command that a test starts, has the settings of a release. So the
# tests exercise what ships, and the tree is compiled once.
# Without help templates, the linker can drop the methods that nothing calls.
TAGS := urfave_cli_no_template
export GOFLAGS := $(shell go env GOFLAGS) -trimpath -tags=$(TAGS)
# A static binary starts faster, but the macOS Keychain needs cgo.
export CGO_ENABLED := $(if $(filter darwin-darwin,$(shell go env GOHOSTOS)-$(shell go env GOOS)),1,0)

.PHONY: build schemas demo examples test race lint interop live bench

build:
	go build -ldflags '-s -w' -o bin/fruxon ./cmd/fruxon

schemas:
	go run ./internal/schemagen

demo: build
	go build -o bin/orders-server ./examples/orders/server
	sh examples/orders/demo.sh bin '$(MODEL)'

examples: build
	sh examples/replay.sh bin

test:
	go test -count=1 ./...

# The variable reaches the binary that the end-to-end tests build for themselves.
race:
	CGO_ENABLED=1 FRUXON_TEST_RACE=1 go test -race -count=1 ./...

# gofmt gets files by name, as it would walk into other people's code in .cache.
lint: $(GOLANGCI)
	@unformatted=$$(find . -name '.?*' -prune -o -name '*.go' -exec gofmt -l {} +) || exit; \
	if [ -n "$$unformatted" ]; then printf 'Run gofmt -w on:\n%s\n' "$$unformatted"; exit 1; fi
	go vet -tags $(TAGS),interop,live ./...
	$(GOLANGCI) run ./...

$(GOLANGCI):
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

interop:
	go test -tags $(TAGS),interop -count=1 -timeout 15m -v -run '$(RUN)' ./interop

live:
	go test -tags $(TAGS),interop,live -count=1 -timeout 30m -v -run '^TestLive' ./interop

bench: build
	go run ./bench -binary bin/fruxon $(CASES)
