STATICCHECK = honnef.co/go/tools/cmd/staticcheck@v0.8.2
ACTIONLINT = github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

.PHONY: build check test lint bench dist

build: ## Build bin/modelcheck
	go build -o bin/ ./cmd/modelcheck

check: ## Prove the default policy
	go run ./cmd/modelcheck check

test:
	go test ./...

lint:
	@unformatted=$$(gofmt -l .); if [ -n "$$unformatted" ]; then echo "run gofmt -w on:" $$unformatted; exit 1; fi
	go vet ./...
	go run $(STATICCHECK) ./...
	go run $(ACTIONLINT) examples/ci/github.yml

bench: ## Time the commands and the library, then race Spin and rumur; BENCH=-quick uses medium sizes
	go test -p 1 -run '^$$' -bench . -benchtime 3x ./internal/command ./internal/audit
	go test -run '^$$' -bench . ./explore
	go run ./bench $(BENCH)

dist: ## Build the release archives and their checksums in dist/
	go run ./internal/dist
