package explore_test

import (
	"fmt"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

func prove[S any](b *testing.B, m model.Machine[S], props ...invariants.Property[S]) {
	var states int64
	for b.Loop() {
		r, err := explore.Check(b.Context(), m, props, explore.Options{})
		if err != nil || r.Verdict != invariants.Proved {
			b.Fatalf("got %+v, %v", r, err)
		}
		states += r.States
	}
	b.ReportMetric(float64(b.Elapsed())/float64(states), "ns/state")
}

// ring counts up to n and starts again, under weak fairness.
func ring(n int) model.Machine[int] {
	return model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{
		{Name: "next", Do: func(s *int) { *s = (*s + 1) % n }, Fair: model.Weak("next")},
	}}
}

func BenchmarkTenStates(b *testing.B) {
	prove(b, ring(10), invariants.Always("small", func(s *int) bool { return *s < 10 }))
}

func BenchmarkLiveness(b *testing.B) {
	for _, depth := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint("depth=", depth), func(b *testing.B) {
			home := func(s *int) bool { return *s == 0 }
			prove(b, ring(depth), invariants.AlwaysPossible("possible", home), invariants.LeadsTo("certain", func(*int) bool { return true }, home))
		})
	}
	type dials [7]uint8
	for _, n := range []int{6, 7} {
		m := model.Machine[dials]{Init: []dials{{}}}
		for i := range n {
			name := fmt.Sprint("turn", i)
			m.Actions = append(m.Actions, model.Action[dials]{Name: name, Do: func(s *dials) { s[i] = (s[i] + 1) % 10 }, Fair: model.Weak(name)})
		}
		b.Run(fmt.Sprint("states=1e", n), func(b *testing.B) {
			prove(b, m, invariants.AlwaysPossible("possible", func(s *dials) bool { return *s == dials{} }),
				invariants.LeadsTo("certain", func(*dials) bool { return true }, func(s *dials) bool { return s[0] == 0 }))
		})
	}
}

// One job queue three times: with arrays, with a slice, and with a slice and a map.
func BenchmarkStateForms(b *testing.B) {
	const jobs, workers = 8, 3
	type flat struct {
		Queue  [jobs]uint8
		Queued uint8
		Holder [workers]uint8
		Done   [jobs + 1]bool
	}
	type sliced struct {
		Queue  []uint8
		Holder [workers]uint8
		Done   [jobs + 1]bool
	}
	type mapped struct {
		Queue  []uint8
		Holder map[int]uint8
		Done   [jobs + 1]bool
	}
	all := [jobs]uint8{1, 2, 3, 4, 5, 6, 7, 8}
	f := model.Machine[flat]{Init: []flat{{Queue: all, Queued: jobs}}}
	s := model.Machine[sliced]{Init: []sliced{{Queue: all[:]}}}
	m := model.Machine[mapped]{Init: []mapped{{Queue: all[:], Holder: map[int]uint8{}}}}
	for w := range workers {
		take, drop, finish := fmt.Sprint("take", w), fmt.Sprint("drop", w), fmt.Sprint("finish", w)
		busyFlat := func(s *flat) bool { return s.Holder[w] != 0 }
		f.Actions = append(f.Actions, []model.Action[flat]{
			{Name: take, When: func(s *flat) bool { return s.Holder[w] == 0 && s.Queued > 0 }, Do: func(s *flat) {
				s.Holder[w], s.Queued = s.Queue[0], s.Queued-1
				s.Queue[copy(s.Queue[:], s.Queue[1:])] = 0
			}},
			{Name: drop, When: busyFlat, Do: func(s *flat) { s.Queue[s.Queued], s.Queued, s.Holder[w] = s.Holder[w], s.Queued+1, 0 }},
			{Name: finish, When: busyFlat, Do: func(s *flat) { s.Done[s.Holder[w]], s.Holder[w] = true, 0 }},
		}...)
		busySliced := func(s *sliced) bool { return s.Holder[w] != 0 }
		s.Actions = append(s.Actions, []model.Action[sliced]{
			{Name: take, When: func(s *sliced) bool { return s.Holder[w] == 0 && len(s.Queue) > 0 }, Do: func(s *sliced) { s.Holder[w], s.Queue = s.Queue[0], s.Queue[1:] }},
			{Name: drop, When: busySliced, Do: func(s *sliced) { s.Queue, s.Holder[w] = append(s.Queue, s.Holder[w]), 0 }},
			{Name: finish, When: busySliced, Do: func(s *sliced) { s.Done[s.Holder[w]], s.Holder[w] = true, 0 }},
		}...)
		busyMapped := func(s *mapped) bool { return s.Holder[w] != 0 }
		m.Actions = append(m.Actions, []model.Action[mapped]{
			{Name: take, When: func(s *mapped) bool { return s.Holder[w] == 0 && len(s.Queue) > 0 }, Do: func(s *mapped) { s.Holder[w], s.Queue = s.Queue[0], s.Queue[1:] }},
			{Name: drop, When: busyMapped, Do: func(s *mapped) {
				s.Queue = append(s.Queue, s.Holder[w])
				delete(s.Holder, w)
			}},
			{Name: finish, When: busyMapped, Do: func(s *mapped) {
				s.Done[s.Holder[w]] = true
				delete(s.Holder, w)
			}},
		}...)
	}
	b.Run("arrays", func(b *testing.B) {
		prove(b, f, invariants.Always("real-jobs", func(s *flat) bool { return !s.Done[0] }))
	})
	b.Run("slice", func(b *testing.B) {
		prove(b, s, invariants.Always("real-jobs", func(s *sliced) bool { return !s.Done[0] }))
	})
	b.Run("slice+map", func(b *testing.B) {
		prove(b, m, invariants.Always("real-jobs", func(s *mapped) bool { return !s.Done[0] }))
	})
}
