package schema_test

import (
	"testing"

	"github.com/latebrake-tools/modelcheck/policy"
)

const policySchema = "policy.schema.json"

// judgePolicy returns a function that gives the schema's and the loader's
// complaints about a policy's text.
func judgePolicy(t *testing.T) func(text string) (bySchema, byLoader error) {
	validate := validator(t, policySchema)
	return func(text string) (bySchema, byLoader error) {
		t.Helper()
		_, byLoader = policy.LoadWith(func(string) (string, error) { return text, nil }, "race.toml")
		return validate(text), byLoader
	}
}

func TestEveryShippedPolicyFitsTheSchema(t *testing.T) {
	judge := judgePolicy(t)
	for _, b := range policy.Builtins() {
		if err, _ := judge(b.Source.Text); err != nil {
			t.Errorf("%s: %v", b.Name, err)
		}
	}
}

func TestPolicySchemaAgreesWithTheLoader(t *testing.T) {
	judge := judgePolicy(t)
	for edit, sound := range map[string]bool{
		``:                          true,
		`latches = ["photo"]`:       true,
		`recovery.fee_s = 5`:        true,
		`assume.pawns = 3.0`:        true,
		`promises.heat_gain = 0.2`:  true,
		`teleport.checks = []`:      true,
		`gates.mine = "racing"`:     true,
		`invariants."é-1" = "true"`: true,
		`on.rival_stuck = [" move_rival if rival", "require(rival)", "set  pause if!focus", "run pause"]`: true,

		`format = 2`:                         false,
		`colour = "red"`:                     false,
		`latches = ["a", "a"]`:               false,
		`latches = ["1st"]`:                  false,
		`assume.pawns = 0`:                   false,
		`assume.pawns = 1.5`:                 false,
		`assume.late_recovery = "true"`:      false,
		`recovery.fee = 5`:                   false,
		`recovery.fee_s = -1`:                false,
		`teleport.checks = ["yaw"]`:          false,
		`gates.motor = true`:                 false,
		`gates.my-gate = "true"`:             false,
		`on.rival_stuck = "move_rival"`:      false,
		`on.rival_stuck = ["move_rivals"]`:   false,
		`on.rival_stuck = ["set"]`:           false,
		`on.rival_stuck = ["require"]`:       false,
		`on.rival_stuck = ["move_rival if"]`: false,
		`invariants."a/b" = "true"`:          false,
		`waivers.any = " "`:                  false,
	} {
		if bySchema, byLoader := judge("extends = 'latebrake'\n" + edit); (bySchema == nil) != sound || (byLoader == nil) != sound {
			t.Errorf("%s: want sound = %t; the schema says %v, the loader %v", edit, sound, bySchema, byLoader)
		}
	}
	if bySchema, byLoader := judge(`recovery.fee_s = 5`); bySchema == nil || byLoader == nil {
		t.Errorf("a part of a policy that extends nothing: the schema says %v, the loader %v", bySchema, byLoader)
	}
}
