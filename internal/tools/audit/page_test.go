package audit

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/webpage"
)

// skipped is an illegal session, whose return has a note.
func skipped(note string) string {
	return begin + `{"modelcheck":1,"call":"next"}` + "\n" + `{"modelcheck":1,"return":"next","ticket":2,"note":"` + note + `"}` + "\n"
}

func pageOf(t *testing.T, s Subject[float64], path, stdin string) string {
	t.Helper()
	s.Timelines = true
	report, err := s.Files(t.Context(), []string{path}, strings.NewReader(stdin), 0)
	var page strings.Builder
	if err == nil {
		err = report.WriteHTML(&page, "tool")
	}
	if err != nil || page.Len() > webpage.MaxAuditSize {
		t.Fatalf("a page of %d bytes: %v", page.Len(), err)
	}
	return page.String()
}

func TestThePageQuotesOnlyTheLinesThatWereAudited(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	write := func(note string) {
		if err := os.WriteFile(path, []byte(skipped(note)), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("as audited")
	if !strings.Contains(pageOf(t, *tickets, path, ""), "as audited") {
		t.Error("the line of the call is not quoted")
	}
	rotating := *tickets
	rotating.NewChecker = func() Checker[float64] { return afterDeciding{do: func() { write("rotated") }} }
	if page := pageOf(t, rotating, path, ""); strings.Contains(page, "rotated") || !strings.Contains(page, `"culprit":true`) {
		t.Error("a line that has changed is quoted, or the call is not drawn")
	}
}

type afterDeciding struct {
	dispenser
	do func()
}

func (c afterDeciding) Decide(ctx context.Context, s *Session[float64]) (*Finding, error) {
	defer c.do()
	return c.dispenser.Decide(ctx, s)
}

func TestAPageOfManySessionsSaysWhatItLeavesOut(t *testing.T) {
	page := pageOf(t, *tickets, "-", strings.Repeat(skipped(""), 21))
	if strings.Count(page, `"culprit":true`) != 20 || strings.Count(page, "Only the first 20 sessions") != 1 {
		t.Error("want 20 timelines, and a note in place of the 21st")
	}
	long := &Finding{File: "log", Verdict: Illegal, Reason: strings.Repeat("x", maxShownText)}
	var cut strings.Builder
	err := (&Report{Verdict: Illegal, Sessions: slices.Repeat([]*Finding{long}, 3000)}).WriteHTML(&cut, "tool")
	if err != nil || cut.Len() > webpage.MaxAuditSize || !strings.Contains(cut.String(), "The last 1,500 sessions did not fit.") {
		t.Errorf("a page of %d bytes, which should say what did not fit: %v", cut.Len(), err)
	}
}
