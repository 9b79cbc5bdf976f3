package console

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{
		"2GiB": 2 << 30, "2g": 2 << 30, "1.5 GB": 1.5e9, "512MiB": 512 << 20, "4096k": 4 << 20, "2000000": 2e6, "0": 0,
		"512": -1, "1,5GB": -1, "-1G": -1, "2GiBs": -1, "": -1, "9999999999T": -1,
	} {
		if got, err := parseSize(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("parseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestOutcome(t *testing.T) {
	for _, c := range []struct {
		err      error
		code     Code
		problems int
	}{
		{errors.Join(Exit(OK), nil), OK, 0},
		{io.EOF, BadInput, 1},
		{fmt.Errorf("%w and %w", io.EOF, io.EOF), BadInput, 1},
		{errors.Join(Exit(Undecided), Exit(Failed)), Failed, 0},
		{errors.Join(Exit(Failed), errors.Join(io.EOF, io.EOF)), BadInput, 2},
		{errors.Join(io.EOF, Fail(Broken, io.EOF)), Broken, 2},
	} {
		if code, problems := Outcome(c.err); code != c.code || len(problems) != c.problems {
			t.Errorf("Outcome(%v) = %d, %v", c.err, code, problems)
		}
	}
}

func TestARefusedChangeNeverExitsWithZero(t *testing.T) {
	weakened := &report.Change{Weakenings: make([]report.Finding, 1)}
	for _, c := range []struct {
		verdict invariants.Verdict
		change  *report.Change
		want    Code
	}{
		{invariants.Proved, &report.Change{Allowed: true}, OK},
		{invariants.Proved, &report.Change{}, Failed},
		{invariants.Undecided, &report.Change{}, Undecided},
		{invariants.Undecided, weakened, Failed},
		{invariants.Error, weakened, Broken},
	} {
		if got := reportCode(&report.Report{Verdict: c.verdict, Change: c.change}); got != c.want {
			t.Errorf("%v with %+v: exit code %d, want %d", c.verdict, c.change, got, c.want)
		}
	}
}

func TestAlikeNamesGetFilesOfTheirOwn(t *testing.T) {
	r := &report.Report{}
	for _, name := range []string{"safe", "Safe", "a/b", "a:b", "", strings.Repeat("𝒳", 300)} {
		p := sample.Violated().Violations()[0]
		p.Trace.Property.Name = name
		r.Properties = append(r.Properties, p)
	}
	dir := traceFolder(t.TempDir())
	paths, err := dir.save(new(cobra.Command), r)
	distinct := map[string]bool{}
	for _, path := range paths {
		distinct[strings.ToLower(path)] = true
	}
	if err != nil || len(distinct) != len(r.Properties) {
		t.Fatalf("saved %q, %v", paths, err)
	}
	err = dir.clear(new(cobra.Command))
	if left, _ := os.ReadDir(string(dir)); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestProgressIsOneLineThatIsErased(t *testing.T) {
	var screen strings.Builder
	p := &progressLine{out: &screen, width: 50}
	p.show("")
	p.show(describeProgress(explore.Progress{States: 3e6, Depth: 12, Memory: 96 << 20, Elapsed: 1500 * time.Millisecond}))
	p.show("")
	if want := "\r3,000,000 states, 2,000,000 a second, depth 12…\x1b[K\r\x1b[K"; screen.String() != want {
		t.Errorf("got %q, want %q", &screen, want)
	}
}
