package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
	"github.com/latebrake-tools/modelcheck/report"
)

// Status is the answer of [Verify].
type Status string

// The answers of [Verify].
const (
	Verified  Status = "verified"
	Stale     Status = "stale"  // the record is as it was written, but the policy or a model is not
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

// Verify derives f again from the named policy, or from the one that f names if
// name is empty. The error is for a policy that cannot be loaded.
func Verify(ctx context.Context, f *File, name string, o explore.Options) (*Result, error) {
	v := verifier{File: f, intact: f.fields.text(checksumField) == f.fields.checksum()}
	v.Result = Result{Format: Format, Record: f.Path, Policy: cmp.Or(name, f.Policy()), Differences: []Difference{}}
	if names := v.otherVersions(); len(names) > 0 {
		return v.outdated(names), nil
	}
	own, err := policy.Load(v.Result.Policy)
	switch {
	case err != nil && name == "" && (errors.Is(err, fs.ErrNotExist) || !v.intact):
		v.differ("policy.name", "")
		return v.mismatch("names a policy that cannot be loaded (%v). Give the policy after the record if it has moved.", err), nil
	case err != nil:
		return nil, err
	}
	p, err := policy.FromSources(own.Name, own.Sources, f.overrides()...)
	if err != nil {
		p = own // the overrides then show as differences
	}
	derived := newRecord(p, f.fields.text("policy.name"))
	if v.compare(derived, "policy."); v.intact && len(v.Differences) > 0 {
		return v.mismatch("is of a policy that means something else than %s. %s", v.Result.Policy, v.renew()), nil
	}
	if decided, err := v.derive(ctx, p, derived, o); decided || err != nil {
		return &v.Result, err
	}
	v.compare(derived, "")
	if v.intact && len(v.Differences) == 0 {
		v.Counts = new(v.found.Counts())
		v.Status, v.Summary = Verified, v.praise(derived, diff.Narrowed(own, p))
		return &v.Result, nil
	}
	if len(v.Differences) == 0 {
		// Only the policy's name is taken from the record and not derived.
		if derived.Policy.Name = nameFrom(f.Path, p); derived.fields().checksum() == f.fields.text(checksumField) {
			v.compare(derived, "policy.name")
		} else {
			v.differ(checksumField, fmt.Sprintf("%q", f.fields.checksum()))
		}
	}
	return v.mismatch("is not what %s gives. %s", v.Result.Policy, v.renew()), nil
}

type verifier struct {
	*File
	Result
	intact bool          // the record matches its checksum
	found  report.Report // by the twin
}

// otherVersions names the models that the record has in another version than this
// program. No search could confirm or refute it then.
func (v *verifier) otherVersions() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(models.Versions)), func(name string) bool {
		recorded, err := strconv.Atoi(v.fields[versionField(name)].json)
		return err != nil || recorded == models.Versions[name]
	})
}

func versionField(model string) string { return "models." + model + ".version" }

func (v *verifier) outdated(names []string) *Result {
	var changes []string
	newer := false
	for _, name := range names {
		recorded, _ := strconv.Atoi(v.fields[versionField(name)].json) // otherVersions has read it
		v.differ(versionField(name), strconv.Itoa(models.Versions[name]))
		changes = append(changes, fmt.Sprintf("%s was %d and is %d", name, recorded, models.Versions[name]))
		newer = newer || recorded > models.Versions[name]
	}
	list := strings.Join(changes, ", ")
	switch {
	case !v.intact:
		v.differ(checksumField, fmt.Sprintf("%q", v.fields.checksum()))
		return v.mismatch("does not match its checksum, and names another version of the model (%s). %s", list, v.renew())
	case newer:
		return v.mismatch("was written by a later modelcheck, for a version of the model that this one lacks (%s). Upgrade modelcheck.", list)
	}
	return v.mismatch("is out of date, because the model has a newer version (%s). %s", list, v.renew())
}

// derive adds the twin's search of each model to derived. decided is true if
// that settles the result, because the policy is not proved.
func (v *verifier) derive(ctx context.Context, p *policy.Policy, derived *Record, o explore.Options) (decided bool, err error) {
	s, err := models.Subject(p)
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
		derived.add(name, census, census.Properties)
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
		v.Status, v.Summary = Broken, fmt.Sprintf("the search hit a fault in the model itself. `modelcheck check %s` shows it.", v.Result.Policy)
	case verdict == invariants.Violated:
		v.Status, v.Summary = Refuted, fmt.Sprintf("%s does not keep what %s records. `modelcheck check %[1]s` shows how.", v.Result.Policy, v.Path)
	case verdict == invariants.Undecided && !v.intact:
		v.differ(checksumField, fmt.Sprintf("%q", v.fields.checksum()))
		v.mismatch("does not match its checksum. %s", v.renew())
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

// mismatch concludes that the record is stale or edited. The text follows its name.
func (v *verifier) mismatch(format string, args ...any) *Result {
	if v.Status = Stale; !v.intact {
		v.Status = Edited
	}
	v.Summary = v.Path + " " + fmt.Sprintf(format, args...)
	return &v.Result
}

func (v *verifier) renew() string {
	command := "modelcheck check " + escape.ShellWord(v.Result.Policy)
	for _, pair := range v.overrides() {
		command += " --assume " + escape.ShellWord(pair)
	}
	return "Renew it with `" + command + " --proof " + escape.ShellWord(v.Path) + "`."
}

func (v *verifier) praise(r *Record, narrowed []diff.Edit) string {
	var states int64
	for _, m := range r.Models {
		states += m.States
	}
	sentence := fmt.Sprintf("%s holds for %s: %s, in %s", v.Path, v.Result.Policy, wording.Kept(*v.Counts), style.Count(states, "state"))
	if len(r.Policy.Overrides) > 0 {
		sentence += ", assuming " + strings.Join(r.Policy.Overrides, " and ")
	}
	if len(narrowed) > 0 {
		sentence += ", which is less than the policy itself claims"
	}
	return sentence + "."
}
