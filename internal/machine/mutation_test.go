package machine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/tools/mutate"
)

// mutants returns the value of each by its name.
func mutants(t *testing.T, source subject.Editable) map[string]string {
	t.Helper()
	mutation, err := source.Mutation()
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]string{}
	for _, m := range mutation.Mutants {
		if _, err := m.Build(); err != nil || values[m.Name] != "" {
			t.Errorf("%s is there twice, or does not compile: %v", m.Name, err)
		}
		values[m.Name] = m.Value
	}
	return values
}

func TestMutantsOfADesign(t *testing.T) {
	all := mutants(t, edited(t, kiln, "beep = true", "set beep"))
	for name, want := range map[string]string{
		"gates.may_burn: drop !door_open":                        `"mode == burning"`,
		"gates.may_burn: negate mode == burning":                 `"!(mode == burning) && !door_open"`,
		"gates.idle: change cold to asked":                       `"mode == asked"`,
		"on.blink: change < to <= of blinks < BLINKS in require": `"require blinks <= BLINKS"`,
		"on.blink: change < to > of blinks < BLINKS in require":  `"require blinks > BLINKS"`,
		"on.blink: change BLINKS to BLINKS - 1 in require":       `"require blinks < (BLINKS - 1)"`,
		"on.blink: change += to -= in blinks += 1":               `"blinks -= 1"`,
		"on.blink: change set to clear in set beep":              `"clear beep"`,
		"on.stop: drop blinks = 0":                               `["mode = cold"]`,
		"on.start: swap new_tag ignite and call ignite":          `"call ignite", "new_tag ignite"]`,
		"on.tick: drop may_burn in gas = true":                   `"gas = true if true"`,
		"on.stop: change 0 to -1 in blinks = 0":                  "", // out of range
		"on.blink: change BLINKS to BLINKS + 1 in require":       "", // the same as <=
		"events.stop.do: drop lit = false":                       "",
	} {
		if got := all[name]; !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
	moved := mutants(t, edited(t, kiln, `stop = [`, `door = ["blinks = 0"]`+"\n"+`stop = ["beep = false", `))
	for name := range mutants(t, edited(t, kiln)) {
		if moved[name] == "" {
			t.Errorf("%q is lost when another step is added", name)
		}
	}
}

func TestAPlainProtocolHasMutantsOfItsEvents(t *testing.T) {
	source := edited(t, `format = 2
machine = "m"
[state]
n = "0..2"
[truth]
seen = "0..2"
[events.up]
when = "n < 2"
do = ["n += 1", "seen = n"]
[events.reset]
do = ["n = 0"]
[witnesses]
top = "seen == 2"
[waivers]
"events.reset.do: drop n = 0" = "nothing promises a reset"
`)
	r, err := mutate.Run(t.Context(), source, mutate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range r.Mutants {
		got = append(got, m.Name+" | "+string(m.Status)+" "+m.Property+m.Reason)
		if strings.Contains(m.Name, "seen") {
			t.Errorf("%s edits the truth", m.Name)
		}
	}
	for _, want := range []string{
		"events.up.when: change < to <= of n < 2 | killed a run-time error",
		"events.up.when: change 2 to 1 | killed top",
		"events.up.do: drop n += 1 | killed top",
		"events.reset.do: drop n = 0 | waived nothing promises a reset",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, strings.Join(got, "\n"))
		}
	}
}

func TestAMachineWithNothingToMutateIsNoPass(t *testing.T) {
	if _, err := edited(t, "format = 2\nmachine = 'm'\n[events.e]\n[invariants]\ni = true").Mutation(); err == nil || !strings.Contains(err.Error(), "nothing to mutate") {
		t.Errorf("got %v, want an error", err)
	}
}
