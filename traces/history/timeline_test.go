package history_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

func pageOf[S any](t *testing.T, r *history.Result[S]) string {
	t.Helper()
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	if page.Len() > history.MaxHTMLBytes {
		t.Errorf("the page has %d bytes", page.Len())
	}
	return page.String()
}

func TestNamesStayTextInTheTimeline(t *testing.T) {
	for _, name := range append(escapetest.Names(), "<img src=x>") {
		spec := register()
		spec.DescribeCall = func(call) string { return name }
		spec.DescribeState = func(int) string { return "state " + name }
		r, err := history.Check(t.Context(), spec, []call{write(name, 1, 0, 1), read(name, 2, 2, 3)}, history.Options{})
		if err != nil {
			t.Fatal(err)
		}
		escapetest.CheckShown(t, r.Reason, name)
		page := pageOf(t, r)
		escapetest.CheckLog(t, page)
		for _, markup := range []string{"<img", "</script><b>", "\x1b"} {
			if strings.Contains(page, markup) {
				t.Errorf("%q puts %q in the page", name, markup)
			}
		}
	}
}

func TestTheTimelineIsCappedAndSaysSo(t *testing.T) {
	spec := register()
	spec.DescribeState = func(int) string { return strings.Repeat("<", 10_000) }
	for want, calls := range map[string][]call{
		"of 10,001 calls.":          append(chain(10_000), read("r", -1, 1e6, 1e6)),
		"Showing 400 of 901 calls.": crowd(900, -1),
		"Not every order":           crowd(30, -1),
	} {
		r, err := history.Check(t.Context(), spec, calls, history.Options{MaxMemory: 8 << 20})
		if err != nil {
			t.Fatal(err)
		}
		if page := pageOf(t, r); r.Verdict == history.Legal || !strings.Contains(page, want) {
			t.Errorf("%v, and the page lacks %q", r.Verdict, want)
		}
	}
}

func TestTheTimelineRepeats(t *testing.T) {
	calls := []call{read("a", 1, 0, 9), read("b", 2, 0, 9), read("c", 3, 0, 9), {In: op{kind: "bump"}, End: 9}, write("d", 3, 0, 9)}
	first := pageOf(t, check(t, calls...))
	for range 30 {
		if pageOf(t, check(t, calls...)) != first {
			t.Fatal("two pages of one history differ")
		}
	}
}

// The order is played on the Spec by itself, and held against the calls' times.
func TestTheOrderIsARunThatReachesTheCulprit(t *testing.T) {
	illegal := 0
	for seed := range uint64(300) {
		calls := slices.DeleteFunc(randomHistory(rand.New(rand.NewPCG(seed, 2)), 30), func(c call) bool { return c.Pending })
		if len(calls) == 0 {
			continue
		}
		calls = calls[:min(len(calls), 24)] // one segment, so the order begins in an initial state
		r := check(t, calls...)
		timeline, err := r.Timeline()
		if err != nil {
			t.Fatal(err)
		}
		slices.SortFunc(timeline.Calls, func(a, b history.TimelineCall) int { return a.Order - b.Order })
		states, latestStart := register().Init, int64(0)
		for _, placed := range timeline.Calls {
			c := calls[placed.Index]
			if placed.Order == 0 {
				if r.Verdict == history.Legal || c.End < calls[r.Culprit].End {
					t.Fatalf("seed %d: the order lacks call %d", seed, placed.Index)
				}
				continue
			}
			var next []int
			for _, s := range states {
				next = append(next, register().Step(s, c)...)
			}
			states, latestStart = next, max(latestStart, c.Start)
			if len(states) == 0 || c.End < latestStart || placed.Index == r.Culprit {
				t.Fatalf("seed %d: call %d cannot be number %d of the order", seed, placed.Index, placed.Order)
			}
		}
		if r.Verdict == history.Illegal {
			illegal++
		}
	}
	if illegal < 20 {
		t.Errorf("only %d histories are illegal", illegal)
	}
}

func TestStatesThatReadAlikeAreListedOnce(t *testing.T) {
	spec := history.Spec[int, op, int]{
		Init: []int{0, 1, 2, 3}, Step: func(s int, _ call) []int { return []int{s} },
		DescribeState: func(s int) string { return []string{"even", "odd"}[s%2] },
	}
	r, err := history.Check(t.Context(), spec, chain(1), history.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if timeline, err := r.Timeline(); err != nil || timeline.Start != "even or odd" {
		t.Errorf("got %+v, %v", timeline, err)
	}
}
