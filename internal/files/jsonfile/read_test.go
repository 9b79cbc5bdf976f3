package jsonfile_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
)

// decode rebuilds a value from its pieces, and checks that each is where it says.
func decode(t *testing.T, text string, v jsonfile.Value) (decoded any) {
	if text[v.Offset:v.Offset+len(v.Text)] != string(v.Text) {
		t.Fatalf("%s is not at byte %d of %s", v, v.Offset, text)
	}
	switch {
	case v.StartsWith('{'):
		object := map[string]any{}
		for key, value := range v.Members() {
			object[decode(t, text, key).(string)] = decode(t, text, value)
		}
		return object
	case v.StartsWith('['):
		array := []any{}
		for item := range v.Elements() {
			array = append(array, decode(t, text, item))
		}
		return array
	}
	if err := json.Unmarshal(v.Text, &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func FuzzPiecesAreWhatUnmarshalFinds(f *testing.F) {
	for _, text := range []string{`{}`, "\r\n[ ]\n", `-1e3`, `{"a\"]":[1,{"b" : "}\\"},[],null] ,"\u0063":{ }}`, `{"a":1,`, ``} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, fault := jsonfile.Parse([]byte(text))
		if (fault == nil) != json.Valid([]byte(text)) || fault != nil && (fault.Offset < 0 || fault.Offset > len(text)) {
			t.Fatalf("%q gives the fault %v", text, fault)
		}
		var want any
		if json.Unmarshal([]byte(text), &want) != nil {
			return
		}
		if got := decode(t, text, whole); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v, want %v", text, got, want)
		}
	})
}

func TestASyntaxFaultIsAtTheFirstBadByte(t *testing.T) {
	for text, want := range map[string]int{``: 0, `x`: 0, `{"a":tru`: 8, `{"a":trux`: 8, `{"a":1,}`: 7, `{} {}`: 3} {
		if _, fault := jsonfile.Parse([]byte(text)); fault == nil || fault.Offset != want {
			t.Errorf("%s gives %v, want a fault at byte %d", text, fault, want)
		}
	}
}

func TestFieldsFindsTheFirstBadKeyAndReadsOn(t *testing.T) {
	for _, c := range []struct {
		text, bad string
		repeated  bool
	}{
		{`{"b":2,"\u0061":1}`, "", false},
		{`{"A":0,"a":1,"a":0,"b":2}`, `"A"`, false},
		{`{"a":1,"\u0061":0,"c":0,"b":2}`, `"\u0061"`, true},
	} {
		whole, _ := jsonfile.Parse([]byte(c.text))
		values := make([]jsonfile.Value, 2)
		bad, repeated := whole.Fields([]string{"a", "b"}, values)
		if bad.String() != c.bad || repeated != c.repeated || values[0].String() != "1" || values[1].String() != "2" {
			t.Errorf("%s gives %v, %v and %v", c.text, bad, repeated, values)
		}
	}
}
