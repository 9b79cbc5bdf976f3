package product

import (
	"context"
	"strconv"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// searches has one for each size of state.
var searches = map[int]func(context.Context, *product, []state, explore.Options) (*explore.Result, error){
	1: search[packed.Words1], 2: search[packed.Words2], 4: search[packed.Words4],
	16: search[packed.Words16], 64: search[packed.Words64], 320: search[packed.Words320],
}

// A flat is a [state] with no slices, which the search stores faster. S fits both sides.
type flat[S packed.Words] struct {
	Base, Candidate S
	Pending         resultSet
	Differs         bool `model:"effect"`
}

// view shares its words with f.
func (f *flat[S]) view() state {
	return state{[2]packed.State{packed.StateOf(&f.Base), packed.StateOf(&f.Candidate)}, f.Pending}
}

func (f *flat[S]) set(s state) {
	copy(packed.StateOf(&f.Base), s.Sides[base])
	copy(packed.StateOf(&f.Candidate), s.Sides[candidate])
	f.Pending = s.Pending
}

// search looks for a move at which the sides differ. An action's name is its move's index.
func search[S packed.Words](ctx context.Context, p *product, starts []state, o explore.Options) (*explore.Result, error) {
	m := model.Machine[flat[S]]{Name: p.programs[candidate].Machine.Name, Init: make([]flat[S], len(starts)), Fields: []model.Field[flat[S]]{}}
	for i, s := range starts {
		m.Init[i].set(s)
	}
	for i := range p.moves {
		each := &p.moves[i]
		m.Actions = append(m.Actions, model.Action[flat[S]]{
			Name: strconv.Itoa(i),
			When: func(f *flat[S]) bool {
				s := f.view()
				return each.enabled(&s, base) || each.enabled(&s, candidate)
			},
			Do: func(f *flat[S]) {
				s := f.view()
				f.Differs = p.take(each, &s) != nil
				f.set(s)
			},
		})
	}
	alike := invariants.Step("alike", func(_ *flat[S], _ string, after *flat[S]) bool { return !after.Differs })
	return explore.Check(ctx, m, []invariants.Property[flat[S]]{alike}, o)
}
