package audit

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

// tickets is a dispenser whose calls return 1, 2, 3 and so on. A call's details are its ticket, or 0.
var tickets = &Subject[float64]{
	Model: "tickets", Calls: []string{"next"}, Fields: []string{"ticket"},
	Conclusions: map[Verdict]string{Legal: "each ticket came once.", Illegal: "a ticket came out of turn."},
	NewChecker:  func() Checker[float64] { return dispenser{} },
}

const begin = `{"modelcheck":1,"begin":"tickets"}` + "\n"

type dispenser struct{}

func (dispenser) Bytes() int64 { return 0 }

func (dispenser) Read(line *jsonline.Line, _ RecordKind, _ int, values []jsonfile.Value) float64 {
	if !values[0].Present() {
		return 0
	}
	return line.Number(values[0], "ticket", "a number")
}

func (dispenser) Join(call *float64, returned float64) string {
	if *call != 0 && *call != returned {
		return "ticket"
	}
	*call = returned
	return ""
}

func (dispenser) Decide(ctx context.Context, s *Session[float64]) (*Finding, error) {
	spec := history.Spec[int, float64, Origin]{Init: []int{0}, Step: func(last int, c Operation[float64]) []int {
		if c.In != 0 && c.In != float64(last+1) {
			return nil
		}
		return []int{last + 1}
	}}
	result, err := history.Check(ctx, spec, s.Calls, history.Options{MaxMemory: s.SearchMemory()})
	if err != nil {
		return nil, err
	}
	f := NewFinding(s, result)
	f.Verdict = Legal
	if result.Verdict != history.Legal {
		culprit := &s.Calls[result.Culprit]
		f.Verdict, f.Reason = Illegal, "nothing explains the "+s.Mention(culprit)
		s.PointAt(f, culprit, func(c Operation[float64]) string { return fmt.Sprint("ticket ", c.In) })
	}
	return f, nil
}

func TestAnySubjectIsAudited(t *testing.T) {
	call := func(thread string) string {
		return fmt.Sprintf(`[app] {"modelcheck":1,"call":"next","thread":%q}`+"\n", thread)
	}
	returns := func(thread string, ticket int) string {
		return fmt.Sprintf(`{"modelcheck":1,"return":"next","thread":%q,"ticket":%d}`+"\n", thread, ticket)
	}
	for _, c := range []struct {
		log     string
		verdict Verdict
		says    string
	}{
		{call("a") + call("b") + returns("a", 2) + returns("b", 1), Legal, "2 calls on 2 threads\n\nLegal: each ticket came once."},
		{call("a") + call("b") + returns("b", 2), Legal, "of which 1 never returned"},
		{call("a") + returns("a", 1) + call("b") + returns("b", 1), Illegal, "explains the next on line 4\n\n  2-3  a  ticket 1\n> 4-5  b  ticket 1"},
		{call("a") + returns("a", 1) + begin + call("a") + returns("a", 1), Legal, "stdin:4: legal"},
		{`{"call":"next"}`, Undecided, "stdin:2:1: the record lacks its version"},
		{`{"modelcheck":1,"call":"tick"}`, Undecided, `unknown call "tick"; there is only next`},
		{`{"modelcheck":1,"call":"next","thread":"a","ticket":2}` + "\n" + returns("a", 1), Undecided, `stdin:3: "ticket" differs from what the call on line 2 says`},
	} {
		report, err := tickets.Files(t.Context(), []string{"-"}, strings.NewReader(begin+c.log), 0)
		var text strings.Builder
		if err := report.WriteText(&text, style.Style{}); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(&text, err); report.Verdict != c.verdict || !strings.Contains(got, c.says) {
			t.Errorf("%s\nwant %v and %q, got %v:\n%s", c.log, c.verdict, c.says, report.Verdict, got)
		}
	}
}
