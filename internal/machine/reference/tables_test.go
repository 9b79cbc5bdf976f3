package reference

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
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
	for _, style := range []Style{Careful, Reckless} {
		for flags, m := range manyMachines(style, 2**machines) {
			source, err := oneFile(m).load()
			if err != nil {
				continue
			}
			p := source.(*machine.Source).Program()
			same := map[int]func(*packed.Program, tally) error{
				1: sameAsNaive[packed.Words1], 2: sameAsNaive[packed.Words2], 4: sameAsNaive[packed.Words4], 16: sameAsNaive[packed.Words16],
			}[p.Words()]
			if same == nil {
				continue
			}
			if err := same(p, seen); err != nil {
				t.Fatalf("%s: %v\n%s", flags, err, m)
			}
		}
	}
	seen.expect(t, "complete", "failed", "limited")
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
