package ruledriver

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// counting is a fake with a hidden count. judge gives the next count, and may spoil the answer.
func counting(judge func(count int, c call, out []value) int) *fake {
	count := 0
	return &fake{numbers: game, twist: func(c call, out []value) {
		if count = judge(count, c, out); c.Op == conform.New {
			count = 0
		}
	}}
}

// failures counts failed placements since the last verified result, even one that was ignored.
func failures(spoil func(failed int, c call, out []value)) *fake {
	awaiting := false
	return counting(func(failed int, c call, out []value) int {
		answered := awaiting
		awaiting = out[len(out)-1] == "awaiting-placement"
		spoil(failed, c, out)
		switch {
		case c.Op == "result" && c.In[0] == true:
			return 0
		case c.Op == "result" && answered:
			return failed + 1
		}
		return failed
	})
}

// inARow counts calls of one op, and spoils an output of the call of another that comes after just n.
func inARow(n int, counts func(call) bool, then string, output int, wrong value) *fake {
	return counting(func(count int, c call, out []value) int {
		if count == n && c.Op == then {
			out[output] = wrong
		}
		if counts(c) {
			return count + 1
		}
		return 0
	})
}

func TestCyclesDrawOutHiddenCounts(t *testing.T) {
	givesIn := func(after int) *fake {
		return failures(func(failed int, c call, out []value) {
			if failed >= after && c.Op == "can_race" && c.In[0] == true {
				out[0] = true
			}
		})
	}
	is := func(op string) func(call) bool { return func(c call) bool { return c.Op == op } }
	for name, c := range map[string]struct {
		rule  string
		fake  *fake
		calls int // the fewest that show it
	}{
		"gives in after five failed placements": {"restart_guard", givesIn(5), 1 + 2*5 + 1},
		"gives in after 32":                     {"restart_guard", givesIn(32), 1 + 2*32 + 1},
		"ignores a success on the eighth retry alone": {"restart_guard", failures(func(failed int, c call, out []value) {
			if failed == 8 && c.Op == "result" && c.In[0] == true {
				out[0] = false
			}
		}), 1 + 2*8 + 2},
		"takes an unasked success after just 19": {"restart_guard", failures(func(failed int, c call, out []value) {
			if failed == 19 && c.Op == "result" && c.In[0] == true && out[0] == false {
				out[0] = true
			}
		}), 1 + 2*19 + 1},
		"charges after 20 failed moves": {"recovery", inARow(20, func(c call) bool { return c.Op == "recover" && c.In[3] == false }, "advance", 1, int32(1)), 1 + 20 + 1},
		"fades after 31 suspends":       {"brake_heat", inARow(31, is("suspend"), "observe", 0, true), 1 + 31 + 1},
		"accepts after 12 resets":       {"brake_distance", inARow(12, is("reset"), "observe", 0, true), 1 + 12 + 1},
	} {
		report, err := suite.CheckLive(t.Context(), c.fake, conform.Plan{Rules: []string{c.rule}})
		if err != nil || report.Verdict != invariants.Violated || len(report.Mismatches[0].Calls) != c.calls {
			t.Errorf("%s: want a mismatch in %d calls, got %v\n%s", name, c.calls, err, reportText(t, report))
		}
	}
}

func TestAPassSaysWhatWasRepeatedAndWhatWasUsed(t *testing.T) {
	report, err := suite.CheckLive(t.Context(), &fake{numbers: game}, conform.Plan{Rules: []string{"restart_guard"}})
	if err != nil || report.Verdict != invariants.Tested {
		t.Fatalf("got %v, %v", report.Verdict, err)
	}
	// From the start, 5 moves and 20 pairs. Elsewhere, 3+4+4 calls that change nothing, and 2+1+1 pairs.
	asJSON, _ := json.Marshal(report)
	for got, wants := range map[string][]string{
		strings.Join(strings.Fields(reportText(t, report)), " "): {"with 40 cycles repeated 32 times", "Only the policy's numbers were used, not its gates or handlers", "lockstep"},
		string(asJSON): {`"cycles":40`, `"scope":"Only the policy's numbers`, "lockstep"},
	} {
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("want %q in\n%s", want, got)
			}
		}
	}
}
