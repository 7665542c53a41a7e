# docs/development.md describes each target.

GOLANGCI_VERSION := v2.14.0
GOLANGCI := .cache/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint

.PHONY: build schemas demo examples test race lint interop live bench

build:
	go build -trimpath -ldflags '-s -w' -o bin/fruxon ./cmd/fruxon

schemas:
	go run ./internal/schemagen

demo: build
	go build -trimpath -o bin/orders-server ./examples/orders/server
	sh examples/orders/demo.sh bin '$(MODEL)'

examples: build
	sh examples/replay.sh bin

test:
	go test -count=1 ./...

# The variable reaches the binary that the end-to-end tests build for themselves.
race:
	FRUXON_TEST_RACE=1 go test -race -count=1 ./...

# gofmt gets files by name, as it would walk into other people's code in .cache.
lint: $(GOLANGCI)
	@unformatted=$$(find . -name '.?*' -prune -o -name '*.go' -exec gofmt -l {} +) || exit; \
	if [ -n "$$unformatted" ]; then printf 'Run gofmt -w on:\n%s\n' "$$unformatted"; exit 1; fi
	go vet -tags interop,live ./...
	$(GOLANGCI) run ./...

$(GOLANGCI):
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

interop:
	go test -tags interop -count=1 -timeout 15m -v -run '$(RUN)' ./interop

live:
	go test -tags interop,live -count=1 -timeout 30m -v -run '^TestLive' ./interop

bench: build
	go run ./bench -binary bin/fruxon $(CASES)
