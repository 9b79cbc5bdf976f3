package machine

// Machine files and policies are both TOML, and share several tables. This file tells
// them apart by their top-level keys, without loading them, so that a faulty file gets
// its errors from the loader that its author had in mind.

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/traces"
)

const extension = ".toml"

// ownTables are those that format 1 lacks.
var ownTables = func() (names []string) {
	for _, t := range lang.MachineTables {
		if !t.InFormat1() {
			names = append(names, t.Name)
		}
	}
	return names
}()

// Policies is what marks a file as a policy.
type Policies struct {
	Builtins []string // the names that need no file
	Tables   []string // those that no machine has
}

// Recognise reports whether o names a machine, from its Sources or else from the files
// that read gives. A chain of extends that ends in a built-in name, a slip for one, or a policy
// that stands alone, is a policy's. Another is a machine's if it has the key machine, or else
// something of format 2 and nothing of a policy.
// If it has no mark of either, known is false.
func (p Policies) Recognise(o traces.Origin, read func(path string) (string, error)) (isMachine, known bool) {
	chain, endsInBuiltin := p.chain(o, read)
	switch {
	case endsInBuiltin, len(chain) > 1 && chain[len(chain)-1].has(p.Tables...) && !chain[len(chain)-1].has("machine", "extends"):
		return false, true
	case slices.ContainsFunc(chain, func(keys topKeys) bool { return keys.has("machine") }):
		return true, true
	case slices.ContainsFunc(chain, func(keys topKeys) bool { return keys.has(p.Tables...) }):
		return false, true
	}
	isMachine = slices.ContainsFunc(chain, topKeys.inFormat2)
	return isMachine, isMachine
}

// Unmarked reports whether a file is TOML that extends nothing, and has no mark of a machine
// or a policy. It cannot be valid as either, and its author may have meant either.
func (p Policies) Unmarked(text string) bool {
	keys, err := keysOf(text)
	return err == nil && !keys.has("machine", "extends") && !keys.has(p.Tables...) && !keys.inFormat2()
}

// chain returns the keys of the named file and of each that it extends, as far as
// they can be read.
func (p Policies) chain(o traces.Origin, read func(path string) (string, error)) (chain []topKeys, endsInBuiltin bool) {
	for _, src := range o.Sources {
		keys, _ := keysOf(src.Text)
		chain = append(chain, keys)
	}
	if chain != nil {
		return chain, false // a built-in policy is among the sources
	}
	for name, path := o.Name, o.Name; name != "" && len(chain) < lang.MaxExtends; {
		isMachine := slices.ContainsFunc(chain, func(keys topKeys) bool { return keys.has("machine") })
		if slices.Contains(p.Builtins, name) && !isMachine {
			return chain, true
		}
		text, err := read(path)
		if err != nil {
			return chain, slices.Contains(p.Builtins, name) || chain != nil && !isMachine && suggest.Close(name, p.Builtins) != ""
		}
		keys, _ := keysOf(text)
		chain = append(chain, keys)
		name = keys["extends"].Text.String()
		path = lang.Beside(path, name)
	}
	return chain, false
}

// topKeys holds a file's top-level keys and tables.
type topKeys map[string]tomldoc.Value

// keysOf returns, with an error, the keys that it does not hide.
func keysOf(text string) (topKeys, error) {
	entries, mistakes, _ := tomldoc.ParseAll("", text)
	keys := topKeys{}
	for _, e := range entries {
		keys[e.Path[0].String()] = e.Value
	}
	return keys, errors.Join(mistakes...)
}

func (keys topKeys) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := keys[name]
		return found
	})
}

func (keys topKeys) inFormat2() bool { return keys["format"].Number == 2 || keys.has(ownTables...) }

// recognises looks for a key that a machine needs. A .toml file that cannot be parsed
// may have one, so it counts.
func recognises(path, text string) bool {
	keys, err := keysOf(text)
	if err != nil {
		return strings.EqualFold(filepath.Ext(path), extension)
	}
	return keys.has("machine", "extends", "events")
}

func forwards(text string) string {
	keys, err := keysOf(text)
	for _, name := range []string{"format", "machine", "description"} {
		delete(keys, name)
	}
	if err != nil || len(keys) != 1 {
		return ""
	}
	return keys["extends"].Text.String()
}
