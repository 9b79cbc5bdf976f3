package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Status is the answer of [Verify].
type Status string

// The answers of [Verify].
const (
	Verified  Status = "verified"
	Stale     Status = "stale"  // the record is as it was written, but the source or a model is not
	Edited    Status = "edited" // the record is not as it was written
	Refuted   Status = "refuted"
	Undecided Status = "undecided"
	Broken    Status = "error" // the model itself failed
)

// A Result is what [Verify] found.
type Result struct {
	Format      int          `json:"format"`
	Status      Status       `json:"status"`
	Record      string       `json:"record"`
	Policy      string       `json:"policy"`
	Summary     string       `json:"summary"`
	Differences []Difference `json:"differences"`
	// Counts is set for a record that is verified.
	Counts *report.Counts `json:"counts,omitempty"`
}

// A Difference is a field that is not as it should be. Recorded and Derived are
// JSON, or empty where there is no such field.
type Difference struct {
	Field    string `json:"field"`
	Line     int    `json:"line,omitempty"`
	Recorded string `json:"recorded"`
	Derived  string `json:"derived"`
}

// Verify derives f again from the named source, or from the one that f names if
// name is empty. The error is for a source that cannot be loaded.
func Verify(ctx context.Context, kind *subject.Kind, f *File, name string, o explore.Options) (*Result, error) {
	v := verifier{File: f, kind: kind, intact: f.fields.text(checksumField) == f.fields.checksum()}
	v.Result = Result{Format: Format, Record: f.Path, Policy: cmp.Or(name, f.Source(kind.Extension)), Differences: []Difference{}}
	v.compareVersions()
	if v.Status != "" {
		return &v.Result, nil
	}
	written, err := kind.Open(traces.Origin{Name: v.Policy})
	switch {
	case err != nil && name == "" && (errors.Is(err, fs.ErrNotExist) || !v.intact):
		v.differ("policy.name", "")
		return v.mismatch("names a %s that cannot be loaded (%v). Give the %[1]s after the record if it has moved.", kind.Noun, err), nil
	case err != nil:
		return nil, err
	}
	source, narrowed, err := written.Assuming(f.overrides()...)
	if err != nil {
		source = written // the overrides then show as differences
	}
	derived := newRecord(source, f.fields.text("policy.name"))
	v.compare(derived, "policy.")
	if v.intact && len(v.Differences) > 0 {
		return v.mismatch("is of a %s that means something else than %s. %s", kind.Noun, v.Policy, v.renewal()), nil
	}
	decided, err := v.derive(ctx, source, derived, o)
	if decided || err != nil {
		return &v.Result, err
	}
	v.compare(derived, "")
	if v.intact && len(v.Differences) == 0 {
		v.Counts = new(v.found.Counts())
		v.Status, v.Summary = Verified, v.confirmation(derived, narrowed)
		return &v.Result, nil
	}
	if len(v.Differences) == 0 {
		// Only the source's name is taken from the record and not derived.
		derived.Policy.Name = nameFrom(f.Path, source.Origin())
		if derived.fields().checksum() == f.fields.text(checksumField) {
			v.compare(derived, "policy.name")
		} else {
			v.differInChecksum()
		}
	}
	return v.mismatch("is not what %s gives. %s", v.Policy, v.renewal()), nil
}

type verifier struct {
	*File
	Result
	kind   *subject.Kind
	intact bool          // the record matches its checksum
	found  report.Report // by the naive search
}

// compareVersions sets the status if the record has a model in
// another version than this program. No search could confirm or refute it then.
func (v *verifier) compareVersions() {
	var changes []string
	newer := false
	for _, path := range v.fields.paths() {
		name, isVersion := modelOfVersion(path)
		recorded, err := strconv.Atoi(v.fields[path].json)
		if !isVersion || err != nil {
			continue
		}
		if current := v.kind.Version(name); current != 0 && current != recorded {
			v.differ(path, strconv.Itoa(current))
			changes = append(changes, fmt.Sprintf("%s was %d and is %d", name, recorded, current))
			newer = newer || recorded > current
		}
	}
	list := strings.Join(changes, ", ")
	switch {
	case changes == nil:
	case !v.intact:
		v.differInChecksum()
		v.mismatch("does not match its checksum, and names another version of the model (%s). %s", list, v.renewal())
	case newer:
		v.mismatch("was written by a later modelcheck, for a version of the model that this one lacks (%s). Upgrade modelcheck.", list)
	default:
		v.mismatch("is out of date, because the model has a newer version (%s). %s", list, v.renewal())
	}
}

// derive adds the naive search of each model to derived. decided is true if
// that settles the result, because the source is not proved.
func (v *verifier) derive(ctx context.Context, source subject.Source, derived *Record, o explore.Options) (decided bool, err error) {
	s, err := source.Subject()
	if err != nil {
		return false, err
	}
	o.FailFast = true
	verdict, reason := invariants.Proved, ""
	for _, m := range s.Models { // in turn, so that one memory limit bounds them all
		census, err := m.Recount(ctx, o)
		if err != nil {
			return false, err
		}
		name := m.Name()
		verdict = verdict.And(census.Verdict)
		v.found.Add(name, census.Result)
		derived.add(v.kind, name, census, census.Properties)
		if census.Failure != nil {
			reason = census.Failure.Message
		}
		for _, o := range census.Properties {
			if o.Verdict == invariants.Violated && !o.NotPromised || o.Verdict == invariants.Error {
				v.differ("models."+name+".properties."+o.Name, fmt.Sprintf("%q", o.Verdict))
			}
		}
		reason = cmp.Or(reason, census.Stopped)
	}
	switch {
	case verdict == invariants.Error:
		v.Status, v.Summary = Broken, fmt.Sprintf("the search ended in an error. `modelcheck check %s` shows it.", v.Policy)
	case verdict == invariants.Violated:
		v.Status, v.Summary = Refuted, fmt.Sprintf("%s does not keep what %s records. `modelcheck check %[1]s` shows how.", v.Policy, v.Path)
	case verdict == invariants.Undecided && !v.intact:
		v.differInChecksum()
		v.mismatch("does not match its checksum. %s", v.renewal())
	case verdict == invariants.Undecided:
		v.Status, v.Summary = Undecided, fmt.Sprintf("the search stopped early (%s), so %s is not verified.", reason, v.Path)
	}
	return !verdict.Passed(), nil
}

// compare sets the differences to those among the fields that start with prefix.
func (v *verifier) compare(derived *Record, prefix string) {
	want := derived.fields()
	paths := append(want.paths(), v.fields.paths()...)
	slices.Sort(paths)
	v.Differences = v.Differences[:0]
	for _, path := range slices.Compact(paths) {
		if strings.HasPrefix(path, prefix) && path != checksumField && want[path].json != v.fields[path].json {
			v.differ(path, want[path].json)
		}
	}
}

func (v *verifier) differ(path, derived string) {
	v.Differences = append(v.Differences, Difference{path, v.fields[path].line, v.fields[path].json, derived})
}

func (v *verifier) differInChecksum() { v.differ(checksumField, strconv.Quote(v.fields.checksum())) }

// mismatch concludes that the record is stale or edited. The text follows its name.
func (v *verifier) mismatch(format string, args ...any) *Result {
	v.Status = Stale
	if !v.intact {
		v.Status = Edited
	}
	v.Summary = v.Path + " " + fmt.Sprintf(format, args...)
	return &v.Result
}

func (v *verifier) renewal() string {
	command := "modelcheck check " + escape.ShellWord(v.Policy)
	for _, pair := range v.overrides() {
		command += " --assume " + escape.ShellWord(pair)
	}
	return "Renew it with `" + command + " --proof " + escape.ShellWord(v.Path) + "`."
}

func (v *verifier) confirmation(r *Record, narrowed []report.Finding) string {
	var states int64
	for _, m := range r.Models {
		states += m.States
	}
	sentence := fmt.Sprintf("%s holds for %s: %s, in %s", v.Path, v.Policy, wording.Kept(*v.Counts), style.Count(states, "state"))
	if len(r.Policy.Overrides) > 0 {
		sentence += ", assuming " + strings.Join(r.Policy.Overrides, " and ")
	}
	// Another value of a constant may ask for more, or for less.
	if slices.ContainsFunc(narrowed, func(f report.Finding) bool { return strings.HasPrefix(f.Subject, "constants.") }) {
		sentence += ", which is not what the " + v.kind.Noun + " itself states"
	} else if len(narrowed) > 0 {
		sentence += ", which is less than the " + v.kind.Noun + " itself claims"
	}
	return sentence + "."
}

var tones = map[Status]style.Tone{
	Verified: style.Good, Undecided: style.Warn, Stale: style.Bad, Edited: style.Bad, Refuted: style.Bad, Broken: style.Bad,
}

// WriteText writes each difference, and then the status with its summary.
func (r *Result) WriteText(w io.Writer, s style.Style) error {
	page := style.NewPage(s)
	for _, d := range r.Differences {
		place := r.Record
		if d.Line > 0 {
			place += fmt.Sprint(":", d.Line)
		}
		page.Line(style.Plain.Of(place+": "), style.Bold.Of(d.Field))
		page.Indent(4).Line(style.Dim.Of("recorded "), style.Plain.Of(cmp.Or(d.Recorded, "nothing")))
		page.Indent(4).Line(style.Dim.Of("derived  "), style.Plain.Of(cmp.Or(d.Derived, "nothing")))
	}
	page.Gap()
	page.Hang(tones[r.Status].Of(string(r.Status)+": "), style.Bold.Of(r.Summary))
	return page.Flush(w)
}
