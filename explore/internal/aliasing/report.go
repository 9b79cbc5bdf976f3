package aliasing

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore/internal/snapshot"
	"github.com/latebrake-tools/modelcheck/model"
)

// report adds an assumption for the cause of a difference that function shows on
// n. That is the first detail without whose fields the difference is gone.
func (c *comparer[S]) report(n *node[S], function string, differs func(forms[S]) bool) {
	key := fmt.Sprint(function, n.causes)
	if c.blamed[key] || len(n.causes) == 0 {
		return
	}
	c.blamed[key] = true
	culprit := n.causes[0]
	for _, cause := range n.causes {
		if !differs(c.formsOf(n.Without(cause.Detail))) {
			culprit = cause
			break
		}
	}
	if !c.reported[culprit.Detail] {
		c.reported[culprit.Detail] = true
		c.Differences = append(c.Differences, culprit.assumption(function))
	}
}

var descriptions = [...]struct{ live, stored, cure string }{
	snapshot.Sharing:       {"shares memory with ", "parts the two", "copy it (slices.Clone, maps.Clone), or refer to it by an index"},
	snapshot.Outside:       {"refers to memory outside the state", "stores a copy", "compare by value, clone it, or store a name or an index"},
	snapshot.Zone:          {"holds the address of a time zone", "stores a copy", "compare times with Equal, or store a number"},
	snapshot.NilMap:        {"holds a nil map", "stores an empty one", "make the map, and test its len or a field of its own"},
	snapshot.EmptySlice:    {"holds an empty slice", "stores nil, with no capacity", "test its len or a field of its own, and append to it only in place"},
	snapshot.SpareCapacity: {"has spare capacity", "drops it", "use slices.Clip or slices.Clone before you append to a copy of it"},
}

func (c cause) assumption(function string) model.Assumption {
	d, other := descriptions[c.Kind], c.Other
	value, when := c.Field, "in the initial state"
	switch {
	case c.Other == c.Field:
		other = "another part of itself"
	case c.Other != "":
		value += " and " + c.Other
	}
	if c.action != "" {
		when = fmt.Sprintf("after action %q", c.action)
	}
	return model.Assumption{
		Name: "storage", Value: value + " " + when,
		Meaning: fmt.Sprintf("%s, %s %s%s, but the search %s, so %s acts otherwise than in plain Go; %s", when, c.Field, d.live, other, d.stored, function, d.cure),
	}
}
