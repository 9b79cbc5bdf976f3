package traces

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

// saved is a Trace as it is written.
type saved struct {
	content
	Digest string `json:"digest"`
}

// content is a Trace without its methods.
type content Trace

const digestKey = "digest"

// Encode returns t as an indented JSON file for [Load]. The same trace always
// gives the same bytes.
func (t *Trace) Encode() ([]byte, error) { return marshal(t, "  ") }

// MarshalJSON writes t with a digest of its content, so that a trace inside a
// larger document can be cut out and given to [Load].
func (t Trace) MarshalJSON() ([]byte, error) {
	data, err := marshal(content(t), "")
	if err != nil {
		return nil, err
	}
	sum, err := digest(data)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(bytes.TrimSuffix(data, []byte("}\n")), ",%q:%q}", digestKey, sum), nil
}

func marshal(v any, indent string) ([]byte, error) {
	var out bytes.Buffer
	e := json.NewEncoder(&out)
	e.SetEscapeHTML(false)
	e.SetIndent("", indent)
	err := e.Encode(v)
	return out.Bytes(), err
}

// digest sums up the JSON object in data, less its own digest. It ignores all
// that JSON tools change in passing: white space, escapes, the order of keys and
// the spelling of numbers. It guards against accidents and is no signature.
func digest(data []byte) (string, error) {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	var object map[string]any
	if err := d.Decode(&object); err != nil {
		return "", err
	}
	delete(object, digestKey)
	canonical, err := json.Marshal(respell(object))
	return fmt.Sprintf("sha256:%x", sha256.Sum256(canonical)), err
}

// respell gives each number in a decoded JSON value one spelling.
func respell(v any) any {
	switch v := v.(type) {
	case map[string]any:
		for key, item := range v {
			v[key] = respell(item)
		}
	case []any:
		for i, item := range v {
			v[i] = respell(item)
		}
	case json.Number:
		if _, err := v.Int64(); err == nil {
			return v
		}
		if f, _ := v.Float64(); !math.IsInf(f, 0) {
			return json.Number(strconv.FormatFloat(f, 'f', -1, 64))
		}
	}
	return v
}
