package text

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/model"
)

func TestCounterexample(t *testing.T) {
	want := `
no-stranger is violated in 3 steps
  Promise  Only a checked badge opens the door.
  Problem  The door opened for a badge that nobody checked.

  0. At the start
       the door believes  asked = false
       what is true       badge = none
  1. swipe(staff)  A staff badge is swiped.
       the door believes  asked → true
       what is true       badge: none → staff
  2. swap
       what is true       badge: staff → stranger
  3. answer(yes)   The server's answer arrives. (answers step 1)
       the door believes  asked → false
       effects            unlocked

  standard:6:24
    6 │ answer = ["remember", "unlock if open"]
      │                        ^^^^^^^^^^^^^^ unlocks the door
  doors/front door.toml:5:9
    5 │ open = "answered"
      │         ^^^^^^^^ open is true for any badge
`
	if diff := cmp.Diff(want, "\n"+String(sample.Counterexample())); diff != "" {
		t.Error(diff)
	}
}

func TestAStepSaysWhereItsMessageComesFrom(t *testing.T) {
	got := String(sample.Protocol())
	for _, want := range []string{
		"1. deliver(hello) (in flight at the start)\n  2. grant\n", "4. deliver(open) (sent in step 2)\n", "5. deliver(open) (duplicate, sent in step 2)\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestLassos(t *testing.T) {
	looping, still := String(sample.Lasso(1)), String(sample.Lasso(3))
	for _, want := range []string{"by a run that never ends", "↻ The loop begins.\n  2. ", "↻ Back to step 2: steps 2 to 3 can repeat forever."} {
		if !strings.Contains(looping, want) {
			t.Errorf("no %q in:\n%s", want, looping)
		}
	}
	if !strings.Contains(still, "stay in this state forever") || strings.Contains(still, "loop begins") {
		t.Errorf("a run that stands still:\n%s", still)
	}
	if brief := Brief(sample.Lasso(1)); strings.Count(brief, " → loop: ") != 1 || !strings.HasSuffix(brief, "back to step 2, forever") {
		t.Errorf("Brief = %q", brief)
	}
}

func TestBriefSaysWhatItLeavesOut(t *testing.T) {
	if brief := Brief(sample.Long(2012, 1)); strings.Count(brief, "→") != 12 || !strings.Contains(brief, "(2,000 more)") {
		t.Errorf("Brief = %q", brief)
	}
}

func TestLinesFitTheWidth(t *testing.T) {
	for width := 60; width <= 100; width++ {
		var b strings.Builder
		if err := Write(&b, sample.Counterexample(), Options{Width: width, Indent: 2, Full: true}); err != nil {
			t.Fatal(err)
		}
		if lines := strings.Count(b.String(), "\n"); lines <= len(sample.Counterexample().Steps) {
			t.Fatalf("only %d lines at width %d", lines, width)
		}
		for line := range strings.SplitSeq(b.String(), "\n") {
			if utf8.RuneCountInString(line) > width {
				t.Errorf("longer than %d: %q", width, line)
			}
		}
	}
}

func TestOnlyTheChangedPartsOfAValueShow(t *testing.T) {
	entries := func(kind model.ValueKind, pairs ...model.Value) model.Value {
		v := model.Value{Kind: kind}
		for i := 0; i < len(pairs); i += 2 {
			v.Keys, v.Items = append(v.Keys, pairs[i]), append(v.Items, pairs[i+1])
		}
		return v
	}
	a, b, c, one, two := model.Text("a"), model.Text("b"), model.Text("c"), model.Int(1), model.Int(2)
	var long []model.Value
	for i := range int64(500) {
		long = append(long, model.Int(i))
	}
	for _, test := range []struct {
		old, now model.Value
		want     string
	}{
		{model.List(one, one), model.List(one, two), "x[1]: 1 → 2"},
		{model.List(one), model.List(one, two), "x: [1] → [1, 2]"},
		{model.List(long...), model.List(slices.Concat(long, []model.Value{a})...), "x[500] added: a"},
		{model.List(long...), model.List(slices.Concat(long[:7], []model.Value{a}, long[7:])...), "x[7] added: a"},
		{model.List(long...), model.List(long[1:]...), "x[0] removed: 0"},
		{model.List(long[:499]...), model.List(long[1:]...), "x[0] removed: 0; x[498] added: 499"},
		{model.List(model.List(long...)), model.List(model.List(long[:499]...)), "x[0][499] removed: 499"},
		{model.Value{}, model.Bool(true), "x: nil → true"},
		{entries(model.RecordValue, a, one, b, model.List(a)), entries(model.RecordValue, a, one, b, model.List(c)), "x.b[0]: a → c"},
		{entries(model.MapValue, a, one, b, one), entries(model.MapValue, b, two, c, one), "x[b]: 1 → 2; x[c] added: 1; x[a] removed"},
	} {
		var got []string
		for _, item := range describeChange("x", test.old, test.now) {
			got = append(got, item.String())
		}
		if strings.Join(got, "; ") != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestNamesStayTextAtEveryWidth(t *testing.T) {
	for _, name := range append(escapetest.Names(), "a few words and then ::error::x") {
		for width := 24; width < 70; width++ {
			var b strings.Builder
			if err := Write(&b, sample.NamedTrace(name), Options{Width: width}); err != nil {
				t.Fatal(err)
			}
			escapetest.CheckShown(t, b.String(), name)
		}
	}
}
