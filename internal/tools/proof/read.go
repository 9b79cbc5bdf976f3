package proof

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
)

const (
	maxSize  = 1 << 20
	maxDepth = 8
	remedy   = "`modelcheck check --proof FILE` writes a record"
)

// A File is a record as it was read. It keeps every field, known or not, so that
// no edit can go unseen.
type File struct {
	Path   string
	fields fields
}

// fields holds each value of a JSON document under its path: "models.race.states".
type fields map[string]field

type field struct {
	json string // in one standard form
	line int
}

// Read reads the record at path.
func Read(path string) (*File, error) {
	text, err := textfile.ReadAtMost(path, maxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse reads a record's text, which must have LF line ends.
func Parse(path, text string) (*File, error) {
	f, err := readFields(path, text)
	if err != nil {
		return nil, err
	}
	format, stated := f["format"]
	marksRecord := func(path string) bool {
		return strings.HasPrefix(path, "policy.") || strings.HasPrefix(path, checksumField)
	}
	switch {
	case !slices.ContainsFunc(f.paths(), marksRecord):
		return nil, &textfile.Error{File: path, Message: "this is not a proof record; " + remedy}
	case !stated || format.json != strconv.Itoa(Format):
		return nil, &textfile.Error{File: path, Line: format.line, Message: fmt.Sprintf(
			`this modelcheck reads records with "format": %d; upgrade it for a newer one, or write the record again with check --proof`, Format)}
	}
	return &File{path, f}, nil
}

func (f fields) paths() []string { return slices.Sorted(maps.Keys(f)) }

// text returns the string at path, or "" if there is none.
func (f fields) text(path string) string {
	s, _ := strconv.Unquote(f[path].json)
	return s
}

const checksumField = "checksum"

func (f fields) checksum() string {
	sum := sha256.New()
	for _, path := range f.paths() {
		if path != checksumField {
			fmt.Fprintf(sum, "%s=%s\n", path, f[path].json)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Source returns the built-in name or the path of the source that the record
// names, or "" if it names none.
func (f *File) Source(extension string) string {
	name := f.fields.text("policy.name")
	if !strings.HasPrefix(name, ".") {
		return name
	}
	name = filepath.Join(filepath.Dir(f.Path), filepath.FromSlash(name))
	if filepath.Ext(name) != extension && filepath.IsLocal(name) {
		return "./" + name // it could be taken for a built-in name
	}
	return name
}

// Models returns the names of the record's models.
func (f *File) Models() (names []string) {
	for _, path := range f.fields.paths() {
		if name, isVersion := modelOfVersion(path); isVersion {
			names = append(names, name)
		}
	}
	return names
}

var versionField = regexp.MustCompile(`^models\.([^."]+|"(?:[^"\\]|\\.)*")\.version$`)

// modelOfVersion returns the model whose version is at path.
func modelOfVersion(path string) (name string, isVersion bool) {
	match := versionField.FindStringSubmatch(path)
	if match == nil {
		return "", false
	}
	name, _ = strconv.Unquote(match[1]) // only an unusual name is quoted
	return cmp.Or(name, match[1]), true
}

// overrides returns the key=value pairs under which the record was made.
func (f *File) overrides() []string {
	var pairs []string
	for {
		path := fmt.Sprintf("policy.overrides[%d]", len(pairs))
		if _, more := f.fields[path]; !more {
			return pairs
		}
		pairs = append(pairs, f.fields.text(path))
	}
}

// A reader flattens a JSON document into fields.
type reader struct {
	file, text string
	fields     fields
	// line is that of the byte at offset, which only grows.
	line, offset int
}

func readFields(file, text string) (fields, error) {
	whole, fault := jsonfile.Parse([]byte(text))
	if fault != nil {
		line, column := textfile.Position(text, max(min(fault.Offset, len(text)-1), 0))
		return nil, textfile.Errorf(file, line, column, "this is not a whole proof record (%s); %s", fault.Message, remedy)
	}
	r := reader{file: file, text: text, fields: fields{}, line: 1}
	return r.fields, r.value(whole, "", 0)
}

func (r *reader) lineAt(offset int) int {
	r.line += strings.Count(r.text[r.offset:offset], "\n")
	r.offset = offset
	return r.line
}

func (r *reader) failf(at jsonfile.Value, format string, args ...any) error {
	return &textfile.Error{File: r.file, Line: r.lineAt(at.Offset), Message: fmt.Sprintf(format, args...) + "; " + remedy}
}

var plainKey = regexp.MustCompile(`^[\pL\pM\pN_-]+$`)

func (r *reader) value(v jsonfile.Value, path string, depth int) error {
	last := len(v.Text) - 1
	switch {
	case v.StartsWith('"'):
		r.fields[path] = field{strconv.Quote(string(v.Unquoted())), r.lineAt(v.Offset)}
	case !v.StartsWith('{') && !v.StartsWith('['):
		r.fields[path] = field{string(v.Text), r.lineAt(v.Offset)}
	case depth == maxDepth || len(path) > 256:
		return r.failf(v, "no proof record nests values like this")
	case len(bytes.TrimSpace(v.Text[1:last])) == 0:
		r.fields[path] = field{fmt.Sprintf("%c %c", v.Text[0], v.Text[last]), r.lineAt(v.Offset + last)}
	case v.StartsWith('{'):
		return r.members(v, path, depth)
	default:
		for i, element := range slices.Collect(v.Elements()) {
			if err := r.value(element, fmt.Sprintf("%s[%d]", path, i), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) members(object jsonfile.Value, path string, depth int) error {
	seen := map[string]bool{}
	for key, value := range object.Members() {
		name := string(key.Unquoted())
		if !plainKey.MatchString(name) {
			name = strconv.Quote(name)
		}
		member := strings.TrimPrefix(path+"."+name, ".")
		if seen[member] {
			return r.failf(key, "%s is there twice", member)
		}
		seen[member] = true
		if err := r.value(value, member, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// Replaceable reports whether the file at path is empty or looks like a record,
// even one that is cut off or has the marks of a merge in it.
func Replaceable(path string) bool {
	text, err := textfile.ReadAtMost(path, maxSize)
	return err == nil && (strings.TrimSpace(text) == "" || strings.Contains(text, `"digest"`) || strings.Contains(text, `"states_digest"`))
}
