package latebrake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
)

// withEvidence ends a summary with the values of those named fields that a reader would not find: the
// summary does not name them, and a trace's last step does not show them, because they are quiet, have not
// changed or are effects that did not happen.
func withEvidence[S any](summary string, names []string, m interface{ Machine() model.Machine[S] }, before, after *S) string {
	if names == nil {
		return summary
	}
	var values []string
	for _, f := range m.Machine().Fields {
		if !slices.Contains(names, f.Name) || regexp.MustCompile(`\b`+regexp.QuoteMeta(f.Name)+`\b`).MatchString(summary) {
			continue
		}
		if v := f.Get(after); f.Quiet || f.Effect && v.IsZero() || !f.Effect && v.Equal(f.Get(before)) {
			values = append(values, f.Name+" is "+v.String())
		}
	}
	if values == nil {
		return summary
	}
	return strings.TrimSuffix(summary, ".") + " (" + list(values) + ")."
}
