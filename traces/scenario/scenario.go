// Package scenario reads, writes and runs scenarios: short text files of events
// and expectations.
//
//	format 1
//	given !locked
//
//	push            # an action's name
//	expect door == open
//	expect disabled lock
//	slam(hard)
//	expect violated glass-stays-whole
//
// Every property watches the run. One that breaks fails the scenario, unless the
// scenario expects that before its next event.
package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/model"
)

const (
	// Format is the version that this package writes, and that of a scenario
	// which states none.
	Format = 1
	// MaxSize is the most bytes in a scenario.
	MaxSize = 4 << 20
	// MaxLine is the most bytes in one of its lines.
	MaxLine = 16 << 10
)

// A Scenario is the lines of one file, without its format line.
type Scenario struct {
	Lines []Line
}

// A Line is one directive, event or expectation.
type Line struct {
	Kind Kind
	Text string     // what follows the keyword, without quotes or comment
	At   model.Span // where Text is written; zero for a line that was not parsed
}

// Kind is what a [Line] does. Its value is the line's keyword.
type Kind string

// The kinds of [Line]. The first six stand before all events and expectations.
const (
	Policy  Kind = "policy"  // what the machine is built from, for the caller to load
	Machine Kind = "machine" // the same, for a machine file: see [MachineLine]
	Model   Kind = "model"   // which of its models, likewise
	Assume  Kind = "assume"  // a key=value override, likewise
	Init    Kind = "init"    // start in the initial state with this index
	Given   Kind = "given"   // start in the first initial state where this holds

	Event    Kind = ""                // fire this action
	Expect   Kind = "expect"          // this expression holds
	Violated Kind = "expect violated" // this property has been broken
	Reached  Kind = "expect reached"  // this witness has been reached
	Disabled Kind = "expect disabled" // this action cannot fire
	Comment  Kind = "#"               // only written: Parse drops comments

	format Kind = "format"
)

var headerKinds = []Kind{format, Policy, Machine, Model, Assume, Init, Given}

func (k Kind) inHeader() bool { return slices.Contains(headerKinds, k) }

// takesName reports whether the text is a name, which may be quoted.
func (k Kind) takesName() bool { return k != Given && k != Expect && k != Comment }

// All returns the lines of one kind.
func (s *Scenario) All(kind Kind) []Line {
	lines := []Line{}
	for _, line := range s.Lines {
		if line.Kind == kind {
			lines = append(lines, line)
		}
	}
	return lines
}

// String returns the scenario's file.
func (s *Scenario) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %d\n", format, Format)
	header := true
	for _, line := range s.Lines {
		if header && !line.Kind.inHeader() {
			b.WriteByte('\n')
			header = false
		}
		b.WriteString(line.String() + "\n")
	}
	return b.String()
}

// MachineLine returns the line that names a machine file. Only a path with a dot or a
// slash in it makes such a line, so that an action may be called "machine stops".
func MachineLine(path string) Line {
	if !strings.ContainsAny(path, pathSigns) {
		path = "./" + path
	}
	return Line{Kind: Machine, Text: path}
}

const pathSigns = `./\`

// Expectation returns the line that expects an expression to hold. One that a
// line cannot hold as it is, such as one of several lines, becomes a comment.
func Expectation(expression string) Line {
	line := Line{Kind: Expect, Text: strings.TrimSpace(expression)}
	if read, err := ParseLine("", 1, line.String()); err != nil || read.Kind != Expect || read.Text != line.Text || escape.Line(line.Text) != line.Text {
		return Line{Kind: Comment, Text: "At the end, this holds: " + expression}
	}
	return line
}

var plainName = regexp.MustCompile(`^[\pL\pN_./][\pL\pN_./(),=+\[\]-]*$`)

// String returns the line as [ParseLine] reads it.
func (l Line) String() string {
	text := l.Text
	switch {
	case l.Kind == Comment:
		text = escape.Line(text)
	case l.Kind.takesName() && (!plainName.MatchString(text) || l.Kind == Event && isKeyword(text)):
		// A pair of hashes could begin a command to a CI service.
		text = strings.ReplaceAll(strconv.Quote(text), "##", `#\x23`)
	}
	return strings.TrimSpace(string(l.Kind) + " " + text)
}

// errorf returns an error about the line's text, from the given character on.
func (l Line) errorf(offset int, format string, args ...any) error {
	return textfile.Errorf(l.At.File, l.At.Line, l.At.Column+offset, format, args...)
}
