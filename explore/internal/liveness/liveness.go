// Package liveness decides the properties that need the whole state graph. [Find]
// searches for a fair run that breaks "p leads to q", with weak and strong fairness by
// group and stuttering as in TLA+.
//
// Such a run reaches p, and then stays forever among states without q: in the end
// within one strongly connected component of those. Find looks for a fair component,
// as in the Emerson-Lei test for Streett conditions (components.go). Going round all of
// a component starves a group that it never takes, if that is weak and enabled in
// every state, or strong and enabled in any (tally.go).
//
//   - If no group starves, the component is fair. It may be one state, since a run may
//     stutter forever.
//   - If a weak group starves, it does so in every part of the component too.
//   - If only strong groups starve, a fair run must avoid the states that enable them.
//     Those are removed, and the rest is split again. The groups are enabled nowhere
//     in the rest, so a state is split at most once more than there are groups.
//
// The other kinds of liveness are the same search with another [Wait].
//
// The counterexample is a lasso: a shortest stem into a fair component, and a cycle in
// it that satisfies one starved group after another (lasso.go). Nothing recurses, and
// time is linear in the graph for a given number of groups.
package liveness

import (
	"context"
	"fmt"
	"reflect"

	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/model"
)

// BytesPerState is about the most memory that [Find] needs beside the graph.
const BytesPerState = 56

// A Graph is every reachable state and transition of a machine, with no
// symmetry reduction. States are numbered from 0, and are fewer than 1<<31.
// Self-loops may be left out; parallel edges may not, since they may belong to
// different groups.
type Graph struct {
	Inits []uint32
	// The edges of state s are those from First[s] up to First[s+1].
	First  []int64
	To     []uint32
	Action []uint32 // an index into the actions that [NewFairness] is given
}

// Fairness is what a machine assumes of its actions.
type Fairness struct {
	groupOf []int32 // by action; noGroup for an action with no fairness
	strong  []bool  // by group
}

const noGroup = -1

// NewFairness collects the groups of actions. It is an error for one group to
// be of two kinds.
func NewFairness[S any](actions []model.Action[S]) (Fairness, error) {
	f := Fairness{groupOf: make([]int32, len(actions))}
	groups, kinds := map[instance.Group]int32{}, map[string]model.Fairness{}
	types := map[string]reflect.Type{}
	for i := range actions {
		a := &actions[i]
		key, fair := instance.GroupOf(a)
		if !fair {
			f.groupOf[i] = noGroup
			continue
		}
		if first, known := kinds[key.Name]; known && first != a.Fair {
			both := "both weak and strong"
			if first.IsStrong() == a.Fair.IsStrong() {
				both = "fair both per argument and as a whole"
			}
			return Fairness{}, fmt.Errorf("the fairness group %q is %s (see action %q); make it one or the other, or use two groups", key.Name, both, a.Name)
		}
		if first := types[key.Name]; first != nil && first != key.Type {
			return Fairness{}, fmt.Errorf("the fairness group %q is per argument, but has arguments of both %v and %v (see action %q); give them one type, or use two groups", key.Name, first, key.Type, a.Name)
		}
		kinds[key.Name], types[key.Name] = a.Fair, key.Type
		group, known := groups[key]
		if !known {
			group = int32(len(f.strong))
			groups[key], f.strong = group, append(f.strong, a.Fair.IsStrong())
		}
		f.groupOf[i] = group
	}
	return f, nil
}

// A Lasso is a run that ends in a loop.
type Lasso struct {
	Init    int // an index into Graph.Inits
	Actions []uint32
	// Loop is the number of actions before the cycle. If it is len(Actions),
	// the run stands still forever.
	Loop int
}

// A Wait describes the runs that break a property: P holds, and Q never does from then on.
type Wait struct {
	P, Q func(state uint32) bool
	// FromStart counts P only in a run's first state.
	FromStart bool
	// Recurs, if set, must also hold again and again.
	Recurs func(state uint32) bool
}

// Find returns a fair run that waits forever, or nil if there is none. No such run has a
// shorter stem, and equal input gives the same run. An error is that of ctx, or of the system's memory.
func Find(ctx context.Context, g *Graph, fair Fairness, w Wait) (*Lasso, error) {
	s := &search{Graph: g, Fairness: fair, Wait: w, ctx: ctx}
	if w.Recurs == nil {
		s.Recurs = func(uint32) bool { return true }
	}
	if len(g.First) < 2 {
		return nil, nil
	}
	if found := s.findFairComponents(); !found || s.err != nil {
		return nil, s.err
	}
	lasso, entry := s.stem()
	if lasso != nil {
		lasso.Actions = append(lasso.Actions, s.cycle(entry)...)
	}
	if s.err != nil {
		return nil, s.err
	}
	return lasso, nil
}

type search struct {
	*Graph
	Fairness
	Wait
	// component is, for a state on a fair cycle without q, a number from 1 that
	// it shares with the rest of its component; 0 for any other.
	component []uint32

	ctx   context.Context
	ticks uint
	err   error
}

func (s *search) states() int { return len(s.First) - 1 }

// interrupted is called once for each unit of work, and looks at the context
// now and then.
func (s *search) interrupted() bool {
	const period = 1 << 14
	if s.ticks%period == 0 && s.err == nil {
		s.err = s.ctx.Err()
	}
	s.ticks++
	return s.err != nil
}

// groupOfEdge returns the group that edge e from state takes. A self-loop
// takes none, nor does it show that one is enabled.
func (s *search) groupOfEdge(state uint32, e int64) int32 {
	if s.To[e] == state {
		return noGroup
	}
	return s.groupOf[s.Action[e]]
}
