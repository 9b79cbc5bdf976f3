package search

import (
	"context"
	"errors"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
)

// pollEvery is how many states a pass over the graph handles between two looks
// at its context.
const pollEvery = 1 << 16

// checkPossible decides AlwaysPossible property p on the complete graph.
func (s *Search[S]) checkPossible(p int) *Finding {
	g := s.graph
	if !s.hasRoom(g.first.Bytes()*3/2 + g.to.Bytes()) {
		return &Finding{Undecided: s.gaveUp(store.ErrMemory)}
	}
	reaches := g.marks[p][0].Items
	if err := g.spreadBackwards(s.Context, reaches); err != nil {
		return &Finding{Undecided: s.gaveUp(err)}
	}
	if trapped := slices.Index(reaches, false); trapped >= 0 {
		return s.trace(&event{state: trapped, action: noAction}, p)
	}
	return nil
}

// spreadBackwards marks every state from which a marked one can be reached.
func (g *graph) spreadBackwards(ctx context.Context, marked []bool) error {
	first, to := g.first.Items, g.to.Items
	// Most edges lead to later states, so one sweep from the end marks many, and
	// only the edges between the rest need to be reversed.
	err := each(ctx, len(marked), func(i int) {
		i = len(marked) - 1 - i
		marked[i] = marked[i] || slices.ContainsFunc(to[first[i]:first[i+1]], func(j uint32) bool { return marked[j] })
	})
	if err != nil || !slices.Contains(marked, false) {
		return err
	}
	var starts raw.Buffer[int]
	var sources, queue raw.Buffer[uint32]
	defer starts.Free()
	defer sources.Free()
	defer queue.Free()
	if err := errors.Join(g.reverse(ctx, marked, &starts, &sources), queue.Grow(len(marked))); err != nil {
		return err
	}
	for i, is := range marked {
		if is {
			queue.Items = append(queue.Items, uint32(i))
		}
	}
	for head := 0; head < len(queue.Items); head++ {
		if head%pollEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		j := queue.Items[head]
		for _, i := range sources.Items[starts.Items[j]:starts.Items[j+1]] {
			if !marked[i] {
				marked[i], queue.Items = true, append(queue.Items, i)
			}
		}
	}
	return nil
}

// reverse lists, for each state, the unmarked states with an edge to it.
func (g *graph) reverse(ctx context.Context, marked []bool, starts *raw.Buffer[int], sources *raw.Buffer[uint32]) error {
	eachEdge := func(visit func(from int, to uint32)) error {
		return each(ctx, len(marked), func(i int) {
			if !marked[i] {
				for _, j := range g.to.Items[g.first.Items[i]:g.first.Items[i+1]] {
					visit(i, j)
				}
			}
		})
	}
	if err := starts.Resize(len(marked) + 1); err != nil {
		return err
	}
	at := starts.Items
	if err := eachEdge(func(_ int, to uint32) { at[to]++ }); err != nil {
		return err
	}
	for j := range marked {
		at[j+1] += at[j]
	}
	if err := sources.Resize(at[len(marked)]); err != nil {
		return err
	}
	return eachEdge(func(from int, to uint32) {
		at[to]--
		sources.Items[at[to]] = uint32(from)
	})
}

// each calls visit for 0 to n-1, unless ctx ends first.
func each(ctx context.Context, n int, visit func(i int)) error {
	for i := range n {
		if i%pollEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		visit(i)
	}
	return nil
}
