package machine

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/latebrake-tools/modelcheck/traces"
)

func TestRecogniseFollowsTheChain(t *testing.T) {
	policies := Policies{Builtins: []string{"latebrake"}, Tables: []string{"assume"}}
	files := map[string]string{
		"lock.toml":      `machine = "lock"`,
		"sub/child.toml": `extends = "../lock.toml"`,
		"race.toml":      `extends = "latebrake"`,
		"alone.toml":     `[assume]`,
		"loop.toml":      `extends = "loop.toml"`,
	}
	const machine, policy, unknown = "a machine", "a policy", "unknown"
	kindOf := func(o traces.Origin) string {
		isMachine, known := policies.Recognise(o, func(path string) (string, error) {
			if text, found := files[filepath.ToSlash(path)]; found {
				return text, nil
			}
			return "", fs.ErrNotExist
		})
		return map[[2]bool]string{{true, true}: machine, {false, true}: policy, {false, false}: unknown}[[2]bool{isMachine, known}]
	}
	for text, want := range map[string]string{
		`machine = "m"`:                          machine,
		"machine = 'm'\n[assume]":                machine,
		"machine = 'm'\n[state":                  machine,
		`format = 2`:                             machine,
		`[events.tick]`:                          machine,
		`extends = 'sub\child.toml'`:             machine,
		"format = 2\nextends = 'missing'":        machine,
		"format = 2\nextends = 'latebreak'":      policy,
		"machine = 'm'\nextends = 'latebrake'":   policy,
		"machine = 'm'\nextends = 'alone.toml'":  policy,
		"machine = 'm'\nextends = 'latebreak'":   machine,
		"format = two\nextends = 'latebrake'":    policy,
		"format = 2\n[assume]":                   policy,
		"format = 2\nextends = 'latebrake'":      policy,
		"extends = 'race.toml'\n[events.tick]":   policy,
		"extends = 'missing.toml'\n[invariants]": unknown,
		`extends = "loop.toml"`:                  unknown,
		``:                                       unknown,
	} {
		files["my.toml"] = text
		if got := kindOf(traces.Origin{Name: "my.toml"}); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
	stored := traces.Origin{Name: "race.toml", Sources: []traces.Source{{Text: `extends = "gone.toml"`}, {Text: `machine = "m"`}}}
	if got := kindOf(stored); got != machine {
		t.Errorf("a trace's own sources are %s", got)
	}
}

func TestOnlyAFileThatSaysNothingElseForwards(t *testing.T) {
	for text, want := range map[string]string{
		"format = 2\nextends = 'a.toml'": "a.toml",
		"extends = 'a.toml'\n[on]":       "",
		"[on]":                           "",
	} {
		if got := forwards(text); got != want {
			t.Errorf("%q forwards to %q, want %q", text, got, want)
		}
	}
}
