package liveness

import (
	"context"
	"errors"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

// pollEvery is how many states a pass over the graph handles between two looks
// at its context.
const pollEvery = 1 << 16

// MarkReaching marks every state from which a marked one can be reached, which decides
// AlwaysPossible. It reads only First and To, and g may be reduced by symmetry.
func (g *Graph) MarkReaching(ctx context.Context, marked []bool) error {
	first, to := g.First, g.To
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
func (g *Graph) reverse(ctx context.Context, marked []bool, starts *raw.Buffer[int], sources *raw.Buffer[uint32]) error {
	eachEdge := func(visit func(from int, to uint32)) error {
		return each(ctx, len(marked), func(i int) {
			if !marked[i] {
				for _, j := range g.To[g.First[i]:g.First[i+1]] {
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
