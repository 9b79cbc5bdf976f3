package explore_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

func TestFairnessIsAnAssumptionOfLeadsToAlone(t *testing.T) {
	m := countTo(1)
	m.Actions[0].Fair = model.Strong("count")
	for i, group := range []string{"b", "a", "b"} {
		m.Actions = append(m.Actions, model.Action[int]{Name: "xyz"[i:], Do: func(*int) {}, Fair: model.Weak(group)})
	}
	want := []model.Assumption{{Name: "weak fairness", Value: "b, a"}, {Name: "strong fairness", Value: "count"}}
	if r := mustCheck(t, m, explore.Options{}, invariants.LeadsTo("ends", is(0), is(1))); !slices.Equal(r.Assumptions, want) {
		t.Errorf("got %v, want %v", r.Assumptions, want)
	}
	if r := mustCheck(t, m, explore.Options{}, invariants.Always("small", isNot(2))); len(r.Assumptions) != 0 {
		t.Errorf("an invariant rests on %v", r.Assumptions)
	}
}

func TestPartingSharedPointersIsAnAssumption(t *testing.T) {
	type cluster struct {
		Nodes  []*int
		Leader *int
	}
	elect := func(init cluster, do func(*cluster)) []model.Assumption {
		return mustCheck(t, model.Machine[cluster]{Init: []cluster{init}, Actions: []model.Action[cluster]{{Name: "elect", Do: do}}}, explore.Options{}).Assumptions
	}
	node := new(int)
	for where, got := range map[string][]model.Assumption{
		"Init": elect(cluster{[]*int{node}, node}, func(*cluster) {}),
		"Do":   elect(cluster{Nodes: []*int{node}}, func(s *cluster) { s.Leader = s.Nodes[0] }),
	} {
		if len(got) != 1 || !strings.HasPrefix(got[0].Meaning, "Nodes[0] and Leader share a value") {
			t.Errorf("shared in %s: %v", where, got)
		}
	}
	if got := elect(cluster{Nodes: []*int{node}}, func(s *cluster) { s.Leader = new(*s.Nodes[0]) }); len(got) != 0 {
		t.Errorf("nothing is shared, but: %v", got)
	}
}
