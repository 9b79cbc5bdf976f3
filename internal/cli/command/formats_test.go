package command_test

import (
	"path/filepath"
	"strings"
	"testing"
)

// The samples are what users have stored. They are never edited: a new version of
// a format adds a folder.
func TestStoredFormatsStillOpen(t *testing.T) {
	opens(t, "1", []storedCase{
		{"check child.toml", 0, "fee-needs-authority"},
		{"trace show trace.json", 0, "deliver(stale1)"},
		{"trace replay trace.json", 1, "no-race-without-placement"},
		{"trace replay braking-trace.json", 1, "no-stale-estimate"},
		{"verify proof.json", 1, "Renew it with"}, // its models have newer versions
		{"run run.scenario", 0, "passed"},
		{"conform --calls calls.jsonl", 0, "42 calls"},
		{"audit log.jsonl", 0, "32 calls"},
	})
}

func TestStoredMachinesStillOpen(t *testing.T) {
	opens(t, "2", []storedCase{
		{"check machine.toml", 0, "sample: 401 states"},
		{"check child.toml", 1, "breaks 2 of 6 properties"},
		{"trace show trace.json", 0, "ask(1,claim=ok)"},
		{"trace replay trace.json", 1, "Every saved step happens as it did"},
		{"trace show mismatch-trace.json", 0, "≠ gates.can_race"},
		{"verify proof.json", 0, "assuming TRIES=2"},
		{"run run.scenario", 0, "passed"},
		{"audit --policy machine.toml log.jsonl", 0, "7 calls"},
	})
}

func TestStoredPoliciesWithFeaturesStillOpen(t *testing.T) {
	opens(t, "2", []storedCase{
		{"check policy.toml --model race", 0, "keeps 25 properties"},
		{"trace replay policy-trace.json --policy policy-child.toml", 1, "still broken at step 5"},
		{"trace show policy-trace.json", 0, "The car enters its box"},
		{"trace replay policy-trace.json", 1, "Every saved step happens as it did"},
		{"run policy.scenario", 0, "passed"},
		{"audit --policy policy.toml policy-log.jsonl", 0, "6 calls"},
	})
}

type storedCase struct {
	line string
	code int
	says string
}

func opens(t *testing.T, version string, cases []storedCase) {
	t.Chdir(filepath.Join("..", "..", "..", "testdata", "formats", version))
	for _, c := range cases {
		if got := run(t, c.code, strings.Fields(c.line)...); !strings.Contains(got, c.says) {
			t.Errorf("%s does not say %q:\n%s", c.line, c.says, got)
		}
	}
}
