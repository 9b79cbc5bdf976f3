package schema_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/policy"
)

const policySchema = "policy.schema.json"

var update = flag.Bool("update", false, "write "+policySchema+" again")

func TestPolicySchemaIsCurrent(t *testing.T) {
	var want bytes.Buffer
	if err := jsonfile.Write(&want, describePolicy(policy.Vocabulary())); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(policySchema, want.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(policySchema)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(got), "\r\n", "\n") != want.String() {
		t.Error(policySchema + " is behind the vocabulary; run: go test ./schema -run Current -update")
	}
}

// judgePolicy returns a function that gives the schema's and the loader's
// complaints about a policy's text.
func judgePolicy(t *testing.T) func(text string) (bySchema, byLoader error) {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(policySchema)
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) (bySchema, byLoader error) {
		t.Helper()
		document := map[string]any{}
		if err := toml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatalf("%v in %q", err, text)
		}
		data, err := json.Marshal(document)
		if err != nil {
			t.Fatal(err)
		}
		_, byLoader = policy.LoadWith(func(string) (string, error) { return text, nil }, "race.toml")
		return schema.Validate(parseJSON(t, string(data))), byLoader
	}
}

func TestEveryShippedPolicyFitsTheSchema(t *testing.T) {
	judge := judgePolicy(t)
	for _, b := range policy.Builtins() {
		if err, _ := judge(b.Source.Text); err != nil {
			t.Errorf("%s: %v", b.Name, err)
		}
	}
	examples, _ := filepath.Glob("../examples/*/*.toml") // the pattern is well formed
	for _, path := range examples {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if err, _ := judge(string(text)); err != nil {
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
