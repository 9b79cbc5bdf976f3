package latebrake

import (
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// ownPromises returns those of a policy with features, its denials among them.
func ownPromises(p *policy.Policy) []property {
	if p.Features == nil {
		return nil
	}
	return packed.BindGuest(p.Features.Guest, func(*packed.Property) bool { return true }, race.Own)
}

// excused marks the properties that p lists in [excused]. NAME there covers each NAME(VALUE).
func excused[S any](p *policy.Policy, all []invariants.Property[S]) []invariants.Property[S] {
	for i, each := range all {
		name, _, _ := strings.Cut(each.Info().Name, "(")
		for _, key := range []string{name, each.Info().Name} {
			if e, listed := p.Find(policy.ExcusedTable + "." + key); listed {
				all[i] = each.Excused(e.Value.Text.Collapsed())
			}
		}
	}
	return all
}
