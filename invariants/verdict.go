package invariants

import "fmt"

// A Verdict is what a run found out. The zero value is not a pass.
type Verdict uint8

// The verdicts.
const (
	// Undecided: a limit, a timeout or an interrupt came first.
	Undecided Verdict = iota
	// Proved: every reachable state was visited and compared exactly, or a
	// witness was reached.
	Proved
	// Tested: held on each of a stated set of samples from a continuous range.
	Tested
	// Violated: a shortest trace breaks it, or a witness cannot be reached.
	Violated
	// Error: the model panicked or was not deterministic.
	Error
)

var verdictNames = [...]string{"undecided", "proved", "tested", "violated", "error"}

// String returns the verdict's name in lower case.
func (v Verdict) String() string {
	if int(v) < len(verdictNames) {
		return verdictNames[v]
	}
	return fmt.Sprintf("verdict(%d)", uint8(v))
}

// Passed reports whether v is [Proved] or [Tested].
func (v Verdict) Passed() bool { return v == Proved || v == Tested }

// And returns the verdict of a run that holds both v and w: error beats
// violated, which beats undecided, which beats a pass. Proved and tested
// together give proved; each property keeps its own verdict beside that.
func (v Verdict) And(w Verdict) Verdict {
	for _, worst := range [...]Verdict{Error, Violated, Undecided, Proved} {
		if v == worst || w == worst {
			return worst
		}
	}
	return Tested
}

// MarshalText writes the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a verdict's name.
func (v *Verdict) UnmarshalText(text []byte) error {
	for i, name := range verdictNames {
		if name == string(text) {
			*v = Verdict(i)
			return nil
		}
	}
	return fmt.Errorf("unknown verdict %q", text)
}
