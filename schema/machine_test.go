package schema_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/traces"
)

func TestEveryShippedMachineFitsTheSchema(t *testing.T) {
	validate := validator(t, machineSchema)
	if err := validate(machine.Starter()); err != nil {
		t.Errorf("the machine that init writes: %v", err)
	}
	for _, path := range filesOf(t, "../examples/*/*.toml", "../examples/machines/faults/*.toml", "../testdata/formats/2/*.toml") {
		if strings.Contains(path, "polic") {
			continue
		}
		if err := validate(read(t, path)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// filesOf returns those that match the patterns, each of which must have one.
func filesOf(t *testing.T, patterns ...string) (all []string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern) // the pattern is well formed
		if len(paths) == 0 {
			t.Errorf("no file is %s", pattern)
		}
		all = append(all, paths...)
	}
	return all
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestMachineSchemaHasEachTableWithItsKeys(t *testing.T) {
	for _, table := range lang.MachineTables {
		described, _ := describeMachine()["properties"].(node)[table.Name].(node)
		entry, found := described["additionalProperties"].(node)
		if forms, several := entry["anyOf"].([]node); several {
			entry = forms[len(forms)-1] // the long one
		}
		keys, _ := entry["properties"].(node)
		if got := slices.Sorted(maps.Keys(keys)); !found || !slices.Equal(got, slices.Sorted(slices.Values(table.Keys))) {
			t.Errorf("[%s] has the keys %v, and in the schema %v", table.Name, table.Keys, got)
		}
	}
}

func TestMachineSchemaAgreesWithTheLoader(t *testing.T) {
	validate := validator(t, machineSchema)
	judge := func(text string, sound bool) {
		t.Helper()
		files := map[string]string{"editor.toml": machine.Starter(), "my.toml": text}
		_, byLoader := machine.Kind.Load(traces.Origin{Name: "my.toml"}, func(path string) (string, error) { return files[path], nil })
		if bySchema := validate(text); (bySchema == nil) != sound || (byLoader == nil) != sound {
			t.Errorf("%s\nwant sound = %t; the schema says %v, the loader %v", text, sound, bySchema, byLoader)
		}
	}
	for edit, sound := range map[string]bool{
		``:                                   true,
		`latches = ["busy"]`:                 true,
		`constants = { N = 2, M = "N + 1" }`: true,
		`types = { a = { interchangeable = 2 }, b = { interchangeable = "3", means = "m" }, c = ["x"], d = "a?" }`: true,
		`state.n = { type = "0..3", start = 2, means = "a number" }`:                                               true,
		`state.n = { type = "[0..1]bool", start = [true, "any"] }`:                                                 true,
		`truth.n = { type = ["x", "y"], start = "y" }`:                                                             true,
		`events.e = { args = ["n: 0..1"], when = "n > 0", do = [], fair = "strong", actor = "a" }`:                 true,
		`calls.c = { outcomes = ["x"], late = true, fair = "weak", delivered = [], means = "m" }`:                  true,
		`watch.w = ["on_disk = on_disk"]`:                                                                          true,
		`witnesses."é-1" = { holds = "on_disk", means = "m" }`:                                                     true,
		`leads_to.p = { for = "n in 0..1", from = "!on_disk", to = "on_disk", means = "m" }`:                       true,
		`no_deadlock.p = "false"`: true,

		`colour = "red"`:                               false,
		`assume.pawns = 2`:                             false,
		`constants.N = 1.5`:                            false,
		`constants.N = true`:                           false,
		`types.t = { interchangeable = 0 }`:            false,
		`types.t = []`:                                 false,
		`state.my-name = "bool"`:                       false,
		`state.n = ["x", "x"]`:                         false,
		`state.n = 3`:                                  false,
		`state.n = { start = 1 }`:                      false,
		`state.n = { type = "bool", init = 1 }`:        false,
		`events.e = { guard = "true" }`:                false,
		`events.e = { args = ["n"] }`:                  false,
		`events.e = { fair = "very" }`:                 false,
		`calls.c = { late = true }`:                    false,
		`calls.c = { outcomes = ["x"], late = "yes" }`: false,
		`on.edit = [1]`:                                false,
		`invariants.p = ""`:                            false,
		`invariants."a/b" = "on_disk"`:                 false,
		`invariants.p = { means = "m" }`:               false,
		`leads_to.p = "on_disk"`:                       false,
		`leads_to.p = { from = "on_disk" }`:            false,
		`waivers.any = " "`:                            false,
	} {
		judge("format = 2\nextends = 'editor.toml'\n"+edit, sound)
	}
	judge("format = 2\n[events.tick]", false)
	judge("machine = 'm'\n[events.tick]", false)
	judge("format = 3\nextends = 'editor.toml'", false)
}
