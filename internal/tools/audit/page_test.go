package audit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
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

func TestALegalVerdictCarriesItsCaveats(t *testing.T) {
	empty := &Finding{File: "mute", Verdict: Legal}
	empty.NoteEmpty("program")
	r := &Report{Verdict: Legal, conclusions: map[Verdict]string{Legal: "it fits."},
		Sessions: []*Finding{{File: "full", Verdict: Legal}, {File: "half", Verdict: Legal, Notes: []string{"Never compared."}}, empty}}
	var text, page strings.Builder
	if err := errors.Join(r.WriteText(&text, style.Style{}), r.WriteHTML(&page, "tool")); err != nil {
		t.Fatal(err)
	}
	const want = "Legal: it fits, but nothing was observed in 1 session; see the notes on 1 session."
	if !strings.Contains(text.String(), want) {
		t.Errorf("got %s", &text)
	}
	for _, part := range []string{want, `"entries":[{"id":"mute","standing":"empty"`} {
		if !strings.Contains(page.String(), part) {
			t.Errorf("the page lacks %s", part)
		}
	}
	r.Sessions = []*Finding{empty}
	if err := r.WriteHTML(&page, "tool"); err != nil || !strings.Contains(page.String(), `"outcome":"empty"`) {
		t.Errorf("an audit that observed nothing at all is not called empty: %v", err)
	}
}

func TestLongThreadNamesStayApart(t *testing.T) {
	const long = "RenderingAndSimulationThread"
	if got := shortThreads([]Call{{Thread: long + "-1"}, {Thread: long + "-2"}})[long+"-2"]; got != "RenderingAn…tionThread-2" {
		t.Errorf("got %s", got)
	}
	if got := shortThreads([]Call{{Thread: long + "1" + long}, {Thread: long + "2" + long}}); got[long+"1"+long] == got[long+"2"+long] {
		t.Errorf("got %v", got)
	}
}
