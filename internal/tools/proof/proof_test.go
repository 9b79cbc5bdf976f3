package proof

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Anyone can work out a checksum, so a forged record must fail on its content.
func TestAForgedRecordWithATrueChecksumIsRefused(t *testing.T) {
	load := func(name string) *policy.Policy {
		p, err := policy.Load(name, "pawns=1", "callbacks=1")
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	s := models.Bare(load(policy.Default))
	checked, err := s.Check(t.Context(), subject.Plan{})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		forge func(r *Record)
		want  Status
	}{
		"untouched":          {func(*Record) {}, Verified},
		"a faulty policy":    {func(r *Record) { r.Policy = newRecord(load("fee-before-move"), "fee-before-move").Policy }, Refuted},
		"a model left out":   {func(r *Record) { delete(r.Models, "braking") }, Stale},
		"tested made proved": {func(r *Record) { r.Models["braking"].Properties["reverse-is-capped"] = invariants.Proved }, Stale},
		"other states": {func(r *Record) {
			m := r.Models["race"]
			m.StatesDigest = r.Models["braking"].StatesDigest
			r.Models["race"] = m
		}, Stale},
	} {
		record, err := New(t.Context(), "proof.json", s, checked, explore.Options{})
		if err != nil {
			t.Fatal(err)
		}
		c.forge(record)
		file, err := Parse("proof.json", string(record.Encode()))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Verify(t.Context(), file, "", explore.Options{}); err != nil || got.Status != c.want {
			t.Errorf("%s: got %+v, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestARecordOfAnotherModelVersionIsStaleWithoutASearch(t *testing.T) {
	stored, err := os.ReadFile(filepath.Join("..", "..", "..", "testdata", "formats", "1", "proof.json"))
	if err != nil {
		t.Fatal(err)
	}
	stopped, stop := context.WithCancel(t.Context()) // a search would be undecided
	stop()
	current := models.Versions
	t.Cleanup(func() { models.Versions = current })
	for name, c := range map[string]struct {
		version      int
		policy, edit string
		want         Status
		says         string
	}{
		"a newer model":         {2, "", "", Stale, "newer version (braking was 1 and is 2, race was 1 and is 2). Renew it with `modelcheck check "},
		"and a faulty policy":   {2, "fee-before-move", "", Stale, "newer version"},
		"and no policy at all":  {2, "gone.toml", "", Stale, "--proof 'my proof.json'`"},
		"and an edit":           {2, "", `"depth": 1`, Edited, "does not match its checksum"},
		"an older modelcheck's": {0, "", "", Stale, "Upgrade modelcheck"},
	} {
		models.Versions = map[string]int{"race": c.version, "braking": c.version}
		file, err := Parse("my proof.json", strings.Replace(string(stored), `"depth": `, cmp.Or(c.edit, `"depth": `), 1))
		if err != nil {
			t.Fatal(err)
		}
		got, err := Verify(stopped, file, c.policy, explore.Options{})
		if err != nil || got.Status != c.want || !strings.Contains(got.Summary, c.says) || got.Differences[0].Field != "models.braking.version" {
			t.Errorf("%s: got %+v, %v; want %s and %q", name, got, err, c.want, c.says)
		}
	}
}

func TestAStrictRunWithAnEmptyProofGetsNoRecord(t *testing.T) {
	r := sample.Hollow()
	r.Strict()
	if _, err := New(t.Context(), "proof.json", nil, r, explore.Options{}); err == nil || !strings.Contains(err.Error(), "--strict") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	committed, err := os.ReadFile(filepath.Join("..", "..", "..", "proofs", "latebrake.json"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(committed))
	f.Add(`{"format":1,"policy":{"name":"./a.toml","overrides":["pawns=1"]},"checksum":""}`)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("proof.json", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "proof.json") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		file.Policy()
		file.overrides()
		file.fields.checksum()
	})
}
