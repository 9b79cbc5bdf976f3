package explore

import (
	"slices"
	"strings"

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
