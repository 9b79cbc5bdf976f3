package schema_test

import (
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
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
	if err, _ := judge(source.Starter()); err != nil {
		t.Errorf("the policy that init writes: %v", err)
	}
	for _, path := range filesOf(t, "../examples/policies/*.toml", "../testdata/formats/2/policy*.toml") {
		if err, _ := judge(read(t, path)); err != nil {
			t.Errorf("%s: %v", path, err)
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

		`format = 3`:                         false,
		`state.lights = "0..3"`:              false,
		`excused.can-always-race = "why"`:    false,
		`on.rival_stuck = ["inherited"]`:     false,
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

func TestPolicySchemaAgreesWithTheLoaderOnFormat2(t *testing.T) {
	judge := judgePolicy(t)
	for edit, sound := range map[string]bool{
		``:                      true,
		`state.lights = "0..3"`: true,
		`on.frame = ["inherited", "add_penalty if racing"]`:                            true,
		`events.retry = {}` + "\n" + `on.retry = ["press restart"]`:                    true,
		`invariants.p = { holds = "!penalised", means = "m" }`:                         true,
		`denials.d = { denies = ["clock"], must = "held", may = "held", means = "m" }`: true,
		`excused.can-always-race = "why"`:                                              true,

		`machine = "race"`:                                   false,
		`denials.d = { denies = ["clock"] }`:                 false,
		`denials.d = { denies = [], must = "held" }`:         false,
		`denials.d = { denies = ["brakes"], must = "held" }`: false,
		`denials.d = { denies = "clock", must = "held" }`:    false,
		`denials.d = { denies = ["clock"], when = "held" }`:  false,
		`excused.can-always-race = " "`:                      false,
		`excused.can-always-race = true`:                     false,
		`on.frame = "add_penalty"`:                           false,
		`assume.pawns = 0`:                                   false,
	} {
		if bySchema, byLoader := judge("format = 2\nextends = 'latebrake'\n" + edit); (bySchema == nil) != sound || (byLoader == nil) != sound {
			t.Errorf("%s: want sound = %t; the schema says %v, the loader %v", edit, sound, bySchema, byLoader)
		}
	}
}
