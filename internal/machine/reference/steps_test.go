package reference

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
)

// shows reports whether a field has a value. An array is a list if its indexes are 0, 1 and so
// on, and otherwise has keys.
func shows(got model.Value, want Value) bool {
	a, isArray := want.(Array)
	if !isArray {
		return got.String() == want.String()
	}
	for i, index := range a.Index.values() {
		at := i
		if got.Kind != model.ListValue {
			at = slices.IndexFunc(got.Keys, func(key model.Value) bool { return shows(key, index) || key.Text == index.String() })
		} else if index.String() != strconv.Itoa(i) {
			return false
		}
		if len(got.Items) != len(a.Items) || at < 0 || !shows(got.Items[at], a.Items[i]) {
			return false
		}
	}
	return true
}

// sameValues compares the variables of a world with the fields of a trace.
func sameValues(m *Machine, w world, t *traces.Trace, values []model.Value) error {
	for _, v := range m.Variables {
		i := slices.IndexFunc(t.Fields, func(f model.FieldInfo) bool { return f.Name == v.Name })
		if i < 0 {
			return fmt.Errorf("no field is called %s", v.Name)
		}
		if want := w.variables[v.Name]; v.Table != Effects && !shows(values[i], want) {
			return fmt.Errorf("%s is %s, want %s", v.Name, values[i], want)
		}
	}
	return nil
}

// A stepper takes the interpreter's steps in a session on the compiled machine.
type stepper struct {
	*Machine
	session   *scenario.Session
	unvisited map[*Node]bool
	left      int // how many more steps to take
}

// sameSteps compares the initial states and then, for so many steps, the names of the actions
// in each state and what each does to the variables. It returns how many it took.
func sameSteps(g *Graph, s *subject.Subject, steps int) (int, error) {
	st := &stepper{Machine: g.Machine, unvisited: setOf(g.Nodes), left: steps}
	starts := g.Machine.initial()
	for i, count := 0, len(starts); i <= count; i++ {
		var err error
		st.session, err = s.Start("", &scenario.Scenario{Lines: []scenario.Line{{Kind: scenario.Init, Text: strconv.Itoa(i)}}})
		if (err == nil) != (i < count) {
			return 0, fmt.Errorf("want %d initial states; number %d gives the error %v", count, i, err)
		}
		if i == count {
			break
		}
		start := slices.IndexFunc(starts, func(w world) bool { return st.isIn(w, false) == nil })
		if start < 0 {
			return 0, fmt.Errorf("initial state %d is none, or a repeat: %w", i, st.isIn(starts[0], false))
		}
		key := starts[start].key(g.Machine, nil)
		starts = slices.Delete(starts, start, start+1)
		if err := st.visit(find(g.Nodes, func(n *Node) bool { return n.Key == key }), nil); err != nil {
			return 0, fmt.Errorf("from %s: %w", key, err)
		}
	}
	return steps - st.left, nil
}

func (st *stepper) isIn(w world, effects bool) error {
	for _, v := range st.Variables {
		if v.Table == Effects && !effects {
			continue
		}
		got, err := st.session.Eval(scenario.Line{Text: v.Name})
		if want := w.variables[v.Name]; err != nil || !shows(got, want) {
			return fmt.Errorf("%s is %s (%v), want %s", v.Name, got, err, want)
		}
	}
	return nil
}

func (st *stepper) visit(n *Node, path []string) error {
	if !st.unvisited[n] || n.Fault != "" || st.left <= 0 {
		return nil
	}
	delete(st.unvisited, n)
	enabled, err := st.session.Enabled()
	got, want := each(enabled, func(a scenario.Action) string { return a.Name }), each(n.Edges, func(e *Edge) string { return e.Action })
	slices.Sort(got)
	slices.Sort(want)
	if err != nil || !slices.Equal(got, want) {
		return fmt.Errorf("after %v these are enabled: %v (%v); want %v", path, got, err, want)
	}
	for _, e := range n.Edges {
		if st.left <= 0 {
			break
		}
		st.left--
		path := append(slices.Clip(path), e.Action)
		if err = st.session.Do(scenario.Line{Kind: scenario.Event, Text: e.Action}); err == nil {
			err = st.isIn(e.after, true)
		}
		if err != nil {
			return fmt.Errorf("after %v: %w", path, err)
		}
		if e.To.Depth > n.Depth {
			if err := st.visit(e.To, path); err != nil {
				return err
			}
		}
		st.session.Undo()
	}
	return nil
}
