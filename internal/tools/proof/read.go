package proof

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	switch {
	case !f.has("policy.") && !f.has("checksum"):
		return nil, &textfile.Error{File: path, Message: "this is not a proof record; " + remedy}
	case !stated || format.json != strconv.Itoa(Format):
		return nil, &textfile.Error{File: path, Line: format.line, Message: fmt.Sprintf(
			`this modelcheck reads records with "format": %d; upgrade it for a newer one, or write the record again with check --proof`, Format)}
	}
	return &File{path, f}, nil
}

func (f fields) has(prefix string) bool {
	return slices.ContainsFunc(f.paths(), func(path string) bool { return strings.HasPrefix(path, prefix) })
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

// Policy returns the built-in name or the path of the policy that the record
// names, or "" if it names none.
func (f *File) Policy() string {
	name := f.fields.text("policy.name")
	if !strings.HasPrefix(name, ".") {
		return name
	}
	if name = filepath.Join(filepath.Dir(f.Path), filepath.FromSlash(name)); filepath.Ext(name) != ".toml" && filepath.IsLocal(name) {
		return "./" + name
	}
	return name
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

// A reader walks through JSON that is known to be well formed.
type reader struct {
	*json.Decoder
	file, text string
	fields     fields
	// line is that of the byte at offset.
	line, offset int
}

func readFields(file, text string) (fields, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		fault := &textfile.Error{File: file, Message: fmt.Sprintf("this is not a whole proof record (%v); %s", err, remedy)}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			fault.Line, fault.Column = textfile.Position(text, max(int(syntax.Offset)-1, 0))
		}
		return nil, fault
	}
	r := reader{Decoder: json.NewDecoder(strings.NewReader(text)), file: file, text: text, fields: fields{}, line: 1}
	r.UseNumber()
	return r.fields, r.value("", 0)
}

func (r *reader) next() json.Token {
	token, _ := r.Token() // the text is well formed
	end := int(r.InputOffset())
	r.line, r.offset = r.line+strings.Count(r.text[r.offset:end], "\n"), end
	return token
}

func (r *reader) failf(format string, args ...any) error {
	return &textfile.Error{File: r.file, Line: r.line, Message: fmt.Sprintf(format, args...) + "; " + remedy}
}

var plainKey = regexp.MustCompile(`^[\pL\pM\pN_-]+$`)

func (r *reader) value(path string, depth int) error {
	token := r.next()
	open, nested := token.(json.Delim)
	switch text, isText := token.(string); {
	case isText:
		r.fields[path] = field{strconv.Quote(text), r.line}
	case token == nil:
		r.fields[path] = field{"null", r.line}
	case !nested:
		r.fields[path] = field{fmt.Sprint(token), r.line}
	case depth == maxDepth || len(path) > 256:
		return r.failf("no proof record nests values like this")
	case !r.More():
		r.fields[path] = field{fmt.Sprint(open, r.next()), r.line}
	default:
		return r.members(path, depth, open == '[')
	}
	return nil
}

func (r *reader) members(path string, depth int, isList bool) error {
	seen := map[string]bool{}
	for r.More() {
		member := fmt.Sprintf("%s[%d]", path, len(seen))
		if !isList {
			key := fmt.Sprint(r.next())
			if !plainKey.MatchString(key) {
				key = strconv.Quote(key)
			}
			member = strings.TrimPrefix(path+"."+key, ".")
		}
		if seen[member] {
			return r.failf("%s is there twice", member)
		}
		seen[member] = true
		if err := r.value(member, depth+1); err != nil {
			return err
		}
	}
	r.next()
	return nil
}

// Replaceable reports whether the file at path is empty or looks like a record,
// even one that is cut off or has the marks of a merge in it.
func Replaceable(path string) bool {
	text, err := textfile.ReadAtMost(path, maxSize)
	return err == nil && (strings.TrimSpace(text) == "" || strings.Contains(text, `"digest"`) || strings.Contains(text, `"states_digest"`))
}
