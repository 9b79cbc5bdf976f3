package policy

import (
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// The limits of a policy.
const (
	// MaxExtends is the most files in one chain of extends.
	MaxExtends = lang.MaxExtends
	// MaxFileSize is the largest policy file, in bytes.
	MaxFileSize = lang.MaxFileSize
	// MaxDefinitions is the most gates, and likewise the most handlers, invariants and waivers.
	MaxDefinitions = lang.MaxDefinitions
	// MaxEventSteps is the most steps that one event can go through, counting
	// those of each handler that it runs.
	MaxEventSteps = lang.MaxEventSteps
)

// Load reads and compiles a built-in policy or a file. A built-in name wins over
// a file of that name, which ./NAME reaches. Each of assume is a key=value pair
// for [Document.Assuming].
func Load(name string, assume ...string) (*Policy, error) {
	return LoadWith(func(path string) (string, error) { return textfile.ReadAtMost(path, MaxFileSize) }, name, assume...)
}

// LoadWith is [Load] with the files' text, with LF line ends, coming from read.
// For a file that does not exist, read returns an [io/fs.ErrNotExist].
func LoadWith(read func(path string) (string, error), name string, assume ...string) (*Policy, error) {
	return load(name, assume, vocabulary.Files(read))
}

// FromSources compiles the [Document.Sources] of an earlier load. It reads
// nothing else, not even today's built-in policies.
func FromSources(name string, sources []Source, assume ...string) (*Policy, error) {
	return load(name, assume, lang.Stored(sources))
}

func load(name string, assume []string, open lang.Opener) (*Policy, error) {
	chain, err := vocabulary.Load(name, open)
	if err != nil {
		return nil, err
	}
	d, err := Document{Name: name, Description: chain.Description, Sources: chain.Sources, Entries: chain.Entries, Dialect: chain.Dialect}.Assuming(assume...)
	if err != nil {
		return nil, err
	}
	return compile(d, chain, true)
}

// Compile turns a document, such as an edited copy of a loaded one, into a policy.
func Compile(d Document) (*Policy, error) { return compile(d, lang.Chain{}, false) }

// compile takes from loaded only what the lint needs.
func compile(d Document, loaded lang.Chain, lint bool) (*Policy, error) {
	root := d.Name
	if n := len(d.Sources); n > 0 {
		root = d.Sources[n-1].Name
	}
	var program *lang.Program[Op]
	var features *Features
	var err error
	if d.Dialect.Format == NewestFormat || d.Dialect.Typed {
		loaded.Sources, loaded.Entries, loaded.Dialect = d.Sources, d.Entries, d.Dialect
		program, features, err = compileFormat2(root, loaded, lint)
	} else {
		program, err = lang.Compile[Op](vocabulary, root, d.Entries, lint)
	}
	if err != nil {
		return nil, err
	}
	p := &Policy{
		Document: d, Latches: program.Latches, Gates: program.Gates, Handlers: program.Handlers, Invariants: program.Invariants,
		StepCount: program.StepCount, outputs: program.Outputs, events: program.Events, Features: features,
	}
	p.storeSettings()
	for _, e := range d.Entries {
		if table, name := e.Split(); table == WaiverTable {
			p.Waivers = append(p.Waivers, Waiver{name, e.Value.Text.String(), e.At})
		}
	}
	return p, nil
}
