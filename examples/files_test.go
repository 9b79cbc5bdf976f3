package examples_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// checkFile does all that the command does for a protocol's file, from reading it on.
func checkFile(t testing.TB, name string, n, workers int) *report.Report {
	t.Helper()
	source, err := machine.Kind.Open(traces.Origin{Name: name + "/" + name + ".toml", Assume: []string{fmt.Sprint("N=", n)}})
	if err != nil {
		t.Fatal(err)
	}
	s, err := source.Subject()
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.Check(t.Context(), subject.Plan{Options: explore.Options{Workers: workers}})
	if err != nil || r.Verdict != invariants.Proved || r.Vacuity != nil {
		t.Fatalf("%s %d: got %+v, %v; want it proved, with nothing that never happened", name, n, r, err)
	}
	return r
}

type counts struct {
	name                string
	n                   int
	states, transitions int64
	depth               int
}

func (want counts) compare(t testing.TB, r *report.Report) {
	t.Helper()
	if m := r.Models[0]; (counts{want.name, want.n, m.States, m.Transitions, m.Depth}) != want {
		t.Errorf("got %d states, %d transitions and depth %d; want %v", m.States, m.Transitions, m.Depth, want)
	}
}

func TestFilesGiveTheCountsOfSpinAndRumur(t *testing.T) {
	for _, want := range []counts{
		{"twophase", 3, 288, 1_145, 10},
		{"twophase", 5, 8_832, 58_145, 16},
		{"twophase", 7, 296_448, 2_744_705, 22},
		{"german", 2, 3_381, 9_888, 26},
		{"german", 3, 58_077, 235_764, 34},
		{"german", 4, 1_105_353, 5_921_856, 42},
		{"ticket", 16, 2_064, 4_032, 50},
		{"ticket", 4096, 528_384, 1_032_192, 12_290},
	} {
		want.compare(t, checkFile(t, want.name, want.n, 2))
	}
}

// Each of these stands beside the benchmark of the Go version, whose name lacks "File".

func BenchmarkTwophase9File(b *testing.B) {
	searchFile(b, counts{"twophase", 9, 10_340_352, 123_558_401, 28})
}

func BenchmarkGerman5File(b *testing.B) {
	searchFile(b, counts{"german", 5, 22_030_785, 147_272_580, 50})
}

func BenchmarkTicketFile(b *testing.B) {
	searchFile(b, counts{"ticket", 65536, 8_454_144, 16_515_072, 196_610})
}

func searchFile(b *testing.B, want counts) {
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprintf("workers=%d", workers), func(b *testing.B) {
			for b.Loop() {
				want.compare(b, checkFile(b, want.name, want.n, workers))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(want.transitions*int64(b.N)), "ns/transition")
		})
	}
}

// BenchmarkSmallFile times the whole program, from its start to its exit.
func BenchmarkSmallFile(b *testing.B) {
	program := filepath.Join(b.TempDir(), "modelcheck.exe")
	if out, err := exec.Command("go", "build", "-o", program, "../cmd/modelcheck").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, name := range []string{"guard", "steward", "payment"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if out, err := exec.Command(program, "check", "machines/"+name+".toml").CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
			}
		})
	}
}
