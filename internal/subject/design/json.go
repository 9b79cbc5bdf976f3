package design

import (
	"encoding/json"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
)

// A Member is a name with its value as JSON.
type Member struct{ Name, Value string }

// Members returns the text between an object's braces.
func Members(members ...Member) string {
	parts := make([]string, len(members))
	for i, m := range members {
		parts[i] = Quote(m.Name) + ":" + m.Value
	}
	return strings.Join(parts, ",")
}

// Object returns the members as JSON.
func Object(members ...Member) string { return "{" + Members(members...) + "}" }

// Array returns the items as JSON.
func Array(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

// Quote returns text as JSON.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // any string has a form
	return string(quoted)
}

// JSON returns a value as the protocol has it: none is null, and an array is a list
// whatever its index.
func JSON(v model.Value) string {
	switch {
	case v.Kind == model.TextValue && v.Text == "none":
		return "null"
	case v.Kind == model.TextValue:
		return Quote(v.Text)
	case v.Items != nil:
		items := make([]string, len(v.Items))
		for i, item := range v.Items {
			items[i] = JSON(item)
		}
		return Array(items...)
	case v.Kind == model.NoValue:
		return ""
	}
	return v.String()
}

// Value undoes [JSON]. It is NoValue for "".
func Value(text string) (v model.Value) {
	if text == "" || json.Unmarshal([]byte(text), &v) != nil {
		return model.Value{}
	}
	return plain(v)
}

// plain gives null its name, and takes 2.0 as 2.
func plain(v model.Value) model.Value {
	switch {
	case v.Kind == model.NoValue:
		return model.Text("none")
	case v.Kind == model.FloatValue && v.Float == float64(int64(v.Float)):
		return model.Int(int64(v.Float))
	}
	for i, item := range v.Items {
		v.Items[i] = plain(item)
	}
	return v
}

// CallsJSON returns the calls as an answer has them.
func CallsJSON(calls []Call) string {
	items := make([]string, len(calls))
	for i, call := range calls {
		members := []Member{{"name", Quote(call.Name)}}
		if call.Args != nil {
			members = append(members, Member{"args", Object(call.Args...)})
		}
		items[i] = Object(members...)
	}
	return Array(items...)
}
