package command_test

import (
	"path/filepath"
	"strings"
	"testing"
)

// The samples are what users have stored. They are never edited: a new version of
// a format adds a folder.
func TestStoredFormatsStillOpen(t *testing.T) {
	t.Chdir(filepath.Join("..", "..", "..", "testdata", "formats", "1"))
	for _, c := range []struct {
		line string
		code int
		says string
	}{
		{"check child.toml", 0, "fee-needs-authority"},
		{"trace show trace.json", 0, "deliver(stale1)"},
		{"trace replay trace.json", 1, "no-race-without-placement"},
		{"trace replay braking-trace.json", 1, "no-stale-estimate"},
		{"verify proof.json", 1, "Renew it with"}, // its models have newer versions
		{"run run.scenario", 0, "passed"},
		{"conform --calls calls.jsonl", 0, "42 calls"},
		{"audit log.jsonl", 0, "32 calls"},
	} {
		if got := run(t, c.code, strings.Fields(c.line)...); !strings.Contains(got, c.says) {
			t.Errorf("%s does not say %q:\n%s", c.line, c.says, got)
		}
	}
}
