package examples_test

import "testing"

// Each run must end within 1 GiB.
func BenchmarkLockstep(b *testing.B) {
	release := func(name, source string) program {
		return build(name, []string{"g++", "-std=c++20", "-O2", "-ffp-contract=off"}, source)
	}
	director, depot := release("fast-director", "cpp/director.cpp"), release("fast-depot", "testdata/depot.cpp")
	for _, c := range []struct {
		name    string
		file    []string
		program program
		flags   []string
	}{
		{"latebrake", []string{"latebrake"}, director, nil},
		{"latebrake/callbacks=1", []string{"latebrake", "--assume", "callbacks=1"}, director, nil},
		{"latebrake/callbacks=1/keys", []string{"latebrake", "--assume", "callbacks=1"}, director, []string{"--key"}},
		{"depot", []string{"testdata/depot.toml"}, depot, []string{"serve"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			command := append([]string{c.program(b)}, c.flags...)
			modelcheck(b)
			for b.Loop() {
				lockstep(b, append(c.file, "--max-memory", "1GiB"), command...).expect(b, 0)
			}
		})
	}
}
