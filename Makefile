STATICCHECK = honnef.co/go/tools/cmd/staticcheck@v0.8.2
ACTIONLINT = github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
APIDIFF = golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f
GORELEASER = go run github.com/goreleaser/goreleaser/v2@v2.17.0

.PHONY: build check test lint api portable lock soak bench dist dist-test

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

api: ## Fail on an incompatible change to the released Go API
	go test -count=1 ./internal/testkit/apilock

portable: ## Fail on arithmetic that arm64 would round otherwise than amd64
	go test -count=1 ./internal/latebrake/source -run 'TestNoProductIsFused|TestEveryMathCall' -arm64

lock: ## At a release only: record its Go API, commands, flags and JSON fields in testdata/released
	GOFLAGS=-trimpath go run $(APIDIFF) -m -w testdata/released/api.zip $$(go list -m)
	go test ./internal/cli/command -run TestNothingReleasedIsLost -lock

soak: ## Run every case that the quick tests sample, then thousands of random policies and machines, and mutate latebrake-next; SEED=N starts elsewhere
	MODELCHECK_SOAK=1 go test -timeout 0 ./...
	go test ./internal/subject/naive -timeout 0 -rapid.checks 1000 -rapid.seed $(or $(SEED),1)
	go test ./internal/machine/reference -timeout 0 -machines 2000 -seed $(or $(SEED),1)
	go test ./internal/latebrake/reference -timeout 0 -run 'TestTheModelsCover|TestAnEdit|TestPoliciesThat' -policies 3000 -featured 3000 -seed $(or $(SEED),1)
	go test ./internal/latebrake/reference -timeout 0 -run TestTheAbstractionCovers -unbounded 1000 -seed $(or $(SEED),1)
	go test ./internal/latebrake/source -timeout 0 -run TestAnyFinds -unbounded 200
	go test ./internal/latebrake/racelog -timeout 0 -run 'WithFeatures|GroundTruth' -featured 500
	go test ./internal/latebrake/compose -timeout 0 -policies 2000 -states 100000 -seed $(or $(SEED),1)
	go run ./cmd/modelcheck mutate latebrake-next
	go test ./internal/latebrake/source -timeout 0 -run 'WhenTyped|Lockstep' -typed 500 -standins 500 -seed $(or $(SEED),1)

bench: ## Time the commands and the library, then race Spin, rumur and a model packed by hand; BENCH=-quick uses medium sizes
	go test -p 1 -run '^$$' -bench . -benchtime 3x ./internal/cli/command ./internal/latebrake/racelog ./internal/machine/runlog ./internal/tools/gate ./internal/latebrake/source
	go test -run '^$$' -bench . ./explore
	go test -run '^$$' -bench Lockstep -benchtime 3x -timeout 0 ./examples
	go test -run '^$$' -bench '(Twophase9|German5|Ticket|Small)/(workers=2|guard|steward|payment)' -count 3 ./examples
	go run ./bench $(BENCH)

dist: ## Build the release archives and their checksums in dist/
	version=$$(go run -buildvcs=true ./cmd/modelcheck --version | cut -d' ' -f2) && [ -n "$$version" ] && \
		COMMIT_DATE=$$(git log -1 --format=%cI || echo 2000-01-01T00:00:00Z) \
		COMMIT_SECONDS=$$(git log -1 --format=%ct || echo 946684800) \
		VERSION=$$version $(GORELEASER) release --snapshot --clean $(DIST_FLAGS)
	mkdir -p dist
	cd bin/release && cp $$(cut -d' ' -f3 SHA256SUMS) SHA256SUMS ../../dist/

dist-test: ## Build this system's archive in a fresh clone, unpack it and try it; compiling goreleaser takes minutes
	go test ./cmd/modelcheck -timeout 0 -release
