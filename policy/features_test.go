package policy_test

import (
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/casetest"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
)

const head2 = "format = 2\n" + head

func TestMistakesInFeatures(t *testing.T) {
	casetest.Run(t, "testdata/features.txt", strings.TrimSpace(head2), func(text string) error {
		_, err := policy.LoadWith(func(string) (string, error) { return text, nil }, casetest.File)
		return err
	})
}

func TestAPolicyThatFormat1CanExpressKeepsItsDigest(t *testing.T) {
	spliced := mustLoad(t, head2+`latches = ["photo"]
gates.clock = "inherited && !photo"
on.pause = ["inherited", "set photo"]`)
	written := mustLoad(t, head+`latches = ["photo"]
gates.clock = "racing && !photo"
on.pause = ["set pause", "new_epoch", "pause_world", "set photo"]`)
	got, _ := diff.Digest(spliced)
	if want, _ := diff.Digest(written); spliced.Features != nil || got != want {
		t.Errorf("features: %v, digest %s, want %s", spliced.Features != nil, got, want)
	}
}

func TestAFileOfFormat1KeepsItsOwnNames(t *testing.T) {
	const old = head + `latches = ["penalised", "inherited", "none"]
gates.any = "penalised || inherited || none"
on.frame = ["set penalised if any"]
on.focus_gained = ["run frame"]`
	for name, top := range map[string]string{
		"a format 2 file that adds a feature": `state.lights = "0..3"`,
		"one that replaces the helper":        "state.lights = \"0..3\"\non.frame = [\"lights = 1\", \"add_penalty\", \"clear penalised\"]",
	} {
		p, err := loadFiles(map[string]string{"old.toml": old, "p.toml": "format = 2\nextends = \"old.toml\"\n" + top})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if p.Features.Machine.Host.Handlers[policy.OnFrame] != nil {
			t.Errorf("%s: the helper has become a hook", name)
		}
	}
	if p := mustLoad(t, old); p.Features != nil || len(p.On(policy.OnFrame).Steps) > 0 {
		t.Error("by itself, the helper has become a hook")
	}
}

func TestWordsOfFormat2ThatAParentOfFormat1UsesAsNames(t *testing.T) {
	const old = head + `latches = ["inherited", "for"]
on.for = ["clear for if for && !inherited", "require !for", "set inherited"]
on.focus_gained = ["set for", "run for"]`
	load := func(top string) (*policy.Policy, error) {
		return loadFiles(map[string]string{"old.toml": old, "p.toml": "format = 2\nextends = \"old.toml\"\nstate.lights = \"0..3\"\n" + top})
	}
	p, err := load(`on.focus_gained = ["inherited", "lights = i for i in 0..1 if for && inherited"]`)
	if err != nil {
		t.Fatal(err)
	}
	if e, _ := p.Find("on.focus_gained"); !strings.HasPrefix(e.Written(), `["set for", "run for", "lights = i`) {
		t.Errorf("the handler is %s", e.Written())
	}
	_, err = load(`gates.clock = "inherited && lights == 0"`)
	if want := "p.toml:4:7: inherited could be what this replaces, or the latch of that name at old.toml:"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAFileOfFormat1CannotReplaceAHook(t *testing.T) {
	_, err := loadFiles(map[string]string{"p.toml": "extends = \"latebrake-next\"\non.frame = [\"new_epoch\"]"})
	if want := "p.toml:2:4: the game calls the frame of the policy that this one extends: write format = 2"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAFileOfFormat1CannotHideWhatItsParentReads(t *testing.T) {
	for _, own := range []string{`latches = ["penalised"]`, `gates.penalised = "false"`} {
		_, err := loadFiles(map[string]string{"p.toml": "extends = \"latebrake-next\"\n" + own})
		if want := "the policy that this one extends reads the game's penalised"; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", own, err, want)
		}
		if _, err := loadFiles(map[string]string{"new.toml": head2 + `on.frame = ["add_penalty"]`, "p.toml": "extends = \"new.toml\"\n" + own}); err != nil {
			t.Errorf("%s, over a policy that does not read it: %v", own, err)
		}
	}
}
