package reference

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/bitwise"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject/naive"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// The search decides a compiled machine's guards by tables, prunes its moves and remembers its
// invariants. The naive search calls every function on every state.
func TestTheSearchsShortcutsChangeNothing(t *testing.T) {
	t.Parallel()
	seen := tally{}
	files := map[string]string{}
	for _, name := range []string{"ticket", "german", "twophase"} {
		text, err := os.ReadFile(fmt.Sprintf("../../../examples/%s/%[1]s.toml", name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(text)
	}
	for _, style := range []Style{Careful, Reckless} {
		for flags, m := range manyMachines(style, *machines) {
			files[fmt.Sprint(style, " ", flags)] = m.String()
		}
	}
	bySize := map[int]func(*packed.Program, tally) error{
		1: sameAsNaive[packed.Words1], 2: sameAsNaive[packed.Words2], 4: sameAsNaive[packed.Words4], 16: sameAsNaive[packed.Words16],
	}
	for name, text := range files {
		source, err := layout{file: text}.load()
		if err != nil { // a reckless one may be refused
			continue
		}
		if p := source.(*machine.Source).Program(); bySize[p.Words()] != nil {
			if err := bySize[p.Words()](p, seen); err != nil {
				t.Fatalf("%s: %v\n%s", name, err, text)
			}
		}
	}
	seen.expect(t, "complete", "failed", "limited", "mixed states")
}

func sameAsNaive[S packed.Words](p *packed.Program, seen tally) error {
	m, all := packed.Bind[S](p)
	m.Symmetries = nil
	// Any other kind of property turns some shortcut off.
	ofStates := slices.DeleteFunc(slices.Clone(all), func(p invariants.Property[S]) bool {
		return !slices.Contains([]invariants.Kind{invariants.KindAlways, invariants.KindSometimes, invariants.KindNoDeadlock}, p.Info().Kind)
	})
	for _, props := range [][]invariants.Property[S]{ofStates, all} {
		want, r, err := visited(naive.Visit[S], m, props)
		got, _, otherErr := visited(explore.Visit[S], m, props)
		if err != nil || otherErr != nil || got != want {
			return fmt.Errorf("got %.600s, %v\nwant %.600s, %v", got, otherErr, want, err)
		}
		seen.note("complete", r.Complete)
		seen.note("failed", r.Failure != nil)
		seen.note("limited", !r.Complete && r.Failure == nil)
	}
	return keepsToFootprints(m, seen)
}

// keepsToFootprints tests what a pruned move rests on, since a wrong one seldom loses a state: where two states
// agree in what an action is said to read, it does the same in both, and changes only what it is said to write.
func keepsToFootprints[S packed.Words](m model.Machine[S], seen tally) error {
	var states []S
	if _, err := naive.Visit(context.Background(), m, nil, explore.Options{MaxStates: 100}, func(s *S) { states = append(states, *s) }); err != nil {
		return err
	}
	for _, a := range m.Actions {
		said := hidden.In(&m).Actions[[2]bitwise.Func{bitwise.FuncOf[S](a.When), bitwise.FuncOf[S](a.Do)}]
		step := func(s S) (after S, outcome string) {
			defer func() {
				if recover() != nil {
					after, outcome = s, "fails"
				}
			}()
			if after = s; a.When != nil && !a.When(&s) {
				return s, "is disabled"
			}
			a.Do(&after)
			return after, "runs"
		}
		for i := 0; i < len(states) && said != nil; i++ {
			s, mixed := states[i], states[(7*i+len(states)/2)%len(states)]
			for w, reads := range said.Reads {
				packed.StateOf(&mixed)[w] ^= (packed.StateOf(&mixed)[w] ^ packed.StateOf(&s)[w]) & reads
			}
			after, outcome := step(s)
			afterMixed, outcomeMixed := step(mixed)
			for w, writes := range said.Writes {
				changed, changedMixed := packed.StateOf(&s)[w]^packed.StateOf(&after)[w], packed.StateOf(&mixed)[w]^packed.StateOf(&afterMixed)[w]
				if outcome != outcomeMixed || changed&^writes != 0 || (packed.StateOf(&after)[w]^packed.StateOf(&afterMixed)[w])&(changed|changedMixed) != 0 {
					return fmt.Errorf("%s, with %+v, %s in %x and %s in %x", a.Name, said, outcome, s, outcomeMixed, mixed)
				}
			}
			seen.note("mixed states", !slices.Equal(packed.StateOf(&s), packed.StateOf(&mixed)))
		}
	}
	return nil
}

type visit[S any] func(context.Context, model.Machine[S], []invariants.Property[S], explore.Options, func(*S)) (*explore.Result, error)

// visited returns, as text, all of a search that does not depend on how it was made.
func visited[S any](search visit[S], m model.Machine[S], props []invariants.Property[S]) (string, *explore.Result, error) {
	var states []S
	r, err := search(context.Background(), m, props, explore.Options{MaxStates: int64(*maxSteps), Workers: 2}, func(s *S) { states = append(states, *s) })
	if err != nil {
		return "", nil, err
	}
	if r.Failure != nil {
		return fmt.Sprint("fails after ", r.Failure.Trace.Actions()), r, nil
	}
	text := fmt.Sprintln(r.States, r.Transitions, r.Depth, r.Unfired)
	for _, o := range r.Properties {
		if text += fmt.Sprintln(o.Name, o.Verdict); o.Trace != nil && o.Trace.Loop == nil {
			text += fmt.Sprintln(o.Trace.Init, o.Trace.Actions())
		}
	}
	order, err := json.Marshal(states)
	return text + string(order), r, err
}
