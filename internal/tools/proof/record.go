// Package proof writes proof records, and derives them again with the naive search.
//
// A record says what a complete check of one source found. It holds no time, no
// version of the program and no absolute path, so the same source gives the same
// bytes wherever it is checked.
package proof

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Format is the version of the record's JSON form.
const Format = 1

// A Record is the outcome of a check that passed.
type Record struct {
	Format int              `json:"format"`
	Policy Policy           `json:"policy"`
	Models map[string]Model `json:"models"`
	// Checksum covers all the other fields. It tells an edited record from a
	// stale one, and is no signature: only deriving the record shows it true.
	Checksum string `json:"checksum"`
}

// Policy identifies what was checked.
type Policy struct {
	// Name is a built-in name, or a path from the record's folder.
	Name string `json:"name"`
	// Overrides are the key=value pairs of --assume.
	Overrides []string `json:"overrides,omitempty"`
	// Digest is that of the source's meaning. Parts has the start of each part's,
	// so that a stale record can name what changed.
	Digest string            `json:"digest"`
	Parts  map[string]string `json:"parts"`
}

const partDigits = 12

// Model is the search of one model.
type Model struct {
	Version     int               `json:"version"`
	Assumptions map[string]string `json:"assumptions,omitempty"`
	States      int64             `json:"states"`
	Transitions int64             `json:"transitions"`
	Depth       int               `json:"depth"`
	// StatesDigest is that of the set of reachable states.
	StatesDigest string                        `json:"states_digest"`
	Properties   map[string]invariants.Verdict `json:"properties"`
	NotPromised  map[string]invariants.Verdict `json:"not_promised,omitempty"`
	Excused      map[string]Excuse             `json:"excused,omitempty"`
}

// An Excuse is a promise that the source has set aside. The record does not count it as proved.
type Excuse struct {
	Reason string `json:"reason"`
	Holds  bool   `json:"holds"`
}

// Errors of [New].
var (
	ErrNotProved   = errors.New("not every property is proved")
	ErrInterrupted = errors.New("the count of the states did not finish")
)

// New returns the record, to be saved at path, of a check of s that passed.
// s is the subject of source. It searches each model once more, for the digest of its states.
func New(ctx context.Context, path string, source subject.Source, s *subject.Subject, r *report.Report, o explore.Options) (*Record, error) {
	if strict := wording.Strict(r); strict != "" {
		return nil, fmt.Errorf("%s %s", r.Policy, strict)
	}
	if !r.Verdict.Passed() {
		return nil, ErrNotProved
	}
	record := newRecord(source, nameFrom(path, source.Origin()))
	for _, m := range s.Models {
		outcomes, err := outcomesOf(m, r)
		if err != nil {
			return nil, err
		}
		census, err := m.Census(ctx, o)
		if err != nil {
			return nil, err
		}
		if !census.Complete {
			return nil, fmt.Errorf("%w (%s)", ErrInterrupted, census.Stopped)
		}
		record.add(source.Kind(), m.Name(), census, outcomes)
	}
	return record, nil
}

// outcomesOf returns r's verdict on every property of m, or an error if it lacks one.
func outcomesOf(m subject.Model, r *report.Report) ([]explore.Outcome, error) {
	infos, err := m.Properties()
	var outcomes []explore.Outcome
	for _, info := range infos {
		i := slices.IndexFunc(r.Properties, func(p report.Property) bool { return p.Model == m.Name() && p.Name == info.Name })
		if i < 0 || r.Properties[i].Failed() {
			return nil, fmt.Errorf("%w: the check leaves %s open", ErrNotProved, info.Name)
		}
		outcomes = append(outcomes, r.Properties[i].Outcome)
	}
	return outcomes, err
}

// newRecord returns a record that has no model yet.
func newRecord(source subject.Source, name string) *Record {
	digest, parts := source.Digest()
	for key := range parts {
		parts[key] = parts[key][:partDigits]
	}
	return &Record{Format: Format, Policy: Policy{name, slices.Sorted(slices.Values(source.Origin().Assume)), digest, parts}, Models: map[string]Model{}}
}

func (r *Record) add(kind *subject.Kind, name string, census *subject.Census, outcomes []explore.Outcome) {
	m := Model{
		Version: kind.Version(name), States: census.States, Transitions: census.Transitions, Depth: census.Depth, StatesDigest: census.Digest,
		Assumptions: map[string]string{}, Properties: map[string]invariants.Verdict{}, NotPromised: map[string]invariants.Verdict{}, Excused: map[string]Excuse{},
	}
	for _, a := range census.Assumptions {
		m.Assumptions[a.Name] = a.Value
	}
	for _, o := range outcomes {
		if o.Excuse != "" {
			m.Excused[o.Name] = Excuse{o.Excuse, o.Verdict.Passed()}
		} else if o.NotPromised {
			m.NotPromised[o.Name] = o.Verdict
		} else {
			m.Properties[o.Name] = o.Verdict
		}
	}
	r.Models[name] = m
}

// nameFrom returns how a record at path names o. A file's name starts with a dot,
// which no built-in name does.
func nameFrom(path string, o *traces.Origin) string {
	if !o.IsFile() {
		return o.Name
	}
	folder, errFolder := filepath.Abs(filepath.Dir(path))
	file, errFile := filepath.Abs(o.Name)
	name, err := filepath.Rel(folder, file)
	switch {
	case errors.Join(errFolder, errFile, err) != nil: // on another drive
		return filepath.ToSlash(file)
	case filepath.IsLocal(name):
		return "./" + filepath.ToSlash(name)
	}
	return filepath.ToSlash(name)
}

// Encode returns the record's file, with its checksum.
func (r Record) Encode() []byte {
	r.Checksum = r.fields().checksum()
	return r.marshal()
}

func (r Record) marshal() []byte {
	data, _ := json.MarshalIndent(r, "", "  ") // no field can fail
	return append(data, '\n')
}

func (r Record) fields() fields {
	f, _ := readFields("", string(r.marshal())) // it is well formed
	return f
}
