# Copy to .github/workflows/policy.yml. It expects the policy in race.toml, and
# modelcheck as a submodule or a copy in tools/modelcheck.
name: Race policy

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the gate reads the policy as of the base
          submodules: true
      - uses: actions/setup-go@v6
        with:
          go-version-file: tools/modelcheck/go.mod
          cache-dependency-path: tools/modelcheck/go.sum
      - run: go install -C tools/modelcheck ./cmd/modelcheck
      - name: Gate the change
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: modelcheck gate --base "$BASE" race.toml --format github --report html=modelcheck-out/report.html --out modelcheck-out/traces
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: modelcheck
          path: modelcheck-out
