package present

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Outcome is the run's result in one word.
func Outcome(r *report.Report) string {
	switch {
	case r.Change == nil && r.Verdict.Passed() && r.Counts().Total() == 0:
		return "empty"
	case r.Change == nil || r.Verdict == invariants.Error:
		return r.Verdict.String()
	case Passed(r):
		return "allowed"
	}
	return "refused"
}

// Headline is the run's result in a line.
func Headline(r *report.Report) string {
	switch {
	case len(r.InputErrors) > 0:
		return sentence(Unchecked(r))
	case r.Change != nil && r.Change.Summary != "":
		return r.Change.Summary
	case r.Lockstep != nil:
		return sentence(Compared(r))
	}
	for _, m := range r.Models {
		if m.Failure != nil && wording.ErrorPlace(r.Origin, m.Failure.Message) != "" {
			return "A run-time error at " + m.Failure.Message
		} else if m.Failure != nil {
			return "The model " + m.Name + " failed: " + m.Failure.Message
		}
	}
	headline := strings.TrimSpace(Assuming(r) + " " + r.Partial)
	if caveats := wording.Caveats(r.Caveats()); caveats != "" {
		headline += " The run " + cmp.Or(wording.Strict(r), "has "+caveats) + "."
	}
	for _, m := range r.Models {
		if !m.Complete && m.Stopped != "" {
			return headline + " The search of " + m.Name + " is incomplete: " + m.Stopped + "."
		}
	}
	return headline
}

// Unchecked says why a run with errors in place of results checked nothing.
func Unchecked(r *report.Report) string {
	if r.Verdict == invariants.Undecided {
		return "the run was stopped before it checked anything. This is not a pass."
	}
	return "the run failed on its input, so nothing was checked."
}

// Tally counts the properties in a sentence.
func Tally(r *report.Report) string {
	counts := r.Counts()
	if counts.Total() == 0 {
		return "No promises were checked" + wording.Excused(counts) + "."
	}
	return style.Count(counts.Total(), "property") + ": " + counts.String() + wording.Excused(counts) + "."
}

// Assuming is [Tally], which adds that what passed did so under assumptions, if there are any.
func Assuming(r *report.Report) string {
	counts := r.Counts()
	if counts.Proved+counts.Tested == 0 || !slices.ContainsFunc(r.Models, func(m report.Model) bool { return len(m.Assumptions) > 0 }) {
		return Tally(r)
	}
	return strings.TrimSuffix(Tally(r), ".") + ", under the assumptions."
}

// sentence gives a phrase a capital letter and a full stop.
func sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(phrase)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(phrase[size:], ".") + "."
}

// Extent says how far the search of one model went.
func Extent(m report.Model) string {
	end := "complete"
	if !m.Complete {
		end = "incomplete: " + cmp.Or(m.Stopped, "the search stopped early")
	}
	return fmt.Sprintf("%s, %s, depth %d, %s", style.Count(m.States, "state"), style.Count(m.Transitions, "transition"), m.Depth, end)
}

// Title names the entry and its verdict.
func (e Entry) Title() string { return e.ID + ": " + e.Label }

// Lead is the entry in a line, for views that show no more.
func (e Entry) Lead() string {
	switch {
	case e.Summary != "":
		return e.Title() + ". " + e.Summary
	case e.Promise != "":
		return e.Title() + ". Promise: " + e.Promise
	}
	return e.Title()
}

// command returns the shell command that repeats r's check, with flags that narrow it.
func command(r *report.Report, flags ...string) string {
	if l := r.Lockstep; l != nil {
		return LockstepCommand(r.Tool.Name, r.Origin, l.Command, l.Flags...)
	} else if r.Tool.Name == "" {
		return ""
	}
	return Shell(slices.Concat([]string{r.Tool.Name, "check"}, originWords(r.Origin), flags)...)
}

// originWords returns the arguments that name an origin, which may be nil.
func originWords(origin *traces.Origin) (words []string) {
	origin = cmp.Or(origin, &traces.Origin{})
	if strings.HasPrefix(origin.Name, "-") {
		words = append(words, "./"+origin.Name)
	} else if origin.Name != "" {
		words = append(words, origin.Name)
	}
	for _, assume := range origin.Assume {
		words = append(words, "--assume", assume)
	}
	return words
}

var plainWord = regexp.MustCompile(`^[\pL\pN_@+=:,./-]+$`)

// Shell joins words into a command for a POSIX shell.
func Shell(words ...string) string {
	return escape.JoinEach(words, " ", func(word string) string {
		if plainWord.MatchString(word) {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	})
}

// length continues a verdict with how long its trace is.
func length(t *traces.Trace) string {
	switch {
	case t == nil:
		return ""
	case t.Loop != nil:
		return " by an endless run"
	case len(t.Steps) == 0:
		return " at the start"
	}
	return " in " + style.Count(len(t.Steps), "step")
}
