package exploretest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"pgregory.net/rapid"

	"github.com/latebrake-tools/modelcheck/traces"
)

// randomRuns plays random runs, and returns a failing one after rapid has shrunk it.
// It draws only among enabled actions, so a final state simply ends a run.
func (c *conformer[S, I, V]) randomRuns(t testing.TB) *mismatch {
	t.Helper()
	var found, last *mismatch
	var stuck error
	quiet := &quietTB{TB: t}
	rapid.Check(quiet, func(t *rapid.T) {
		if last != nil {
			t.Fatal("no more runs may be tried")
		}
		init := rapid.IntRange(0, len(c.machine.Init)-1).Draw(t, "initial state")
		seed := rapid.Uint64().Draw(t, "seed") * 0x9e3779b97f4a7c15
		failed := c.run(init, func(p *traces.Player[S]) string {
			enabled, err := p.Enabled()
			stuck = cmp.Or(stuck, err)
			if len(enabled) == 0 || p.Len() == cmp.Or(c.RunLength, DefaultRunLength) {
				return ""
			}
			// rapid favours small numbers, and draws the same few often. With the run's seed and the step's
			// number, one seeds a choice that favours no action.
			choice := rand.New(rand.NewPCG(seed+uint64(p.Len()), rapid.Uint64().Draw(t, "action")))
			return enabled[choice.IntN(len(enabled))].Name
		})
		if failed != nil {
			if failed.final {
				last = failed
			} else if found == nil || len(failed.steps) < len(found.steps) {
				found = failed
			}
			t.Fatal("the implementation differs")
		}
	})
	found = cmp.Or(found, last)
	switch {
	case found != nil:
		if seed := seedFlag.FindString(quiet.errors); seed != "" {
			found.repeat = "\nTo repeat these random runs, add " + seed
		}
	case stuck != nil:
		t.Fatalf("the machine failed: %v", stuck)
	case quiet.errors != "":
		t.Fatal(quiet.errors)
	case c.Runs == 0:
		t.Fatal("rapid made no runs, so nothing was tested")
	}
	return found
}

var seedFlag = regexp.MustCompile(`-rapid\.seed=\d+`)

// quietTB keeps rapid's own report, a list of random draws, out of the test's
// log, where the trace says the same in the machine's words.
type quietTB struct {
	testing.TB
	errors string
}

func (q *quietTB) Errorf(format string, args ...any) { q.errors += fmt.Sprintf(format, args...) }
func (q *quietTB) Logf(string, ...any)               {}
func (q *quietTB) Log(...any)                        {}
func (q *quietTB) Fail()                             {}
func (q *quietTB) FailNow()                          {}
func (q *quietTB) Failed() bool                      { return false }
