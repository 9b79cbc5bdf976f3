package policy_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/policy"
)

// lines returns format filled in with i and i+1, for each i below n.
func lines(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i, i+1)
	}
	return b.String()
}

func TestAGateUsedTwiceByEachOfAChainDoesNotBlowUp(t *testing.T) {
	p := mustLoad(t, head+"[gates]\ng0 = \"racing\"\nclock = \"g400\"\n"+lines(400, `g%[2]d = "(g%[1]d && focus) || (g%[1]d && !focus)"`))
	if clock, rival := p.Output(policy.ClockGate).Expr, p.Output(policy.RivalGate).Expr; !clock.Cond.Equal(rival.Cond) {
		t.Error("the chain does not mean what its first gate means")
	}
}

func TestPastALimitIsRefused(t *testing.T) {
	// Each pair compares two names that the order of variables puts far apart.
	var early, late, latches, pairs []string
	for i := range 10 {
		early, latches = append(early, fmt.Sprint("l", i)), append(latches, fmt.Sprintf(`"l%d"`, i))
	}
	for _, f := range policy.Vocabulary().Facts {
		if f.Kind == policy.Observed {
			early = append(early, f.Name)
		} else if f.Kind != policy.Local {
			late = append(late, f.Name)
		}
	}
	for i := range 20 {
		pairs = append(pairs, "("+early[i]+" == "+late[i]+")")
	}
	tangle := strings.Join(pairs, " && ")
	for want, text := range map[string]string{
		"up to 1000 entries in gates":           "[gates]\n" + lines(policy.MaxDefinitions, `g%d_%d = "true"`),
		"up to 1000 entries in waivers":         "[waivers]\n" + lines(40_000, `w%d_%d = "a"`),
		"up to 10000 keys":                      lines(40_000, `[t%d_%d]`),
		"a file can have up to":                 "x = [{" + strings.ReplaceAll(lines(40_000, `k%d = %d,`), "\n", "") + "}]",
		"name can have up to 1024":              "[" + strings.Repeat("t", 2000) + "]\nk = 1",
		"kkk\"; there are ":                     strings.Repeat("k", 1_000_000) + " = 1",
		"up to 16 entries in latches":           "latches = [" + lines(policy.MaxLatches, `"l%d_%d",`) + "]",
		"goes through more than 1000 steps":     "[on]\nh40 = []\npause = [\"run h0\"]\n" + lines(40, `h%[1]d = ["run h%[2]d", "run h%[2]d"]`),
		"up to 8 pause_world and unpause_world": "[on]\npause = [" + strings.Repeat(`"pause_world",`, 9) + "]",
		"up to 1 MiB":                           strings.Repeat("# padding\n", 110_000),
		"too many distinct cases to work out":   "latches = [" + strings.Join(latches, ",") + "]\n[invariants]\nx = \"" + tangle + "\"",
		"nested more than 16 deep":              strings.Repeat("a.", 20) + "a = 1",
		"brackets":                              "[gates]\nclock = \"" + strings.Repeat("(", 100) + "true" + strings.Repeat(")", 100) + "\"",
	} {
		if _, err := loadFiles(map[string]string{"p.toml": head + text}); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 2000 {
			t.Errorf("got %.300v, want %q", err, want)
		}
	}
}

var placed = regexp.MustCompile(`^[^:\n]+:\d+:\d+: `)

// FuzzLoad checks that any text is either compiled or refused with a place, and
// that an expression means the same after it is printed.
func FuzzLoad(f *testing.F) {
	for _, b := range policy.Builtins() {
		f.Add(b.Source.Text)
	}
	f.Add(head + "[invariants]\nx = '''\nbefore(held) ? not focus : (scored != ticked) == true'''\n[gates]\nclock = \"\"\"\\\n \\u0072acing\"\"\"")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\r", "")
		p, err := loadFiles(map[string]string{"p.toml": text})
		if err != nil {
			if !placed.MatchString(err.Error()) && len(text) <= policy.MaxFileSize {
				t.Fatalf("an error with no place: %v", err)
			}
			return
		}
		if p.Features != nil { // its gates are only an outline
			return
		}
		for _, g := range p.Gates {
			d, _ := p.Find(policy.GateTable + "." + g.Name)
			d.Value.Text = tomldoc.Placed(g.Expr.String(), d.At)
			// Printing adds brackets, which may pass the limit on their depth.
			if d.At.File != "p.toml" || d.Value.Text.Len() > 200 {
				continue
			}
			q, err := policy.Compile(p.With(d))
			if err != nil {
				t.Fatalf("%s does not compile: %v", g.Expr, err)
			}
			for _, h := range q.Gates {
				if h.Name == g.Name && !h.Expr.Cond.Equal(g.Expr.Cond) {
					t.Fatalf("%q is printed as %s, which means something else", g.Expr.Text, g.Expr)
				}
			}
		}
	})
}

func BenchmarkRefusal(b *testing.B) {
	for _, gates := range []int{5_000, 50_000} {
		files := map[string]string{"p.toml": head + "[gates]\n" + lines(gates, `g%x_%x="a"`)}
		b.Run(fmt.Sprint("gates=", gates), func(b *testing.B) {
			for b.Loop() {
				if _, err := loadFiles(files); err == nil {
					b.Fatal("the policy was loaded")
				}
			}
		})
	}
}
