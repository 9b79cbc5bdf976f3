package subject

// This file is the seam between the tools and what they work on. gate, mutate and
// proof know a file only as a [Source] or an [Editable] of some [Kind]. A new
// kind of file implements these, and gets every tool. internal/testkit/lockfile is
// a small example.

import (
	"context"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Source is a file, with all that it builds on, that has been loaded and found
// valid. It never changes, and is safe for concurrent use.
type Source interface {
	// Kind returns the same pointer for every source of one kind.
	Kind() *Kind
	// Origin returns what [Kind.Load] needs to give this source again.
	Origin() *traces.Origin
	// Subject builds the machines, with traces that explain themselves.
	Subject() (*Subject, error)
	// Bare builds machines with the same states and verdicts as Subject's, for a
	// search whose traces nobody reads. Tools call it thousands of times.
	Bare() *Subject
	// Digest returns the SHA-256, in hex, of what the source means, and that of each
	// named part. Sources with one digest must behave alike and promise the same.
	// Comments and layout should not count.
	Digest() (whole string, parts map[string]string)
}

// A Replaceable source has a design half for which a program can stand in.
type Replaceable interface {
	Source
	// Graphs returns those of the design. The error says why no program can stand in for it.
	Graphs() (design.Graphs, error)
}

// An Unbounded source may say "any" where a number can stand. [Editable.Compare] needs a number there.
type Unbounded interface {
	// ComparedWithin returns the bounds that a comparison adds to the source's own assumptions, if any.
	ComparedWithin() []model.Assumption
}

// An Editable source can be compared with another and varied. It has two halves: the
// design, which is under test, and the spec, which is the environment and the
// promises. Every base that is passed to its methods is of its own [Kind].
type Editable interface {
	Source
	// Assuming returns the source with key=value overrides of its spec, and a finding
	// for each override under which a proof covers less.
	Assuming(overrides ...string) (_ Editable, narrowed []report.Finding, _ error)
	// Declarations lists the entries of the spec whose names the file chose.
	Declarations() []Declaration
	// Diff says how this source differs in meaning from base. It does not search.
	Diff(base Editable) Diff
	// Patch cuts the change from base to this source into edits.
	Patch(base Editable) Patch
	// Compare searches for the shortest run on which the named model behaves differently
	// under base. Both run in this source's environment, if the kind can exchange those.
	// Package lockstep does it for two machines. The error is for an unknown model or one that failed.
	Compare(ctx context.Context, base Editable, model string, o explore.Options) (Comparison, error)
	// Probed returns a subject with a property for each probe, and their names in the
	// same order. An error has the caller try again with fewer probes.
	Probed(probes []Probe) (_ *Subject, properties []string, _ error)
	// Mutation lists the small edits of the design.
	Mutation() (*Mutation, error)
}

// A Kind is a kind of source: how to load one, and how to speak of it.
type Kind struct {
	// Noun names a source in messages, and Design what it describes: "protocol" and
	// "the server", say.
	Noun, Design string
	// SurvivorAdvice says what to do about a mutant that survives. Its waiver follows.
	SurvivorAdvice string
	// OverrideFlag is what messages call the flag for overrides, if not --assume.
	OverrideFlag string
	Extension    string // of the files, with the dot
	MaxFileSize  int    // in bytes
	// Spec lists the tables in which a change can be a weakening.
	Spec []Table

	// Load returns the source that o names, under o's overrides. If o has Sources, it
	// uses those. Otherwise it gets every file from read, which may serve an earlier
	// revision. If the named file does not exist, the error is an fs.ErrNotExist.
	Load func(o traces.Origin, read func(path string) (string, error)) (Editable, error)
	// Version returns the version of the code that builds the named model, or 0 for an
	// unknown model. Raising it makes stored proof records stale.
	Version func(model string) int
	// Recognises reports whether a file may be of this kind, valid or not. A false no
	// lets a renamed file pass the gate as a new one.
	Recognises func(path, text string) bool
	// Forwards returns the path that a file builds on, as written, if the file says
	// nothing else. Otherwise it returns "".
	Forwards func(text string) string
}

// Open is Load from the file system.
func (k *Kind) Open(o traces.Origin) (Editable, error) { return k.Load(o, k.ReadFile) }

// ReadFile returns the text of a file, unless it is too large for the kind.
func (k *Kind) ReadFile(path string) (string, error) {
	return textfile.ReadAtMost(path, k.MaxFileSize)
}

// A Table is a part of the spec. The key of each of its entries is "TABLE.NAME".
type Table struct {
	Name string
	Keys []string // nil if each file chooses the names
	// Newer marks a table that only files of a newer format have. A message names it only if a file does.
	Newer bool
}

// A Declaration is an entry of the spec that a file has named. One with no Key stands for a
// built-in Possibility.
type Declaration struct {
	Key      string
	Property string // the property that it defines, if any
	// Possibility marks a property that more runs can help to keep, as they can a witness.
	Possibility bool
	At          model.Span
}

// A Diff is how a candidate differs from a base. A finding's Subject is a key.
type Diff struct {
	// Edits has every difference in meaning, and none for a refactoring.
	Edits []report.Finding
	// Weakenings has one finding for each key in which the candidate's spec may ask for
	// less. The gate's verdict rests on it: when in doubt, list the key.
	Weakenings []report.Finding
	// SameDesign promises that the two behave alike in any one environment.
	SameDesign bool
	// Probes are those of the base's invariants, if the kind has any. Base is the base
	// as they name things: with the candidate's name for whatever was only renamed.
	Probes []Probe
	Base   Editable
	// Additions are parts of the environment that only the candidate has, and Unaided is the
	// candidate without them. They are weakenings if a promise of the base needs them.
	Additions []report.Finding
	Unaided   Editable
}

// A Probe is a declared invariant with one output of the design negated. If the probe
// is violated, some run reaches a case in which the invariant constrains that output.
type Probe struct {
	Invariant, Negated string
	// Where, if set, is a condition that limits the probe to one forbidden case.
	Where string
	// A kind that has other probes tells them apart by ID, and says in Lost what it means
	// if one holds: "no run now sets open".
	ID, Lost string
}

// A Patch is a change, cut into edits that can be made independently.
type Patch struct {
	Edits []report.Finding
	// Apply returns the base with the edits at the given ascending indexes. With all
	// of them it means what the candidate does. The error is for an invalid result.
	Apply func(edits []int) (Source, error)
}

// A Comparison is the outcome of [Editable.Compare].
type Comparison struct {
	// Verdict is on the claim that no order of events tells the two apart: proved,
	// violated or undecided.
	Verdict invariants.Verdict
	Stopped string // why it is undecided
	// Trace shows a violation. It runs under the candidate, has no Origin, and its
	// Summary says what differs.
	Trace *traces.Trace
}

// Shortcuts judge an edit of a source by less than a plain search of it.
type Shortcuts struct {
	// Original is the source's own subject, which is checked before any edit is judged.
	Original *Subject
	// Unchanged, if set, reports without a search that an edit changes nothing that the
	// named model is about, in any run. It is false when in doubt. It is called
	// only after a complete check of that model of Original, and may use what that check saw.
	Unchanged func(model string, edited Editable) bool
	// Reduced, if set, returns a subject that is quicker to search than the Bare of the edited source. It has the
	// same verdicts, and shortest traces of the same length for all but liveness. They need not be real runs.
	Reduced func(edited Source) *Subject
}

// Shortcutting is an [Editable] that has shortcuts for any edit, and not only for its mutants.
type Shortcutting interface{ Shortcuts() Shortcuts }

// A Mutation is all that mutation testing needs of a source.
type Mutation struct {
	// Mutants has the same order on every run, since shards divide it by position.
	Mutants []Mutant
	Waivers []Waiver
	Shortcuts
	// Quick has overrides under which a complete search takes a moment.
	Quick []string
	// QuickStates, if set, bounds such a search, since a broken mutant can have far more states. A
	// property that only a complete search can break is then never said to kill nothing.
	QuickStates int64
	// Narrow has, for a model whose search is slow, overrides that only take runs away. A mutant is
	// tried under those first.
	Narrow map[string][]string
	// ErrorsKill is set if a mutant can cause a run-time error, which then kills it.
	// Otherwise an error is the model's own.
	ErrorsKill bool
}

// A Mutant is a source with one small edit of its design.
type Mutant struct {
	// Name is unique, and stays the same when other lines change, since waivers use it.
	Name string
	// Key is the edited entry, and Value its new value as the file would spell it.
	Key, Value string
	At         model.Span
	// Build compiles the mutant under further overrides. The error is for an invalid one.
	Build func(overrides ...string) (Editable, error)
}

// A Waiver excuses one surviving mutant.
type Waiver struct {
	Mutant, Reason string
	At             model.Span
	// Inherited marks one that the user cannot remove, which is never reported as unused.
	Inherited bool
}
