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

	"github.com/latebrake-tools/modelcheck/internal/testkit/casetest"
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
	casetest.Run(t, "testdata/cases.txt", strings.TrimSpace(head), func(text string) error {
		_, err := policy.LoadWith(func(string) (string, error) { return text, nil }, casetest.File)
		return err
	})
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
