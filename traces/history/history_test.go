package history_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

func TestACallThatNeverReturnedTakesEffectOnceOrNever(t *testing.T) {
	for reads, want := range map[[2]int]history.Verdict{
		{0, 0}: history.Legal, {0, 1}: history.Legal, {1, 1}: history.Legal, {1, 0}: history.Illegal,
	} {
		r := check(t, pending(write("a", 1, 0, 0)), read("b", reads[0], 1, 2), read("b", reads[1], 3, 4))
		if r.Verdict != want {
			t.Errorf("reads %v: %v, want %v", reads, r.Verdict, want)
		}
		if page := pageOf(t, r); !strings.Contains(page, "never returned") {
			t.Errorf("reads %v: the page does not show the pending call", reads)
		}
	}
}

func TestAPendingCallCannotActBeforeItStarts(t *testing.T) {
	if r := check(t, read("b", 1, 1, 2), pending(write("a", 1, 3, 0))); r.Verdict != history.Illegal {
		t.Errorf("verdict %v", r.Verdict)
	}
}

func TestManyPendingCallsStayCheap(t *testing.T) {
	var calls []call
	for i := range 16 {
		calls = append(calls, pending(write(fmt.Sprint(i), 1000+i, -1, 0)))
	}
	calls = append(calls, chain(100)...)
	calls = append(calls, read("r", 1003, 9000, 9001), write("r", 1, 9002, 9003), read("r", 1003, 9004, 9005))
	if r := check(t, calls...); r.Verdict != history.Illegal || r.Culprit != len(calls)-1 {
		t.Errorf("%v at %d: %s", r.Verdict, r.Culprit, r.Reason)
	}
}

// No two orders of appends give one list, so 16 pending ones have 16! outcomes.
func TestPendingCallsThatNoAnswerNeedsAreNeverTried(t *testing.T) {
	type call = history.Call[string, string] // In is what to append, or "" for a read
	for name, c := range map[string]struct {
		// A letter is appended, or never returns if it is a capital. "=x" reads x.
		script string
		want   history.Verdict
		tried  string
	}{
		"at the end":            {"a MANY", history.Legal, ""},
		"at the start":          {"MANY " + strings.Repeat("a ", 100) + "=" + strings.Repeat("a", 100), history.Legal, ""},
		"after a needed one":    {"a Z =aZ MANY b =aZb", history.Legal, "Z"},
		"after an illegal call": {"a =b MANY =b", history.Illegal, ""},
		"two of many":           {"MANY =PB", history.Legal, "ABCDEFGHIJKLMNOP"},
	} {
		var calls []call
		for i, word := range strings.Fields(strings.Replace(c.script, "MANY", "A B C D E F G H I J K L M N O P", 1)) {
			next := call{In: word, Start: int64(2 * i), End: int64(2*i + 1), Pending: word != strings.ToLower(word)}
			if word[0] == '=' {
				next.In, next.Out, next.Pending = "", word[1:], false
			}
			calls = append(calls, next)
		}
		list := history.Spec[string, string, string]{Init: []string{""}, Step: func(s string, call call) []string {
			if call.Pending && !strings.Contains(c.tried, call.In) {
				panic("a needless try")
			}
			if call.In == "" && call.Out != s {
				return nil
			}
			return []string{s + call.In}
		}}
		r, err := history.Check(t.Context(), list, calls, history.Options{MaxMemory: 8 << 20})
		if err != nil || r.Verdict != c.want {
			t.Fatalf("%s: %+v, %v", name, r, err)
		}
		pageOf(t, r)
	}
}

func TestBeforeHasWhatPendingCallsAllow(t *testing.T) {
	r := check(t, write("a", 1, 0, 1), pending(write("b", 2, 2, 0)), read("a", 3, 4, 5))
	if slices.Sort(r.Before); r.Verdict != history.Illegal || !slices.Equal(r.Before, []int{1, 2}) {
		t.Errorf("%v in %v", r.Verdict, r.Before)
	}
}

func TestEqualTimestampsOverlapOnlyAcrossClients(t *testing.T) {
	for name, c := range map[string]struct {
		stale call
		want  history.Verdict
	}{
		"another client":        {read("b", 0, 5, 6), history.Legal},
		"another client, later": {read("b", 0, 6, 7), history.Illegal},
		"the same client":       {read("a", 0, 5, 6), history.Illegal},
	} {
		if r := check(t, write("a", 1, 0, 5), c.stale); r.Verdict != c.want {
			t.Errorf("%s: %v, want %v", name, r.Verdict, c.want)
		}
	}
}

func TestTheCulpritComesWithWhatWasPossible(t *testing.T) {
	calls := append(chain(5000), write("a", 101, 60000, 60005), write("b", 102, 60001, 60004), read("c", 7, 60006, 60007), read("c", 8, 60008, 60009))
	calls[5002].Line = 77
	r := check(t, calls...)
	slices.Sort(r.Before)
	want := "no order of the calls explains the call on line 77 by c: {kind: read, value: 0} -> 7"
	if r.Verdict != history.Illegal || r.Culprit != 5002 || r.Reason != want || !slices.Equal(r.Before, []int{101, 102}) {
		t.Errorf("%v at %d in %v: %s", r.Verdict, r.Culprit, r.Before, r.Reason)
	}
}

// The first try at the crowd's stretch finds only some of its endings.
func TestAnUnlikelyEndingOfAnEarlierStretchIsFound(t *testing.T) {
	for seen, want := range map[int]history.Verdict{1: history.Legal, 99: history.Illegal} {
		calls := crowd(11, 0)[:11]
		for i := range int64(30) {
			calls = append(calls, pending(read("", 0, 2000+i, 0)))
		}
		if r := check(t, append(calls, read("r", seen, 5000, 5001))...); r.Verdict != want {
			t.Errorf("reading %d: %v (%s), want %v", seen, r.Verdict, r.Reason, want)
		}
	}
}

func TestALegalCrowdNeedsNoFullSearch(t *testing.T) {
	if r := check(t, crowd(40, 40)...); r.Verdict != history.Legal {
		t.Errorf("%v: %s", r.Verdict, r.Reason)
	}
}

func TestABudgetEndsUndecided(t *testing.T) {
	short, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for reason, c := range map[string]struct {
		ctx    context.Context
		memory int64
	}{"memory budget": {t.Context(), 4 << 20}, "time ran out": {short, 0}, "interrupted": {cancelled, 0}} {
		r, err := history.Check(c.ctx, register(), crowd(30, 99), history.Options{MaxMemory: c.memory})
		if err != nil || r.Verdict != history.Undecided || !strings.Contains(r.Reason, reason) {
			t.Errorf("%s: %+v, %v", reason, r, err)
		}
	}
}

func TestEndlessInternalStepsEndUndecided(t *testing.T) {
	spec := register()
	spec.Internal = func(s int) []int { return []int{s + 1} }
	r, err := history.Check(t.Context(), spec, []call{read("a", -1, 0, 1)}, history.Options{MaxMemory: 1 << 20})
	if err != nil || r.Verdict != history.Undecided {
		t.Fatalf("%+v, %v", r, err)
	}
	pageOf(t, r)
}

func TestAPanicInTheSpecIsAnError(t *testing.T) {
	spec := register()
	spec.Step = func(s int, c call) []int { return []int{1 / c.In.value} }
	spec.DescribeState = func(int) string { panic("no words") }
	r, err := history.Check(t.Context(), spec, []call{write("a", 1, 0, 1), write("a", 0, 2, 3)}, history.Options{})
	if err != nil || r.Verdict != history.Error || r.Culprit != 1 || !strings.Contains(r.Reason, "divide by zero") {
		t.Fatalf("%+v, %v", r, err)
	}
	pageOf(t, r)
}

func TestBadInputIsRefused(t *testing.T) {
	backwards := read("a", 0, 5, 4)
	backwards.Line = 9
	for want, calls := range map[string][]call{"has no calls": nil, "line 9: call 1 returns at 4": {backwards}} {
		_, err := history.Check(t.Context(), register(), calls, history.Options{})
		if _, ok := errors.AsType[*history.InputError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPair(t *testing.T) {
	type event = history.Event[op, int]
	start, done := event{ID: "1", Client: "a", Time: 3, Line: 1}, event{ID: "1", Return: true, Out: 4, Time: 5, Line: 2}
	calls, err := history.Pair(slices.Values([]event{start, done, start}))
	want := []call{{Client: "a", Out: 4, Start: 3, End: 5, Line: 1}, {Client: "a", Start: 3, Pending: true, Line: 1}}
	if err != nil || !slices.Equal(calls, want) {
		t.Errorf("%+v, %v", calls, err)
	}
	for want, events := range map[string][]event{
		`line 2: call "1" returns, but it never started`: {done},
		`line 1: call "1" starts again`:                  {start, start},
		`line 7: call "1" returns at 2`:                  {start, {ID: "1", Return: true, Time: 2, Line: 7}},
	} {
		if _, err := history.Pair(slices.Values(events)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMachineWithSlicesAndInternalSteps(t *testing.T) {
	type cache struct {
		items []int
		size  int `model:"effect"`
	}
	m := model.Machine[cache]{Init: []cache{{}}, Actions: []model.Action[cache]{
		{Name: "add", Do: func(s *cache) { s.items = append(s.items, 1); s.size = len(s.items) }},
		{Name: "evict", When: func(s *cache) bool { return len(s.items) > 0 }, Do: func(s *cache) { s.items = s.items[1:] }},
	}}
	explains := func(c history.Call[string, int], action string, after *cache) bool {
		return action == c.In && after.size == c.Out
	}
	calls := []history.Call[string, int]{{In: "add", Out: 1, Start: 1, End: 2}, {In: "add", Out: 1, Start: 3, End: 4}}
	for want, internal := range map[history.Verdict][]string{history.Illegal: nil, history.Legal: {"evict"}} {
		spec, err := history.FromMachine(m, explains, internal...)
		if err != nil {
			t.Fatal(err)
		}
		if r, err := history.Check(t.Context(), spec, calls, history.Options{}); err != nil || r.Verdict != want {
			t.Errorf("internal %v: %+v, %v", internal, r, err)
		}
	}
	if _, err := history.FromMachine(m, explains, "evic"); err == nil || !strings.Contains(err.Error(), `did you mean "evict"?`) {
		t.Errorf("a misspelt action gave %v", err)
	}
}
