package racelog

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/policy"
)

var pitStop = filepath.Join("..", "..", "..", "testdata", "formats", "2", "policy.toml")

func loadText(t *testing.T, text string) *policy.Policy {
	t.Helper()
	p, err := policy.LoadWith(func(string) (string, error) { return text, nil }, "p.toml")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestVerdictsWithFeatures(t *testing.T) {
	next, pit := load(t, "latebrake-next"), load(t, pitStop)
	faulty := loadText(t, "format = 2\nextends = 'latebrake'\nstate.n = '0..1'\non.frame = ['n += 1']")
	stopped := loadText(t, "format = 2\nextends = 'v0.5.52'\nstate.n = '0..1'\non.restart = ['request_placement', 'require n == 1', 'move_to_grid']\non.frame = ['n = 1']")
	const (
		frame = `do tick "dt_s":1 -> "world_paused":false,"chassis_ready":true,"finished":false,`
		stop  = `do pit "args":{"p":"fast"} -> "answers":[{"outcome":"done","late":true,"attempt":%d},{"outcome":"accepted"}]`
	)
	green := []string{frame + `"state":{"lights":1}`, frame + `"clock_ran":false`, frame + `"gates":{"green":1}`}
	then := func(first []string, more ...string) []string { return append(append([]string{}, first...), more...) }
	offTrack := func(observed string) string { return frame + `"inputs":{"off_track":true},` + observed }
	stops := []string{fmt.Sprintf(stop, 1), `do restart -> "verified":true`, fmt.Sprintf(stop, 2)}
	for _, c := range []struct {
		name   string
		policy *policy.Policy
		lines  []string
		want   audit.Verdict
		says   string
	}{
		{"the lights", next, then(green, frame+`"elapsed_s":1,"gate.racing":true,"latch.rival_benched":0`), audit.Legal, "Never stated, so never compared: calls, effects.strike"},
		{"a jump start", next, []string{frame + `"clock_ran":true`}, audit.Illegal, "clock_ran is true, expected false"},
		{"a light too many", next, []string{frame + `"state":{"lights":2}`}, audit.Illegal, "lights += 1 ran"},
		{"a number that the type lacks", next, then(green, frame+`"state":{"lights":4}`), audit.Illegal, "state.lights is 4, expected 3"},
		{"a log that says nothing", next, []string{`do tick`, `do leave_track -> "state":{"off_track":true}`}, audit.Legal, "next to nothing"},

		{"an input that the game polls", next, then(green, offTrack(`"effects":{}`), offTrack(`"effects":{}`), offTrack(`"effects":{"strike":true}`)), audit.Legal, "6 calls on 1 thread\n  Never"},
		{"a strike that is missed", next, then(green, offTrack(`"effects":{}`), offTrack(`"effects":{}`), offTrack(`"effects":{}`)), audit.Illegal, `"effects" without strike`},
		{"an event that no record shows", next, then(green, frame+`"state":{"time_off":1}`), audit.Legal, "; or leave_track, rejoin_track, rival_moves"},
		{"an event that is logged, always is", next, then(green, `do leave_track`, `do rejoin_track`, frame+`"state":{"time_off":1}`), audit.Illegal, "state.time_off is 1, expected 0"},
		{"an event that cannot happen", next, []string{`do rejoin_track`, `do leave_track`}, audit.Outside, "its condition does not hold: off_track"},

		{"any outcome", next, []string{`do restart -> "state":{"rival_benched":true}`}, audit.Legal, ""},
		{"the outcome given", next, []string{`do restart -> "answers":[{"outcome":"verified"}],"state":{"rival_benched":true}`}, audit.Illegal, "state.rival_benched is true, expected false"},
		{"a call that is not made", next, []string{`do restart -> "calls":[]`}, audit.Illegal, "calls is [], expected [place_rival]"},
		{"results inside their call", next, []string{
			`call restart`, `do placement_result -> "verified":true`, `do place_rival_result "args":{"outcome":"rejected"}`, `return restart "state":{"rival_benched":false}`,
		}, audit.Illegal, "state.rival_benched is false, expected true"},
		{"a result that may not be late", next, []string{`do restart`, `do place_rival_result`}, audit.Outside, "calls.place_rival does not have late = true"},

		{"ground truth allows an event", pit, []string{`do pause "was_paused":false`, `do pit "was_paused":false`}, audit.Outside, "may_race && !in_box"},
		{"a penalty has any size", pit, []string{stops[0] + `,"elapsed_s":3`, frame + `"elapsed_s":4`}, audit.Legal, ""},
		{"but only one", pit, []string{stops[0] + `,"elapsed_s":3`, frame + `"elapsed_s":7`}, audit.Illegal, "elapsed_s is 7, expected 4"},
		{"a refused penalty has none", pit, []string{`do pit -> "answers":[{},{"outcome":"refused"}],"elapsed_s":3`}, audit.Illegal, "add_penalty was refused"},
		{"the latest result", pit, then(stops, `do service_result "attempt":2 -> "state":{"stopped":false},"truth":{"in_box":false}`), audit.Legal, ""},
		{"a stale result is heeded", pit, then(stops, `do service_result "attempt":1 -> "state":{"stopped":false}`), audit.Illegal, "state.stopped is false, expected true"},
		{"a key is pressed", pit, []string{stops[0], `do service_result`, stops[2], `do give_up -> "race_reset":true,"verified":true,"guard":"verified-placement"`}, audit.Legal, ""},
		{"or is not", pit, []string{stops[0], `do give_up -> "race_reset":true`}, audit.Illegal, "race_reset is true, expected false"},

		{"a restart that stops before its move", stopped, []string{`do restart -> "guard":"awaiting-placement","teleported":false`}, audit.Legal, ""},
		{"a run-time error", faulty, []string{`do tick`, `do tick`}, audit.Error, "n would become 2"},
	} {
		r, err := auditText(t.Context(), c.policy, logOf(c.lines...), 0)
		if text := textOf(t, r); err != nil || r.Verdict != c.want || !strings.Contains(text, c.says) {
			t.Errorf("%s: want %v and %q, got %v\n%s", c.name, c.want, c.says, err, text)
		}
	}
}

func TestNamesThatAPolicyLacks(t *testing.T) {
	for _, c := range []struct{ policy, line, says string }{
		{"latebrake-next", `do leave_trak`, `stdin:2:24: unknown call "leave_trak"; did you mean "leave_track"?`},
		{"latebrake-next", `do tick -> "lights":1`, `write it as "state":{"lights":...}`},
		{"latebrake-next", `do tick -> "effects":{"clock_ran":true}`, "that is the game's, so it stands in the record itself"},
		{"latebrake-next", `do tick -> "gates":{"checkpoint":true}`, "has no value at the end of a call"},
		{"latebrake-next", `do restart -> "calls":[{"name":"move_to_grid"}]`, "only the policy's own calls"},
		{"latebrake-next", `do leave_track "attempt":1`, `leave_track has no "attempt"`},
		{"latebrake-next", `do leave_track "dt_s":1`, `leave_track has no "dt_s"`},
		{"latebrake", `do tick -> "state":{"lights":1}`, "policy latebrake has no features of its own"},
	} {
		if _, err := auditText(t.Context(), load(t, c.policy), logOf(c.line), 0); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: want %q, got %v", c.line, c.says, err)
		}
	}
}

// BenchmarkLogWithFeatures has frames that state the policy's inputs, and frames that need an excursion which no record shows.
func BenchmarkLogWithFeatures(b *testing.B) {
	p := load(b, "latebrake-next")
	for name, c := range map[string]struct {
		frames int
		last   string
		each   string
	}{
		"stated": {20_000, `"effects":{}`, `"world_paused":false,"chassis_ready":true,"finished":false,"inputs":{"off_track":false,"landing_blocked":false},"effects":{}`},
		"hidden": {200, `"effects":{"strike":true}`, `"motor_drove":true`},
	} {
		lines := slices.Concat(slices.Repeat([]string{`do tick`}, 3), slices.Repeat([]string{`do tick -> ` + c.each}, c.frames), []string{`do tick -> ` + c.last})
		log := logOf(lines...)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if r, err := auditText(b.Context(), p, log, 0); err != nil || r.Verdict != audit.Legal {
					b.Fatal(err, textOf(b, r))
				}
			}
		})
	}
}
