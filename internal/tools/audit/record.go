package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// logFormat is the version of the log format. Every record states it, under the
// key that also tells a record from the other lines of a log.
const (
	logFormat  = 1
	versionKey = "modelcheck"
)

// A RecordKind is which of "begin", "call" and "return" a record has.
type RecordKind uint8

// The kinds of record.
const (
	BeginRecord  RecordKind = keyBegin
	CallRecord   RecordKind = keyCall
	ReturnRecord RecordKind = keyReturn
)

// A record is one line's part of a call, or the beginning of a session.
type record[D any] struct {
	details    D
	kind       RecordKind
	call       int // an index into Subject.Calls
	thread, id string
	at         int64
	timed      bool
	hash       uint64 // of its text
}

// The keys of a record beside its fields.
const (
	keyVersion = iota
	keyBegin
	keyCall
	keyReturn
	keyThread
	keyID
	keyAt
	keyNote
	keyCount
)

var recordKeys = [keyCount]string{versionKey, "begin", "call", "return", "thread", "id", "at", "note"}

var hashSeed = maphash.MakeSeed()

// parse reads a record. The fault, if it has one, is that of r.line.
func (r *reader[D]) parse(text []byte) record[D] {
	r.line = jsonline.Parse(text, r.notARecord)
	line, parts := &r.line, r.parts
	if line.Fault == nil {
		line.Fields(line.Whole, "key", r.keys, parts)
		r.explainKeys()
	} else {
		clear(parts)
	}
	switch version := parts[keyVersion]; {
	case !version.Present():
		line.Failf(line.Whole, `the record lacks its version; add "%s":%d`, versionKey, logFormat)
	case version.StartsWith('"'):
		line.Fault = version.Faultf("the version must be a number without quotes, not %s", version)
	default:
		line.CheckVersion(version, "record", logFormat)
	}

	rec := record[D]{hash: maphash.Bytes(hashSeed, text), timed: parts[keyAt].Present()}
	kinds := 0
	for kind := BeginRecord; kind <= ReturnRecord; kind++ {
		if parts[kind].Present() {
			rec.kind = kind
			kinds++
		}
	}
	switch {
	case kinds != 1:
		line.Failf(line.Whole, `a record needs exactly one of "begin", "call" and "return"`)
	case rec.kind == BeginRecord:
		line.Find(parts[keyBegin], "model", []string{r.subject.Model})
		r.checker = r.subject.NewChecker() // the session that is still open keeps its own
	default:
		rec.call = line.Find(parts[rec.kind], "call", r.subject.Calls)
	}

	rec.thread = ReadName(line, parts[keyThread], "thread")
	rec.id = ReadName(line, parts[keyID], "id")
	if at := parts[keyAt]; rec.timed {
		var err error
		if rec.at, err = strconv.ParseInt(string(at.Text), 10, 64); err != nil {
			line.Failf(at, `"at" must be a whole number that fits in 64 bits, such as a count or nanoseconds, not %s`, at)
		}
	}
	rec.details = r.checker.Read(line, rec.kind, rec.call, parts[keyCount:])
	return rec
}

// explainKeys names the cause if the record is of another model, or has a key in the wrong place.
func (r *reader[D]) explainKeys() {
	line, model := &r.line, []string{r.subject.Model}
	if begin := r.parts[keyBegin]; begin.StartsWith('"') && begin.Index(model) < 0 {
		advice := fmt.Sprintf("this audit is of %q, so name the log's own file with --policy", r.subject.Model)
		line.Fault = begin.Faultf("unknown model %s; %s", begin, suggest.HintOr(begin.String(), model, advice))
	} else if line.Fault != nil {
		for key := range line.Whole.Members() {
			if advice := r.subject.Advice[string(key.Unquoted())]; advice != "" && key.Offset == line.Fault.Offset && key.Index(r.keys) < 0 {
				line.Fault = key.Faultf("unknown key %s; %s", key, advice)
			}
		}
	}
}

// ReadName takes a string or a number as a name, and an absent value as "".
func ReadName(line *jsonline.Line, v jsonfile.Value, key string) string {
	switch {
	case !v.Present():
		return ""
	case v.StartsWith('"') && len(v.Text) > 2:
		return string(v.Unquoted())
	case v.StartsWith('-') || v.Text[0] >= '0' && v.Text[0] <= '9':
		return string(v.Text)
	}
	line.Failf(v, "%q must be a name in quotes or a number, not %s", key, v)
	return ""
}

// quote is a quotation mark as it is typed, or as another format escapes it.
const quote = `(?:\\*["'“”‘’]+|&quot;|&#34;|\\u0022|%22)`

const colourCode = `\x1b\[[0-9;]*m`

// A finder tells a subject's records, whole or mangled, from the other lines of a log.
type finder struct {
	version *regexp.Regexp
	// unversioned matches a record that lacks its version, which must not pass for an unrelated line.
	unversioned *regexp.Regexp
	// fragment matches what is left of a record that was split, escaped or stripped of its quotes.
	fragment *regexp.Regexp
	// closingColour ends a line that was copied from a terminal.
	closingColour, anyColour *regexp.Regexp
}

func newFinder(model string, calls []string) finder {
	var names []string
	for _, name := range calls {
		names = append(names, regexp.QuoteMeta(name))
	}
	anyCall, model := `(?:`+strings.Join(names, "|")+`)`, regexp.QuoteMeta(model)
	colon := quote + `\s*:\s*` + quote
	return finder{
		version:     regexp.MustCompile(`(?i)(^|[{,\s])["'“]` + versionKey + `["'”]\s*:`),
		unversioned: regexp.MustCompile(`"(call|return)"\s*:\s*"` + anyCall + `"|"begin"\s*:\s*"` + model + `"`),
		fragment: regexp.MustCompile(`(?i)` + quote + versionKey + quote + `\s*:\s*\d|[{,]\s*` + versionKey + `\s*[:=]\s*[\d.]+\s*[,;}]|` +
			quote + `(?:(?:call|return)` + colon + anyCall + `|begin` + colon + model + `)` + quote),
		closingColour: regexp.MustCompile(colourCode + `$`),
		anyColour:     regexp.MustCompile(colourCode),
	}
}

// findRecord returns the record in a line and its offset, or nil and the line's
// length. A record begins at the last brace that is still open at its version,
// whatever braces the line's prefix has.
func (f finder) findRecord(line []byte) (text []byte, offset int) {
	offset = bytes.Index(line, []byte(`{"`+versionKey+`"`))
	if offset < 0 {
		if bytes.IndexByte(line, '{') < 0 {
			return nil, len(line)
		}
		at := f.version.FindIndex(line)
		if at == nil {
			at = f.unversioned.FindIndex(line)
		}
		if at == nil || bytes.IndexByte(line[:at[0]+1], '{') < 0 {
			return nil, len(line)
		}
		offset = openingBrace(line[:at[0]+1])
	}
	// A crash can leave zeros or half a character, which the scanner has replaced.
	text = bytes.TrimRight(line[offset:], "\ufffd\x1a \t")
	if bytes.HasSuffix(text, []byte("m")) {
		text = f.closingColour.ReplaceAll(text, nil)
	}
	return text, offset
}

// openingBrace returns the offset of the last brace that a key follows, and that nothing closes.
func openingBrace(before []byte) int {
	for at := len(before) - 1; at > 0; at-- {
		if before[at] != '{' {
			continue
		}
		if rest := bytes.TrimLeft(before[at+1:], " \t"); (len(rest) == 0 || rest[0] == '"') && json.NewDecoder(bytes.NewReader(before[at:])).Decode(new(json.RawMessage)) != nil {
			return at
		}
	}
	return bytes.IndexByte(before, '{')
}

// startOfRecord returns how many of a record's first few bytes text ends in.
func startOfRecord(text []byte) int {
	at := bytes.LastIndexByte(text, '{')
	if at < 0 {
		return 0
	}
	if start := bytes.TrimRight(text[at:], "\ufffd"); bytes.HasPrefix([]byte(`{"`+versionKey), start) {
		return len(start)
	}
	return 0
}

// surelyARecord is the length of `{"m`, which no other line is likely to end in.
const surelyARecord = 3

// unreadable returns the offset of what looks like a record in text, in which
// findRecord has found none, and why it cannot be read; or else "".
func (f finder) unreadable(text []byte, beforeRecord bool) (offset int, cause string) {
	var at []int
	if lower := string(bytes.ToLower(text)); slices.ContainsFunc(recordKeys[:keyReturn+1], func(key string) bool { return strings.Contains(lower, key) }) {
		at = f.fragment.FindIndex(text) // which is too slow for every line of a log
		if at == nil && bytes.IndexByte(text, '\x1b') >= 0 && f.fragment.Match(f.anyColour.ReplaceAll(text, nil)) {
			return 0, "the record has a terminal's colour codes in it; write it without them, as jq -M does"
		}
	}
	switch {
	case at == nil && beforeRecord && startOfRecord(text) >= surelyARecord:
		return bytes.LastIndexByte(text, '{'), "a record is cut off by the next one; write each whole, under a lock"
	case at == nil:
		return 0, ""
	}
	switch found := text[at[0]:at[1]]; {
	case bytes.ContainsAny(found, `\&%`) || bytes.Contains(found, []byte(`""`)):
		return at[0], "the record's quotes are escaped, as inside a JSON, CSV or HTML log; audit the text that the game wrote, which jq -r or the like can take out"
	case !bytes.ContainsRune(found, '"'):
		return at[0], `the record's keys lack their straight double quotes, which a shell or a logger may have changed`
	case beforeRecord:
		return at[0], "the line holds more than one record; give each a line of its own"
	}
	return at[0], spreadOut
}

const spreadOut = "this is part of a record that is spread over several lines, as by pretty-printing, or that has lost its start; write each record on one line, as jq -c does"
