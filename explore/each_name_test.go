package explore_test

import (
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/naive"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

func TestAStepPropertyThatWaitsForABareNameIsAnError(t *testing.T) {
	// Each of these picks the steps that must leave the load under 7, which only the last job breaks.
	for name, c := range map[string]struct {
		picks func(action string) bool
		want  invariants.Verdict
	}{
		"the bare name":  {func(action string) bool { return action == "finish" }, invariants.Error},
		"a prefix":       {func(action string) bool { return strings.HasPrefix(action, "finish") }, invariants.Violated},
		"another action": {func(action string) bool { return action == "start" }, invariants.Proved},
		"all but these":  {func(action string) bool { return !strings.HasPrefix(action, "finish(") }, invariants.Proved},
		"a prefix, with an exception": {func(action string) bool {
			return strings.HasPrefix(action, "finish") && !strings.Contains(action, "Size")
		}, invariants.Proved},
		"a cut name, with an exception": {func(action string) bool {
			bare, argument, _ := strings.Cut(action, "(")
			return bare == "finish" && !strings.Contains(argument, "Size")
		}, invariants.Proved},
		"a count of the arguments": {func(action string) bool {
			return (action == "finish" || strings.HasPrefix(action, "finish(")) && (!strings.Contains(action, "(") || strings.Contains(action, "?,"))
		}, invariants.Proved},
		"an argument that must be there": {func(action string) bool { return action[len("finish({")] == '?' }, invariants.Proved},
	} {
		props := []invariants.Property[desk]{invariants.Step("light", func(_ *desk, action string, after *desk) bool { return !c.picks(action) || after.Load < 7 })}
		plain, err := naive.Check(t.Context(), office(), props, explore.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range []*explore.Result{mustCheck(t, office(), explore.Options{}, props...), plain} {
			if o := r.Properties[0]; o.Verdict != c.want || c.want == invariants.Error && !strings.Contains(o.Reason, `compares the action with "finish"`) {
				t.Errorf("%s: got %v (%s), want %v", name, o.Verdict, o.Reason, c.want)
			}
		}
		if walked, err := explore.Simulate(t.Context(), office(), props, explore.Simulation{Walks: 5}); err != nil || (walked.Verdict == invariants.Error) != (c.want == invariants.Error) {
			t.Errorf("%s: the simulation gives %+v, %v", name, walked, err)
		}
	}
}

func TestExpectDisabledKnowsAFamilyFromAnActionThatReadsAlike(t *testing.T) {
	never := func(*int) bool { return false }
	family := offering(0, 1)
	family.Name = "recv(a)"
	m := model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{
		family, {Name: "close", When: never, Do: func(*int) {}}, {Name: "close(force=true)", Do: func(*int) {}},
	}}
	for text, want := range map[string]string{"expect disabled recv(a)": "recv(a)(1) can happen", "expect disabled close": ""} {
		wantScenario(t, m, text, want)
	}
}
