package model

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The keys of the one-member objects that hold what JSON has no form for.
const (
	floatTag  = "#float"
	bytesTag  = "#bytes"
	mapTag    = "#map"
	recordTag = "#record"
	setTag    = "#set"
	bagTag    = "#bag"
)

// MarshalJSON writes v as natural JSON that reads back exactly: null, true, 3,
// 5.0, "text", an array for a list and an object for a record. The rest is tagged:
//
//	{"#float": "NaN"}          also "+Inf" and "-Inf"
//	{"#bytes": "ff00"}         text that is not UTF-8, in hexadecimal
//	{"#set": [1, 2]}           a set; "#bag" is one with repeats
//	{"#map": [[key, value]]}   a map
//	{"#record": [[key, value]]} a record with a name that begins with '#'
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil) }

func (v Value) appendJSON(b []byte) ([]byte, error) {
	tagged := func(tag string, content Value) ([]byte, error) {
		return appendMembers(b, '{', []Value{Text(tag)}, []Value{content}, '}')
	}
	switch {
	case v.Kind > BagValue:
		return nil, fmt.Errorf("value of unknown kind %d", v.Kind)
	case (v.Kind == MapValue || v.Kind == RecordValue) && len(v.Keys) != len(v.Items):
		return nil, fmt.Errorf("value with %d keys for %d items", len(v.Keys), len(v.Items))
	case v.Kind == FloatValue && (math.IsNaN(v.Float) || math.IsInf(v.Float, 0)):
		return tagged(floatTag, Text(v.String()))
	case v.Kind == TextValue && !utf8.ValidString(v.Text):
		return tagged(bytesTag, Text(hex.EncodeToString([]byte(v.Text))))
	case v.Kind == SetValue:
		return tagged(setTag, List(v.Items...))
	case v.Kind == BagValue:
		return tagged(bagTag, List(v.Items...))
	case v.Kind == MapValue:
		return tagged(mapTag, v.pairs())
	case v.Kind == RecordValue && slices.ContainsFunc(v.Keys, needsTag):
		return tagged(recordTag, v.pairs())
	case v.Kind == RecordValue:
		return appendMembers(b, '{', v.Keys, v.Items, '}')
	case v.Kind == ListValue:
		return appendMembers(b, '[', nil, v.Items, ']')
	case v.Kind == TextValue:
		quoted, err := json.Marshal(v.Text)
		return append(b, quoted...), err
	case v.Kind == NoValue:
		return append(b, "null"...), nil
	}
	return append(b, v.String()...), nil
}

// needsTag reports whether a record's key cannot be the name of an object's member.
func needsTag(key Value) bool {
	return key.Kind != TextValue || strings.HasPrefix(key.Text, "#") || !utf8.ValidString(key.Text)
}

func appendMembers(b []byte, left byte, keys, items []Value, right byte) (_ []byte, err error) {
	b = append(b, left)
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		if keys != nil {
			if b, err = keys[i].appendJSON(b); err != nil {
				return nil, err
			}
			b = append(b, ':')
		}
		if b, err = item.appendJSON(b); err != nil {
			return nil, err
		}
	}
	return append(b, right), nil
}

func (v Value) pairs() Value {
	list := List()
	for i, key := range v.Keys {
		list.Items = append(list.Items, List(key, v.Items[i]))
	}
	return list
}

// UnmarshalJSON reads what [Value.MarshalJSON] writes.
func (v *Value) UnmarshalJSON(data []byte) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	read, err := readValue(d)
	if err == nil {
		*v = read
	}
	return err
}

func readValue(d *json.Decoder) (Value, error) {
	token, err := d.Token()
	if err != nil {
		return Value{}, err
	}
	switch token := token.(type) {
	case bool:
		return Bool(token), nil
	case string:
		return Text(token), nil
	case json.Number:
		return readNumber(token)
	case json.Delim:
		if token == '[' {
			return readMembers(d, ListValue)
		}
		return readMembers(d, RecordValue)
	}
	return Value{}, nil
}

func readNumber(text json.Number) (Value, error) {
	if n, err := text.Int64(); err == nil {
		return Int(n), nil
	}
	if n, err := strconv.ParseUint(text.String(), 10, 64); err == nil {
		return Uint(n), nil
	}
	f, err := text.Float64()
	if err != nil {
		return Value{}, fmt.Errorf("the number %s is out of range", text)
	}
	return Float(f), nil
}

func readMembers(d *json.Decoder, kind ValueKind) (Value, error) {
	v := Value{Kind: kind}
	for d.More() {
		member, err := readValue(d)
		if err != nil {
			return Value{}, err
		}
		if kind == RecordValue && len(v.Keys) == len(v.Items) {
			v.Keys = append(v.Keys, member)
		} else {
			v.Items = append(v.Items, member)
		}
	}
	if _, err := d.Token(); err != nil {
		return Value{}, err
	}
	return untag(v)
}

// untag turns a tagged object into the value that it stands for, and leaves any other alone.
func untag(object Value) (Value, error) {
	if len(object.Keys) != 1 || !strings.HasPrefix(object.Keys[0].Text, "#") {
		return object, nil
	}
	tag, content := object.Keys[0].Text, object.Items[0]
	switch {
	case tag == floatTag && content.Kind == TextValue:
		f, err := strconv.ParseFloat(content.Text, 64)
		return Float(f), err
	case tag == bytesTag && content.Kind == TextValue:
		raw, err := hex.DecodeString(content.Text)
		return Text(string(raw)), err
	case tag == setTag && content.Kind == ListValue:
		return Value{Kind: SetValue, Items: content.Items}, nil
	case tag == bagTag && content.Kind == ListValue:
		return Value{Kind: BagValue, Items: content.Items}, nil
	case tag == mapTag && content.Kind == ListValue:
		return fromPairs(MapValue, content)
	case tag == recordTag && content.Kind == ListValue:
		return fromPairs(RecordValue, content)
	}
	return Value{}, fmt.Errorf("%q is not a known tag for the value %s", tag, content)
}

func fromPairs(kind ValueKind, pairs Value) (Value, error) {
	v := Value{Kind: kind}
	for _, pair := range pairs.Items {
		if pair.Kind != ListValue || len(pair.Items) != 2 {
			return Value{}, errors.New("an entry of a map or record must be [key, value], not " + pair.String())
		}
		v.Keys, v.Items = append(v.Keys, pair.Items[0]), append(v.Items, pair.Items[1])
	}
	return v, nil
}
