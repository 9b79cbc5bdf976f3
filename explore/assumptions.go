package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/internal/deep"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// fairnessOf returns the fairness that m's LeadsTo properties rest on, if any.
func fairnessOf[S any](m model.Machine[S], props []invariants.Property[S]) []model.Assumption {
	if !slices.ContainsFunc(props, func(p invariants.Property[S]) bool { return p.Info().Kind == invariants.KindLeadsTo }) {
		return nil
	}
	var assumed []model.Assumption
	for _, strength := range []string{"weak", "strong"} {
		var groups []string
		for _, a := range m.Actions {
			if group, fair := a.Fair.Group(); fair && a.Fair.IsStrong() == (strength == "strong") && !slices.Contains(groups, group) {
				groups = append(groups, group)
			}
		}
		if groups != nil {
			assumed = append(assumed, model.Assumption{Name: strength + " fairness", Value: strings.Join(groups, ", ")})
		}
	}
	return assumed
}

// sharingStates is how many stored states have their successors looked at for
// pointers that share a target.
const sharingStates = 256

// sharingOf says so if it sees m make two pointers share a target. In plain Go
// an edit through one would show through the other, and in a search it does not.
func sharingOf[S any](m model.Machine[S], s *search.Search[S], n int) (assumed []model.Assumption) {
	typ, err := deep.For[S]()
	if err != nil || !typ.HasPointers() {
		return nil
	}
	look := func(state *S) {
		if first, second, found := typ.Shared(state); found && assumed == nil {
			assumed = []model.Assumption{{
				Name: "pointers", Value: "unshared",
				Meaning: fmt.Sprintf("%s and %s share a value, but each step gives each its own copy; if an edit to one must show in the other, use an index", first, second),
			}}
		}
	}
	for i := range m.Init {
		look(&m.Init[i])
	}
	s.Sample(n, sharingStates, func(state *S) {
		defer func() { _ = recover() }() // the search reports a model's panics
		for _, a := range m.Actions {
			if next, _ := typ.Copy(state); assumed == nil && (a.When == nil || a.When(&next)) {
				a.Do(&next)
				look(&next)
			}
		}
	})
	return assumed
}
