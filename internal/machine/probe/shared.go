package probe

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/report"
)

// Shared returns the probes of the base's wanted promises that the candidate can answer. It also
// returns those of the candidate's promises that had a probe of a condition which it cannot.
func Shared(base *packed.Program, candidate *lang.Machine, wanted func(*lang.Promise) bool) (all []subject.Probe, unanswered []*lang.Promise) {
	own, property := ByID(candidate), map[*lang.Promise]string{}
	for _, p := range base.Properties {
		if wanted(p.Promise) {
			property[p.Promise] = p.Name
		}
	}
	for _, p := range Of(base.Machine) {
		kept := slices.IndexFunc(candidate.Promises, func(other *lang.Promise) bool { return other.Key() == p.Promise.Key() })
		switch shared, has := own[p.ID]; {
		case property[p.Promise] == "":
		case has:
			all = append(all, subject.Probe{Invariant: property[p.Promise], ID: p.ID, Lost: shared.Lost})
		case p.Variable == nil && p.Asks == "" && kept >= 0: // to remove the others is a weakening
			unanswered = append(unanswered, candidate.Promises[kept])
		}
	}
	return all, unanswered
}

// WithUnanswered adds a weakening for each of those promises that has none.
func WithUnanswered(weakenings []report.Finding, unanswered []*lang.Promise) []report.Finding {
	for _, p := range unanswered {
		if !slices.ContainsFunc(weakenings, func(f report.Finding) bool { return f.Subject == p.Key() }) {
			weakenings = append(weakenings, report.Finding{
				Kind: "invariant", Subject: p.Key(), At: &p.At,
				Message: p.Key() + " is written with other conditions, so it cannot be told whether the change hollows it out. Rewrite it in a change of its own.",
			})
		}
	}
	return weakenings
}
