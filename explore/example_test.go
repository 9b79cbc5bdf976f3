package explore_test

import (
	"context"
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Two threads each read a counter and then write it back, one higher.
func ExampleCheck() {
	type state struct {
		Counter    int
		Read, Step [2]int
	}
	m := model.Machine[state]{Init: []state{{}}}
	for i := range 2 {
		m.Actions = append(m.Actions, model.Action[state]{
			Name: fmt.Sprintf("read(%d)", i),
			When: func(s *state) bool { return s.Step[i] == 0 },
			Do:   func(s *state) { s.Read[i], s.Step[i] = s.Counter, 1 },
		}, model.Action[state]{
			Name: fmt.Sprintf("write(%d)", i),
			When: func(s *state) bool { return s.Step[i] == 1 },
			Do:   func(s *state) { s.Counter, s.Step[i] = s.Read[i]+1, 2 },
		})
	}
	both := invariants.Always("both-count", func(s *state) bool { return s.Step != [2]int{2, 2} || s.Counter == 2 })

	r, err := explore.Check(context.Background(), m, []invariants.Property[state]{both}, explore.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(r.Verdict, r.Properties[0].Trace.Actions())
	// Output: violated [read(0) read(1) write(0) write(1)]
}

// A door that is only sometimes unlocked is opened in the end under strong
// fairness, and need not be under weak fairness.
func ExampleCheck_fairness() {
	type door struct{ Locked, Open bool }
	for _, fair := range []model.Fairness{model.Weak("open"), model.Strong("open")} {
		m := model.Machine[door]{Init: []door{{}}, Actions: []model.Action[door]{
			{Name: "turn", Do: func(d *door) { d.Locked = !d.Locked }, Fair: model.Weak("turn")},
			{Name: "open", When: func(d *door) bool { return !d.Locked }, Do: func(d *door) { d.Open = true }, Fair: fair},
		}}
		opens := invariants.LeadsTo("opens", func(*door) bool { return true }, func(d *door) bool { return d.Open })
		r, err := explore.Check(context.Background(), m, []invariants.Property[door]{opens}, explore.Options{})
		if err != nil {
			panic(err)
		}
		fmt.Println(r.Verdict)
	}
	// Output:
	// violated
	// proved
}

// Five lamps have 32 states, but only six if one lamp is as good as another.
func ExampleCheck_symmetry() {
	type lamps [5]bool
	m := model.Machine[lamps]{Init: []lamps{{}}}
	for i := range 5 {
		m.Actions = append(m.Actions, model.Action[lamps]{Name: fmt.Sprint("flip", i), Do: func(s *lamps) { s[i] = !s[i] }})
	}
	m.Symmetries = model.Interchangeable(5, func(s *lamps, to []int) { model.Permute(s[:], to) })

	r, err := explore.Check(context.Background(), m, []invariants.Property[lamps]{invariants.NoDeadlock[lamps]("never-stuck", nil)}, explore.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(r.Verdict, "in", r.States, "states")
	// Output: proved in 6 states
}
