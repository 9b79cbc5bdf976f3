package plain

import (
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
)

// coverage says what a lockstep run has shown.
func (p printer) coverage() {
	var page style.Page
	heading := ""
	for _, line := range present.CoverageOf(p.r) {
		if line.Label != heading {
			heading, page = line.Label, p.section(style.Bold.Of(line.Label))
		}
		page.Hang(style.Plain.Of("- "), style.Plain.Of(line.Text))
	}
}

// evidence adds the lines of an error's reason that follow its first, such as what a program printed.
func (p printer) evidence(lines string) {
	p.Gap()
	for line := range strings.Lines(lines) {
		p.Line(style.Plain.Of(strings.TrimSuffix(line, "\n")))
	}
}
