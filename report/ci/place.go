package ci

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
)

// files knows which of a report's sources lie in the user's repository.
type files struct {
	first string              // the name of the user's first file, if there is one
	paths map[string]string   // of the user's files, by name
	lines map[string][]string // of every source, by name
}

func filesOf(r *report.Report) files {
	f := files{paths: map[string]string{}, lines: map[string][]string{}}
	for _, fault := range r.InputErrors {
		if fault.At != nil && exists(fault.At.File) { // not built in, nor from another revision
			f.paths[fault.At.File] = repositoryPath(fault.At.File)
		}
	}
	if r.Origin == nil {
		return f
	}
	for _, source := range r.Origin.Sources {
		f.lines[source.Name] = strings.Split(source.Text, "\n")
		if !source.Builtin {
			f.paths[source.Name] = repositoryPath(source.Name)
			f.first = cmp.Or(f.first, source.Name)
		}
	}
	return f
}

// repositoryPath returns a file's path from the root of the git repository that
// holds it, as CI services want it whatever folder the job ran in.
func repositoryPath(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		for dir := filepath.Dir(abs); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if exists(filepath.Join(dir, ".git")) {
				return filepath.ToSlash(abs[len(dir)+1:])
			}
		}
	}
	return filepath.ToSlash(filepath.Clean(name))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// owns reports whether at lies in one of the user's files.
func (f files) owns(at *model.Span) bool { return at != nil && at.Line > 0 && f.paths[at.File] != "" }

// line returns the source line of at, if it is known.
func (f files) line(at model.Span) string {
	if lines := f.lines[at.File]; at.Line >= 1 && at.Line <= len(lines) {
		return strings.TrimSuffix(lines[at.Line-1], "\r")
	}
	return ""
}

// best returns the first of the places that lies in a file of the user's, or
// else the first line of the user's first file. It fails if there is no such file.
func (f files) best(places ...*model.Span) (model.Span, bool) {
	at := model.Span{File: f.first, Line: 1}
	if i := slices.IndexFunc(places, f.owns); i >= 0 {
		at = *places[i]
	}
	at.Column = max(at.Column, 1)
	if at.EndColumn <= at.Column {
		at.EndColumn = max(utf8.RuneCountInString(f.line(at)), at.Column) + 1
	}
	return at, at.File != ""
}

// places returns the source text that e is about, the most telling first.
func places(e present.Entry) []*model.Span {
	spans := []*model.Span{e.At}
	for _, edit := range e.Blame {
		spans = append(spans, edit.At)
	}
	if e.Trace == nil {
		return spans
	}
	for _, cause := range e.Trace.Causes {
		spans = append(spans, &cause.Span)
	}
	for _, step := range slices.Backward(e.Trace.Steps) {
		spans = append(spans, notePlaces(step.Notes)...)
	}
	return spans
}

// notePlaces returns where one step went, the deciding conditions first.
func notePlaces(notes []model.Note) []*model.Span {
	var deciding, others []*model.Span
	for _, note := range notes {
		if note.Role == model.Decided {
			deciding = append(deciding, &note.Span)
		} else {
			others = append(others, &note.Span)
		}
	}
	return append(deciding, others...)
}

// where returns "file:line" for people to read.
func (f files) where(at model.Span) string {
	return fmt.Sprintf("%s:%d", cmp.Or(f.paths[at.File], at.File), at.Line)
}
