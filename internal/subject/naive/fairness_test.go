package naive_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/naive"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// arrows makes an action from pairs of letters: "pq qp" goes from p to q and back.
func arrows(name, pairs string, fair model.Fairness) model.Action[rune] {
	next := map[rune]rune{}
	for pair := range strings.FieldsSeq(pairs) {
		next[rune(pair[0])] = rune(pair[1])
	}
	return model.Action[rune]{
		Name: name, Fair: fair,
		When: func(s *rune) bool { return next[*s] != 0 },
		Do:   func(s *rune) { *s = next[*s] },
	}
}

func TestFairnessAndStuttering(t *testing.T) {
	type actions = []model.Action[rune]
	var (
		unfair     model.Fairness
		unfairGo   = arrows("Go", "pq", unfair)
		fairGo     = arrows("Go", "pq", model.Weak("go"))
		idle       = arrows("Idle", "pp qq", unfair)
		fairIdle   = arrows("Idle", "pp qq", model.Weak("go"))
		flip       = arrows("Flip", "pq qp", model.Weak("flip"))
		turn       = arrows("Turn", "qr rq", model.Weak("turn"))
		weakExit   = arrows("Exit", "pd", model.Weak("exit"))
		strongExit = arrows("Exit", "pd", model.Strong("exit"))
	)
	const holds = "holds"
	for name, c := range map[string]struct {
		actions  actions
		from, to rune
		want     string // the stem, then the loop
	}{
		"no fairness, no way back":          {actions{unfairGo, idle}, 'q', 'p', "[Go] []"},
		"no fairness, no need to go":        {actions{unfairGo, idle}, 'p', 'q', "[] []"},
		"no fairness, no idling":            {actions{unfairGo}, 'p', 'q', "[] []"},
		"weak, must go":                     {actions{fairGo, idle}, 'p', 'q', holds},
		"weak, no way back":                 {actions{fairGo, idle}, 'q', 'p', "[Go] []"},
		"weak, no idling, must go":          {actions{fairGo}, 'p', 'q', holds},
		"weak, no idling, no way back":      {actions{fairGo}, 'q', 'p', "[Go] []"},
		"idling does not take a group":      {actions{fairIdle, fairGo}, 'p', 'q', holds},
		"idling does not enable a group":    {actions{fairIdle, fairGo}, 'q', 'p', "[Go] []"},
		"a weak exit can be dodged":         {actions{flip, weakExit}, 'p', 'd', "[] [Flip Flip]"},
		"a strong exit cannot":              {actions{flip, strongExit}, 'p', 'd', holds},
		"a parallel edge keeps its group":   {actions{arrows("B", "pq", unfair), fairGo}, 'p', 'q', holds},
		"an inner cycle escapes the strong": {actions{flip, strongExit, turn}, 'p', 'd', "[Flip] [Turn Turn]"},
	} {
		t.Run(name, func(t *testing.T) {
			m := model.Machine[rune]{Init: []rune{'p'}, Actions: c.actions}
			props := []invariants.Property[rune]{
				invariants.LeadsTo("leads", func(s *rune) bool { return *s == c.from }, func(s *rune) bool { return *s == c.to }),
			}
			verdict := invariants.Violated
			if c.want == holds {
				verdict = invariants.Proved
			}
			for who, check := range map[string]func(context.Context, model.Machine[rune], []invariants.Property[rune], explore.Options) (*explore.Result, error){
				"search": explore.Check[rune], "naive": naive.Check[rune],
			} {
				r, err := check(t.Context(), m, props, explore.Options{})
				if err != nil {
					t.Fatal(err)
				}
				replays(t, m, props, r)
				if r.Verdict != verdict {
					t.Fatalf("%s: %v, want %s", who, r.Verdict, c.want)
				}
				if trace := r.Properties[0].Trace; trace != nil && who == "search" {
					if got := fmt.Sprint(trace.Actions()[:*trace.Loop], trace.Actions()[*trace.Loop:]); got != c.want {
						t.Errorf("the lasso is %s, want %s", got, c.want)
					}
				}
			}
		})
	}
}
