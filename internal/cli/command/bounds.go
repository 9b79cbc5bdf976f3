package command

// A source can say "any" where a number may stand. Its checks then have no bound, but a comparison of
// two needs one, and gate and mutate print it.

import (
	"io"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/imposed"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/tools/mutate"
	"github.com/latebrake-tools/modelcheck/model"
)

func comparedWithin(s subject.Source) []model.Assumption {
	if unbounded, is := s.(subject.Unbounded); is {
		return unbounded.ComparedWithin()
	}
	return nil
}

func spelled(bounds []model.Assumption) string {
	return strings.Join(imposed.Settings(bounds), " and ")
}

// A boundedMutation is the outcome of mutate, with the bounds within which a mutant counts as equivalent.
type boundedMutation struct {
	*mutate.Report
	EquivalentWithin []model.Assumption `json:"equivalent_within,omitempty"`
}

func (b boundedMutation) WriteText(w io.Writer, s style.Style) error {
	if err := b.Report.WriteText(w, s); err != nil || b.EquivalentWithin == nil {
		return err
	}
	page := style.NewPage(s)
	page.Paragraph(style.Dim.Of(`Mutants are checked for "any", but count as equivalent assuming ` + spelled(b.EquivalentWithin) + "."))
	return page.Flush(w)
}
