package reference

// This file judges what a policy with features promises and denies.

import (
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/model"
)

// denied returns the names of what a denial lists.
func (w *World) denied(d *lang.Denial) (names []string) {
	for i, thing := range w.machine.Host.Deniable {
		if d.Denies&(1<<i) != 0 {
			names = append(names, thing.Name)
		}
	}
	return names
}

// waived returns what some denial may withhold now.
func (w *World) waived(f Facts) Facts {
	all := Facts{}
	if w.machine != nil {
		for _, d := range w.machine.Host.Denials {
			for _, name := range w.denied(d) {
				all[name] = all[name] || w.scope(f).holds(d.May)
			}
		}
	}
	return all
}

func (t *turn) judgeOwn() {
	s, e := t.forSpec(), t.Effects
	done := Facts{
		"clock": e["clock_ran"], "motor": e["motor_drove"], "checkpoint": e["scored"], "recover": t.Event == "recover" && e["teleported"],
		"rival": e["rival_drove"] || e["rival_moved"] && !e["restart_pressed"],
	}
	for _, d := range t.machine.Host.Denials {
		for _, name := range t.denied(d) {
			t.require(d.Name, !s.before.holds(d.Must) || !lookUp(done, name))
		}
	}
	t.Conditions = map[string][]bool{}
	for _, p := range t.machine.Promises {
		switch p.Table {
		case lang.InvariantTable:
			t.require(p.Name, s.holds(p.Holds))
		case lang.WitnessTable, lang.PossibleTable:
			t.Conditions[p.Name] = []bool{s.holds(p.Holds)}
		case lang.LeadsToTable:
			for _, locals := range combinations(nil, p.Each) {
				name := model.Event{Name: p.Name, Args: written(p.Each, locals)}.String()
				t.Conditions[name] = []bool{s.with(locals).holds(p.Holds), s.with(locals).holds(p.To)}
			}
		}
	}
}
