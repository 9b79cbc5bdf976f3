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
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # the pull request's merge commit, and its parents
          submodules: true
      - uses: actions/setup-go@v6
        with:
          go-version-file: tools/modelcheck/go.mod
          cache-dependency-path: tools/modelcheck/go.sum
      - run: go install -C tools/modelcheck ./cmd/modelcheck
      - name: Gate the change
        # HEAD^1 is the target branch as it was merged, so only this change is judged.
        run: modelcheck gate --base HEAD^1 race.toml --strict --format github --report html=modelcheck-out/report.html --out modelcheck-out/traces
      - name: Run the game's own code through the policy
        # tests/director.cpp binds your class, as tools/modelcheck/examples/cpp/director.cpp does the sample's.
        run: |
          g++ -std=c++20 -O2 -ffp-contract=off -o director tests/director.cpp
          modelcheck lockstep race.toml --format github --report html=modelcheck-out/lockstep.html --out modelcheck-out/lockstep -- ./director
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: modelcheck
          path: modelcheck-out
