package lang_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/testkit/casetest"
)

// The tests' host is a door with a badge reader.
type op uint8

const (
	beep op = iota + lang.Clear + 1
	unlock
	scan
)

const (
	onPush lang.Scope = 1 << iota
	onScanned
	inLamp
)

const doorPolicy = `latches = ["armed"]
door.delay_s = 1
gates.free = "shut && !armed"
gates.lamp = "free"
on.push = ["scan"]
on.scanned = ["unlock if known"]
`

var door = &lang.Vocabulary{
	FirstLatch: 8, MaxLatches: 2, Reserved: []string{"angle"}, ExampleStep: "beep",
	Builtins: func() []lang.Builtin {
		return []lang.Builtin{{Name: "door", Source: lang.Source{Name: "door.toml", Builtin: true, Text: doorPolicy}}}
	},
	Settings: []lang.Setting{
		{Key: "door.delay_s", Required: true, Check: func(v lang.Value) error { return lang.WantKind("delay_s", v, tomldoc.Number) }},
		{Key: "door.sensors", Choices: []string{"hinge", "frame"}, Item: "sensor"},
	},
	Facts: []lang.Fact{
		{Name: "shut", Var: 0, Scope: lang.Anywhere},
		{Name: "dark", Var: 1, Scope: lang.Anywhere},
		{Name: "known", Var: 2, Scope: onScanned},
		{Name: "opened", Var: 3, Scope: lang.Invariants, Effect: true},
	},
	Functions: []lang.Function{{Name: "same", Parameters: []string{"a", "b"}, Scope: lang.Anywhere,
		Compile: func(args []bdd.Cond) (bdd.Cond, error) { return bdd.Iff(args[0], args[1]), nil }}},
	Outputs: []lang.Output{{Name: "lamp", Place: inLamp}},
	Events:  []string{"push", "scanned"},
	Steps: []lang.StepKind{
		lang.Require:  {Name: "require", Argument: "EXPR", Scope: lang.Anywhere},
		lang.Run:      {Name: "run", Argument: "HANDLER", Scope: lang.Anywhere},
		lang.SwitchTo: {Name: "switch_to", Argument: "HANDLER", Scope: lang.Anywhere},
		lang.Set:      {Name: "set", Argument: "LATCH", Scope: lang.Anywhere},
		lang.Clear:    {Name: "clear", Argument: "LATCH", Scope: lang.Anywhere},
		beep:          {Name: "beep", Scope: lang.Anywhere},
		unlock:        {Name: "unlock", Scope: lang.Anywhere, CanFail: true},
		scan:          {Name: "scan", Scope: onPush, Result: "scanned"},
	},
	Describe: func(s lang.Scope) string {
		return map[lang.Scope]string{onPush: "push", onScanned: "scanned", lang.Invariants: "[invariants]"}[s]
	},
	Forbid: func(_, step int, earlier []int) string {
		if op(step) == scan && earlier[scan] > 0 {
			return "one scan is enough"
		}
		return ""
	},
}

const head = `extends = "door"`

func compile(text string) (*lang.Program[op], error) {
	chain, err := door.Load(casetest.File, door.Files(func(path string) (string, error) {
		if path != casetest.File {
			return "", fs.ErrNotExist
		}
		return text, nil
	}))
	if err != nil {
		return nil, err
	}
	return lang.Compile[op](door, casetest.File, chain.Entries, true)
}

func TestCases(t *testing.T) {
	casetest.Run(t, "testdata/cases.txt", head, func(text string) error {
		_, err := compile(text)
		return err
	})
}

// answers is a world that says at random whether a condition holds or a step fails, and
// notes each step that it is asked about.
type answers struct {
	*rand.Rand
	reached []int
}

func (a *answers) reach(step *lang.Step[op]) (holds, fails bool) {
	a.reached = append(a.reached, step.Index)
	return step.When == nil || a.IntN(3) > 0, step.Op == unlock && a.IntN(2) == 0
}

// byRecursion runs a handler as the manual describes it.
func (a *answers) byRecursion(h *lang.Handler[op]) {
	for i := range h.Steps {
		step := &h.Steps[i]
		holds, fails := a.reach(step)
		if holds && step.Target != nil {
			a.byRecursion(step.Target)
		}
		if !holds && step.Op == lang.Require || holds && (fails || step.Op == lang.SwitchTo) {
			return
		}
	}
}

func (a *answers) byJumps(code lang.Code[op]) {
	for next := 0; next < len(code); {
		in := code[next]
		switch holds, fails := a.reach(in.Step); {
		case !holds:
			next = in.Else
		case fails:
			next = in.Failed
		default:
			next = in.Then
		}
	}
}

func TestCodeTakesTheStepsThatARecursiveInterpreterDoes(t *testing.T) {
	const handlers = 4
	r, longest := rand.New(rand.NewPCG(1, 2)), 0
	for range 200 {
		text := head + "\non.push = ['run h0', 'run h1', 'run h2', 'run h3']\n"
		for h := range handlers {
			kinds := []string{"beep", "beep if dark", "unlock", "unlock if dark", "require shut"}
			for callee := h + 1; callee < handlers; callee++ {
				kinds = append(kinds, strings.Split(fmt.Sprintf("run h%d,run h%[1]d if dark,switch_to h%[1]d,switch_to h%[1]d if dark", callee), ",")...)
			}
			text += fmt.Sprintf("on.h%d = [", h)
			for range r.IntN(5) {
				text += "'" + kinds[r.IntN(len(kinds))] + "', "
			}
			text += "]\n"
		}
		p, err := compile(text)
		if err != nil {
			t.Fatal(err)
		}
		for seed := range uint64(20) {
			want, got := answers{Rand: rand.New(rand.NewPCG(seed, 0))}, answers{Rand: rand.New(rand.NewPCG(seed, 0))}
			want.byRecursion(p.Events[0])
			got.byJumps(lang.CodeOf(p.Events[0]))
			if !slices.Equal(got.reached, want.reached) {
				t.Fatalf("%s\nreached %v, want %v", text, got.reached, want.reached)
			}
			longest = max(longest, len(want.reached))
		}
	}
	if longest < 20 {
		t.Errorf("the longest run has only %d steps", longest)
	}
}
