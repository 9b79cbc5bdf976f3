package naive_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/naive"
	"github.com/latebrake-tools/modelcheck/model"
)

const peers = 3

// A ring is peers that all run one random program, with a token that one holds.
type ring struct {
	local  [peers]uint8
	holder uint8
	effect uint8 `model:"effect"`
}

// view is what peer i sees. It tells neighbours apart only if ordered is set.
func (r *ring) view(i int, ordered bool) int {
	left, right := int(r.local[(i+1)%peers]), int(r.local[(i+2)%peers])
	if !ordered && left > right {
		left, right = right, left
	}
	view := int(r.local[i]) + 4*left + 16*right
	if int(r.holder) == i {
		view += 64
	}
	return view
}

func (r *ring) rename(to [peers]int) {
	old := *r
	for i, j := range to {
		r.local[j] = old.local[i]
	}
	r.holder = uint8(to[old.holder])
}

// ringMachine is symmetric under rotation, and unless ordered under every renaming.
func ringMachine(p plan, ordered bool) model.Machine[ring] {
	m := model.Machine[ring]{Symmetries: []func(*ring){func(r *ring) { r.rename([peers]int{1, 2, 0}) }}}
	if !ordered {
		m.Symmetries = append(m.Symmetries, func(r *ring) { r.rename([peers]int{1, 0, 2}) })
	}
	for _, n := range p.Inits {
		m.Init = append(m.Init, ring{local: [peers]uint8{uint8(n % 4), uint8(n / 4 % 4)}, holder: uint8(n % peers)})
	}
	for k, a := range p.Actions {
		for i := range peers {
			m.Actions = append(m.Actions, model.Action[ring]{
				Name: fmt.Sprintf("a%d(%d)", k, i), Fair: fairness[a.Fair],
				When: func(r *ring) bool { return a.When.has(r.view(i, ordered)) },
				Do: func(r *ring) {
					roll := mix(a.Seed, r.view(i, ordered))
					if r.local[i], r.effect = uint8(roll%4), uint8(roll>>8%3); roll>>16%4 == 0 {
						r.holder = uint8(i)
					}
				},
			})
		}
	}
	return m
}

// orbit returns a number that two states share exactly when renamings join them.
func orbit(r ring, symmetries []func(*ring)) int {
	members, least := []ring{r}, 1<<30
	for i := 0; i < len(members); i++ {
		least = min(least, members[i].view(0, true)*peers+int(members[i].holder))
		for _, rename := range symmetries {
			next := members[i]
			if rename(&next); !slices.Contains(members, next) {
				members = append(members, next)
			}
		}
	}
	return least
}

func TestSymmetryKeepsVerdictsAndCountsOrbits(t *testing.T) {
	// A step property of a plan reads the action's second letter, which is the same for all peers.
	count := tally(t, kinds)
	rapid.Check(t, func(t *rapid.T) {
		p, ordered := drawPlan(t, []int{16}, kinds), rapid.Bool().Draw(t, "ordered")
		m := ringMachine(p, ordered)
		props := propertiesOf(p, body[ring]{
			node:   func(r *ring) int { return r.view(int(r.holder), ordered) },
			effect: func(r *ring) *uint8 { return &r.effect },
		})
		orbits := map[int]bool{}
		slow, err := naive.Visit(context.Background(), m, props, explore.Options{}, func(r *ring) { orbits[orbit(*r, m.Symmetries)] = true })
		if err != nil {
			t.Fatal(err)
		}
		count(slow)
		fast, err := explore.Check(context.Background(), m, props, explore.Options{Workers: rapid.SampledFrom([]int{1, 2, 8}).Draw(t, "workers")})
		if err != nil {
			t.Fatal(err)
		}
		replays(t, m, props, fast)
		live := slices.ContainsFunc(p.Props, func(p plannedProperty) bool { return p.Kind.IsLiveness() })
		if fast.States != int64(len(orbits)) && !(live && fast.States == slow.States) {
			t.Fatalf("%+v: %d states, want %d orbits (%+v)", p, fast.States, len(orbits), fast.Failure)
		}
		for i := range props {
			got, want := fast.Properties[i], slow.Properties[i]
			if got.Verdict != want.Verdict || got.Trace != nil && got.Trace.Loop == nil && len(got.Trace.Steps) != len(want.Trace.Steps) {
				t.Fatalf("%+v: got %+v, want %+v", p, got, want)
			}
		}
	})
}
