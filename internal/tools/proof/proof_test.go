package proof

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/lockfile"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// Anyone can work out a checksum, so a forged record must fail on its content.
func TestAForgedRecordWithATrueChecksumIsRefused(t *testing.T) {
	const path = "a.lock"
	t.Chdir(t.TempDir())
	load := func(text string) subject.Source {
		source, err := lockfile.Parse(path, text)
		if err != nil {
			t.Fatal(err)
		}
		return source
	}
	source, faulty := load(lockfile.Sound), strings.Replace(lockfile.Sound, "capacity 1", "capacity 2", 1)
	s := source.Bare()
	if err := errors.Join(os.WriteFile(path, []byte(lockfile.Sound), 0o666), os.WriteFile("faulty.lock", []byte(faulty), 0o666)); err != nil {
		t.Fatal(err)
	}
	checked, err := s.Check(t.Context(), subject.Plan{})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		forge func(r *Record)
		want  Status
	}{
		"untouched":        {func(*Record) {}, Verified},
		"a faulty source":  {func(r *Record) { r.Policy = newRecord(load(faulty), "./faulty.lock").Policy }, Refuted},
		"a model left out": {func(r *Record) { delete(r.Models, "lock") }, Stale},
		"another verdict":  {func(r *Record) { r.Models["lock"].Properties["exclusive"] = invariants.Tested }, Stale},
		"other states": {func(r *Record) {
			m := r.Models["lock"]
			m.StatesDigest = r.Policy.Digest
			r.Models["lock"] = m
		}, Stale},
	} {
		record, err := New(t.Context(), "proof.json", source, s, checked, explore.Options{})
		if err != nil {
			t.Fatal(err)
		}
		c.forge(record)
		file, err := Parse("proof.json", string(record.Encode()))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Verify(t.Context(), lockfile.Kind, file, "", explore.Options{}); err != nil || got.Status != c.want {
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
		"an older modelcheck's": {-1, "", "", Stale, "Upgrade modelcheck"},
	} {
		kind := &subject.Kind{Version: func(string) int { return c.version }} // nothing is loaded
		file, err := Parse("my proof.json", strings.Replace(string(stored), `"depth": `, cmp.Or(c.edit, `"depth": `), 1))
		if err != nil {
			t.Fatal(err)
		}
		got, err := Verify(stopped, kind, file, c.policy, explore.Options{})
		if err != nil || got.Status != c.want || !strings.Contains(got.Summary, c.says) || got.Differences[0].Field != "models.braking.version" {
			t.Errorf("%s: got %+v, %v; want %s and %q", name, got, err, c.want, c.says)
		}
	}
}

func TestAStrictRunWithAnEmptyProofGetsNoRecord(t *testing.T) {
	r := sample.Hollow()
	r.Strict()
	if _, err := New(t.Context(), "proof.json", nil, nil, r, explore.Options{}); err == nil || !strings.Contains(err.Error(), "--strict") {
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
		file.Source(".toml")
		file.overrides()
		file.fields.checksum()
	})
}
