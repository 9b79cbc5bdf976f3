package packed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// compile takes a file's tables. Its first line is line 3.
func compile(tables string) (*Program, error) {
	chain, err := lang.LoadMachine("m.toml", lang.Stored([]lang.Source{{Name: "m.toml", Text: "format = 2\nmachine = \"m\"\n" + tables}}))
	if err != nil {
		return nil, err
	}
	m, err := lang.CheckMachine(chain, true)
	if err != nil {
		return nil, err
	}
	return Compile(m)
}

func mustCompile(t *testing.T, tables string) *Program {
	t.Helper()
	p, err := compile(tables)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	var doubling, handlers strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, "g%d = \"g%d == !g%[2]d\"\n", i+1, i)
		fmt.Fprintf(&handlers, "h%d = [\"run h%d\", \"run h%[2]d\"]\n", i+1, i)
	}
	for tables, want := range map[string]string{
		"[state]\na = \"[0..9999]0..3\"\n[events.e]":                                                               "m.toml:4:1: with state.a, the machine needs more than 16384 bits for its state",
		"[effects]\na = \"[0..4096]bool\"\n[events.e]":                                                             "m.toml:4:1: with effects.a, the machine needs more than",
		"[events.e]\n[calls.c]\nargs = [\"x: 0..99999999\"]\noutcomes = [\"a\"]\nlate = true":                      "m.toml:4:8: with calls.c, the machine needs more than",
		"[events.e]\nargs = [\"a: 0..999999999\", \"b: 0..999999999\", \"c: 0..99\"]":                              "m.toml:3:9: with events.e, the machine has more than 50000 actions",
		"[events.e]\ndo = [\"call c for i in 0..40\"]\n[calls.c]\noutcomes = [\"a\", \"b\"]":                       "m.toml:3:9: the calls of one step here can be answered in more than 50000 ways",
		"[state]\na = { type = \"[0..40]bool\", start = \"any\" }\n[events.e]":                                     "m.toml:4:1: with the start of a, the machine has more than 100000 initial states",
		"[state]\nx = \"0..9\"\n[events.e]\n[invariants]\ni = \"all(a in 0..9999, all(b in 0..9999, a + b > x))\"": "m.toml:7:1: this takes the machine past 1000000 operations",
		"[state]\nx = \"bool\"\n[events.e]\ndo = [\"x = true for i in 0..999999999999\"]":                          "m.toml:6:8: this takes the machine past 1000000 operations",
		"[state]\ng0 = \"bool\"\n[events.e]\nwhen = \"g60\"\n[gates]\n" + doubling.String():                        "m.toml:6:9: this takes the machine past 1000000 operations",
		"[events.h60]\n[on]\nh0 = []\n" + handlers.String():                                                        "on.h16 goes through more than 100000 steps",
		"[state]\ng0 = \"bool\"\n[events.e]\n[gates]\n" + doubling.String():                                        "this takes the machine past 1000000 operations",
		"[state]\na = { type = \"0..3\", start = \"any\" }\nb = { type = \"0..2\", start = \"a\" }\n[events.e]":    "m.toml:5:31: at the start, b would become 3, outside its range 0..2",
	} {
		if _, err := compile(tables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s:\n got %v\nwant %s", tables, err, want)
		}
	}
}

func TestAMachineAtTheLimitsCompiles(t *testing.T) {
	p := mustCompile(t, `[state]
a = "[0..8191]0..3"
[events.e]
args = ["i: 0..8191", "v: 0..3"]
when = "a[i] != v"
do = ["a[i] = v"]
[invariants]
i = "all(i in 0..99, all(j in 0..99, a[i] == 0 || a[j] != 3))"`)
	if p.Words() != 320 || len(p.Actions) != 32768 {
		t.Errorf("got %d words and %d actions", p.Words(), len(p.Actions))
	}
}

func TestNeighboursOnOneWordMerge(t *testing.T) {
	a := mustCompile(t, `[state]
phase = ["idle", "busy", "done"]
seen = "[0..8]bool"
[events.e]
when = "phase == busy && all(i in 0..8, seen[i] == (i != 3))"
do = ["phase = done", "seen[i] = false for i in 0..8 if i % 2 == 0"]`).Actions[0]
	if g := a.guard; g.kind != opTest || g.next != accept || g.other != reject {
		t.Errorf("the guard is %+v, want one test", g)
	}
	if b := a.body; b.kind != opMark || b.next.kind != opSet || b.next.next != accept {
		t.Errorf("the body is %+v, want a mark and one set", b.next)
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	m, properties := Bind[Words4](mustCompile(t, `[types]
worker = { interchangeable = 3 }
[state]
owner = { type = "worker", start = "any" }
load = "[worker]0..5"
copy = "[worker]0..5"
[truth]
rises = "0..9"
[effects]
worked = "bool"
[events.work]
args = ["w: worker"]
when = "load[owner] < 5"
[calls.ask]
args = ["who: worker"]
outcomes = ["yes", "no"]
late = true
fair = "weak"
[on]
work = ["new_tag ask", "call ask(owner)", "owner = w", "copy = load"]
ask_result = ["load[who] = (load[who] + 1) % 5 if outcome == yes", "worked = true"]
[watch]
count = ["rises = min(9, rises + count(w in worker, load[w] > before(load[w])))"]
[invariants]
step = "implies(worked && did(work), rises >= before(rises))"
state = "implies(rises > 7, load != copy)"`))
	before, after, steps := &m.Init[0], new(Words4), 0
	allocations := testing.AllocsPerRun(10, func() {
		for _, a := range m.Actions {
			if !a.When(before) {
				continue
			}
			*after, steps = *before, steps+1
			a.Do(after)
			for _, p := range properties {
				if state, step, _ := p.Funcs(); state != nil && !state(after) || step != nil && !step(before, a.Name, after) {
					t.Errorf("%s breaks %s", a.Name, p.Info().Name)
				}
			}
		}
	})
	if allocations != 0 || steps == 0 {
		t.Errorf("%d steps made %v allocations in each run", steps, allocations)
	}
}
