package traces

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
)

// A Difference is the first place where a replay leaves the saved run.
type Difference struct {
	Step   int    // from 1; 0 is the initial state
	Action string // of that step
	// Message names the first few fields that differ, and counts the rest:
	// "guard is now rejected (was pending)".
	Message string
}

// firstDifference compares two runs over the steps and fields that both have.
func firstDifference(old, now *Trace) *Difference {
	inOld := old.fieldNames()
	was, is := map[string]model.Value{}, map[string]model.Value{}
	for n := range min(len(old.Steps), len(now.Steps)) + 1 {
		old.advance(was, n)
		now.advance(is, n)
		var parts, quiet []string
		for _, f := range now.Fields {
			before, had := was[f.Name]
			after, has := is[f.Name]
			if !inOld[f.Name] || had == has && equalAsSaved(before, after) {
				continue
			}
			name := f.Name
			if had && has {
				name, before, after = narrow(name, before, after)
			}
			part := fmt.Sprintf("%s is now %s (was %s)", name, show(after, has), show(before, had))
			if f.Quiet {
				quiet = append(quiet, part)
			} else {
				parts = append(parts, part)
			}
		}
		if len(parts) == 0 { // quiet fields mostly follow from the others
			parts = quiet
		}
		if len(parts) > 0 {
			return &Difference{Step: n, Action: old.step(n).Action, Message: firstFew(parts)}
		}
	}
	return nil
}

// advance applies step n to values, and drops the effects of the step before.
func (t *Trace) advance(values map[string]model.Value, n int) {
	for _, b := range t.step(max(n-1, 0)).Effects {
		delete(values, b.Field)
	}
	for _, b := range slices.Concat(t.step(n).Changes, t.step(n).Effects) {
		values[b.Field] = b.Value
	}
}

func show(v model.Value, set bool) string {
	if !set {
		return "not set"
	}
	if text := []rune(v.String()); len(text) > longestShown {
		return string(text[:longestShown-1]) + "…"
	}
	return v.String()
}

const (
	longestShown = 40 // characters of one value
	mostListed   = 3
)

// firstFew joins the first of items, and counts the rest.
func firstFew(items []string) string {
	if more := len(items) - mostListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:mostListed], ", "), more)
	}
	return strings.Join(items, ", ")
}

// narrow descends into two values of one shape while they differ in one part only.
// Of long lists of two lengths, it gives the first elements that differ.
func narrow(path string, saved, v model.Value) (string, model.Value, model.Value) {
	if saved.Kind == model.ListValue && v.Kind == model.ListValue && len(saved.Items) != len(v.Items) && len(v.String()) > longestShown {
		i := 0
		for i < min(len(saved.Items), len(v.Items)) && equalAsSaved(saved.Items[i], v.Items[i]) {
			i++
		}
		return fmt.Sprintf("%s[%d]", path, i), element(saved, i), element(v, i)
	}
	if saved.Kind != v.Kind || len(saved.Items) != len(v.Items) || !slices.EqualFunc(saved.Keys, v.Keys, equalAsSaved) {
		return path, saved, v
	}
	var differ []int
	for i := range v.Items {
		if !equalAsSaved(saved.Items[i], v.Items[i]) {
			differ = append(differ, i)
		}
	}
	if len(differ) != 1 {
		return path, saved, v
	}
	i := differ[0]
	switch v.Kind {
	case model.RecordValue:
		path += "." + v.Keys[i].Text
	case model.MapValue:
		path += "[" + show(v.Keys[i], true) + "]"
	default:
		path += fmt.Sprintf("[%d]", i)
	}
	return narrow(path, saved.Items[i], v.Items[i])
}

func element(list model.Value, i int) model.Value {
	if i < len(list.Items) {
		return list.Items[i]
	}
	return model.Text("absent")
}

// equalAsSaved is Equal, less what a JSON tool may have changed in a saved value: 5.0
// to 5, and the order of a record's fields. A large uint64 may be saved as text.
func equalAsSaved(saved, v model.Value) bool {
	switch {
	case saved.Kind == model.IntValue && v.Kind == model.FloatValue:
		return float64(saved.Int) == v.Float
	case saved.Kind == model.UintValue && v.Kind == model.FloatValue:
		return float64(saved.Uint) == v.Float
	case saved.Kind == model.FloatValue && v.Kind == model.UintValue:
		return saved.Float == float64(v.Uint)
	case saved.Kind == model.TextValue && v.Kind == model.UintValue:
		return saved.Text == v.String()
	case saved.Kind != v.Kind || len(saved.Items) == 0 || len(saved.Items) != len(v.Items):
		return saved.Equal(v)
	case v.Kind != model.RecordValue:
		return slices.EqualFunc(saved.Keys, v.Keys, equalAsSaved) && slices.EqualFunc(saved.Items, v.Items, equalAsSaved)
	}
	for i, key := range v.Keys {
		if j := slices.IndexFunc(saved.Keys, key.Equal); j < 0 || !equalAsSaved(saved.Items[j], v.Items[i]) {
			return false
		}
	}
	return true
}
