package policy_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/policy"
)

const head = "extends = \"latebrake\"\n"

// loadFiles loads p.toml from among the given files.
func loadFiles(files map[string]string) (*policy.Policy, error) {
	return policy.LoadWith(func(path string) (string, error) {
		text, ok := files[filepath.ToSlash(path)]
		if !ok {
			return "", fs.ErrNotExist
		}
		return text, nil
	}, "p.toml")
}

func mustLoad(t *testing.T, text string) *policy.Policy {
	t.Helper()
	p, err := loadFiles(map[string]string{"p.toml": text})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEveryBuiltinLoadsAndDescribesItself(t *testing.T) {
	for _, b := range policy.Builtins() {
		p, err := policy.Load(b.Name)
		if err != nil {
			t.Errorf("%s: %v", b.Name, err)
		} else if p.Description == "" {
			t.Errorf("%s has no description", b.Name)
		}
	}
}

func TestErrorsGiveThePlaceTheCauseAndTheFix(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		// Unknown names.
		{"[teleport]\npostion_cm = 5", `3:1: unknown key "postion_cm" in [teleport]; did you mean "position_cm"?`},
		{"[teleprot]\nposition_cm = 5", `2:2: unknown table [teleprot]; did you mean "teleport"?`},
		{"[Gates]", `2:2: unknown table [Gates]; letter case matters: did you mean "gates"?`},
		{"pawns = 3", `2:1: unknown key "pawns"; it belongs under [assume]`},
		{"[gates]\nlatches = [\"a\"]", `3:1: latches does not belong in [gates]: move it above the first table`},
		{"[gates]\nclock = \"racing && !menu_opn\"", `3:21: unknown fact or gate "menu_opn"; did you mean "menu_open"?`},
		{"[gates]\nclock = \"\"\"\n  racing &&\n  !\\u0061\\\n   b || Finished\"\"\"", `6:9: unknown fact or gate "Finished"; letter case matters`},
		{"[gates]\nmotr = \"false\"", `3:1: unknown gate "motr": nothing reads it; did you mean "motor"?`},
		{"[gates]\nplacment = \"true\"", `3:1: unknown gate "placment": nothing reads it; did you mean "placement"?`},
		{"[gates]\nclock = \"canrace(true)\"", `3:10: unknown function "canrace"; did you mean "can_race"?`},
		{"[on]\nfocus_lose = []", `3:1: unknown handler "focus_lose": it is no event, and no step runs it; did you mean "focus_lost"?`},
		{"[on]\npause = [\"set pause\", \"pause_wrld\"]", `3:24: unknown step "pause_wrld"; did you mean "pause_world"?`},
		{"[on]\npause = [\"set paws\"]", `3:15: unknown latch "paws" (a new one goes in the latches list); did you mean "pause"?`},
		{"[on]\npause = [\"run resum\"]", `3:15: unknown handler "resum"; did you mean "resume"?`},
		{"[teleport]\nchecks = [\"tlit\"]", `3:12: unknown check "tlit"; did you mean "tilt"?`},
		// Cycles.
		{"[gates]\nplacement = \"racing\"", `gates depend on each other in a cycle: placement -> racing -> driver -> placement`},
		{"[on]\npause = [\"run pause_key\"]", `3:11: handlers run each other in a cycle: pause_key -> pause -> pause_key`},
		{"[on]\na = [\"run b\"]\nb = [\"run a\"]", `4:7: handlers run each other in a cycle: a -> b -> a`},
		// Numbers.
		{"[teleport]\ntilt_deg = nan", `3:12: tilt_deg is NaN, not a finite number: give one from 0 to 360`},
		{"[recovery]\nfee_s = -5", `3:9: fee_s is negative (-5): give a number from 0 to 3600`},
		{"[recovery]\nfee_s = \"5\"", `3:9: fee_s must be a number, without quotes`},
		{"[assume]\npawns = 2.5", `3:9: pawns is 2.5: give a whole number from 1 to 6`},
		{"[assume]\ncallbacks = 99", `3:13: callbacks is 99, out of range: give a number from 1 to 6`},
		{"[assume]\nlate_recovery = 1", `3:17: late_recovery must be true or false, not a number`},
		{"format = 2\nnovelty = 1", `2:10: this modelcheck reads policy format 1`},
		// Slips of typing and saving.
		{"[recovery]\nfee_s = 5,5", `3:10: a number takes a decimal point and no comma`},
		{"[recovery]\nfee_s = 5s", `a number takes no unit`},
		{"[recovery]\nfee_s = 5\nfee_s = 6", `4:1: duplicate key "fee_s": line 3 already has it`},
		{"[gates]\nclock = “racing”", `3:9: curly quotes are not TOML`},
		{"[gates]\nclock = racing", `3:9: text needs quotes around it`},
		{"[gates]\nclock = false", `3:9: a gate is an expression in quotes: write clock = "false"`},
		{"[assume]\nlate_recovery = True", `3:17: letter case matters`},
		{"<<<<<<< HEAD", `2:1: this is a merge conflict marker`},
		{"[on]\npause = \"new_epoch\"", `3:9: pause must be a list: write ["new_epoch"]`},
		{"[on]\npause = [\"new_epoch, pause_world\"]", `3:20: unexpected ", pause_world" after new_epoch`},
		{"[on]\npause = [\"resume\"]", `3:11: "resume" is a handler, not a step: write "run resume"`},
		{"latches = [\"a\", \"a\"]", `2:17: "a" is listed twice`},
		// Meaning.
		{"[gates]\nclock = \"racing && 1\"", `3:20: "1" is not true or false`},
		{"[gates]\nmotor = \"drive(true, true, false, false, false, false)\"", `3:10: drive needs all of its 7 arguments and has 6`},
		{"[gates]\nplacement = \"placed\"", `3:14: the clock gate cannot read "placed": it is known only in [invariants]`},
		{"[gates]\nclock = \"checkpoint\"", `cannot read "sample_same_pawn": it is known only in the checkpoint gate`},
		{"[on]\npause = [\"new_epoch if verified\"]", `3:24: the pause_key event cannot read "verified": it is known only in placement_result and recovery_result`},
		{"[on]\npause = [\"acknowledge\"]", `3:11: acknowledge has no meaning in the pause_key event: use it only in placement_result`},
		{"[on]\nrestart = [\"move_to_grid\", \"move_to_grid\"]", `3:29: the restart event has a second move_to_grid`},
		{"[on]\nplacement_result = [\"move_to_grid\"]", `3:22: move_to_grid has no meaning in the placement_result event`},
		{"latches = [\"finished\"]", `2:13: "finished" is already a fact or a latch`},
		{"[invariants]\n\"../x\" = \"true\"", `3:2: "../x" cannot name this invariant`},
		{"[invariants]\nx = \"before(scored)\"", `3:6: before() reads the earlier state, which has no effects`},
	} {
		_, err := loadFiles(map[string]string{"p.toml": head + c.text})
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), ".toml:") {
			t.Errorf("%q:\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestExtendsErrors(t *testing.T) {
	deep := map[string]string{"p.toml": `extends = "0.toml"`}
	for i := range policy.MaxExtends {
		deep[fmt.Sprint(i, ".toml")] = fmt.Sprintf(`extends = "%d.toml"`, i+1)
	}
	for want, files := range map[string]map[string]string{
		`d/q.toml:1:12: extends goes round in a cycle: p.toml -> d/q.toml -> p.toml`:                                             {"p.toml": `extends = "d/q.toml"`, "d/q.toml": `extends = "../p.toml"`},
		`p.toml:1:12: cannot extend "latebreak": "latebreak" is neither a file nor a built-in policy; did you mean "latebrake"?`: {"p.toml": `extends = "latebreak"`},
		`p.toml:1:1: the policy lacks assume.pawns`:                                                                              {"p.toml": ""},
		`extends goes more than 32 files deep`:                                                                                   deep,
	} {
		if _, err := loadFiles(files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestExtendsReplacesEntriesAndAddsLatches(t *testing.T) {
	p, err := loadFiles(map[string]string{
		"p.toml":         "extends = 'team\\base.toml'\nlatches = [\"zeta\"]\nrecovery.fee_s = 7",
		"team/base.toml": head + "recovery.fee_s = 6\nteleport = { position_cm = 4 }",
	})
	if err != nil {
		t.Fatal(err)
	}
	got := []any{p.Fee(), p.Verifier().PositionCM, p.Verifier().HeadingDeg, p.Promises.FeeS, p.Latches, len(p.Sources)}
	if diff := cmp.Diff([]any{7.0, 4.0, 2.0, 5.0, []string{"focus", "pause", "zeta"}, 3}, got); diff != "" {
		t.Error(diff)
	}
	again, err := policy.FromSources(p.Name, p.Sources, "pawns=3")
	if err != nil || again.Fee() != 7 || again.Assume.Pawns != 3 {
		t.Errorf("from its own sources: %v, %v", again, err)
	}
}

func TestBadAssumptions(t *testing.T) {
	for pair, want := range map[string]string{
		"pawn=3":            `unknown assumption "pawn"; did you mean "pawns"?`,
		"pawns=0":           "pawns must be a whole number from 1 to 6",
		"pawns=nan":         "pawns must be a whole number from 1 to 6",
		"late_recovery=yes": "late_recovery must be true or false",
		"pawns":             "write key=value",
	} {
		if _, err := policy.Load(policy.Default, pair); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", pair, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := policy.Builtins()[0].Source.Text
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + crlf)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	words := strings.NewReplacer("&&", "and", "||", "or", " !", " not ", " = 5.0", " = 5").Replace(clean)
	meaning := func(p *policy.Policy) (all []string) {
		for _, g := range p.Gates {
			all = append(all, fmt.Sprint(g.Name, g.At.Line, g.Expr))
		}
		return append(all, fmt.Sprint(p.Verifier(), p.Fee(), p.StepCount))
	}
	for name, text := range map[string]string{"bom": "\ufeff" + clean, "crlf": crlf, "utf-16": string(wide), "blank lines": clean + "\n\n \n", "words": words} {
		path := filepath.Join(t.TempDir(), "règles de course.toml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := policy.Load(path)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(meaning(mustLoad(t, clean)), meaning(p)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
