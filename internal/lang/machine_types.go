package lang

// This file parses types, and works out constants.

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// The limits on types.
const (
	// MaxNumber bounds what a file can write, and what a variable can hold.
	MaxNumber = 1<<53 - 1
	// MaxCells is the most scalars in one array.
	MaxCells      = 16_384
	MaxDimensions = 8
	// MaxValues is the most values in one enumeration.
	MaxValues = 1000
)

const typeForms = `a type is "bool", a range such as "0..3", a list of values such as ["idle", "busy"], or a name from [types]`

func (c *machineChecker) constantValue(key string, v Value) (int64, bool) {
	text, ok := expressionText(v)
	if ok && v.Kind != tomldoc.Bool {
		return c.constant(text)
	}
	if v.Kind != tomldoc.Faulty {
		c.failf(v.At, "%s must be a whole number, not %s; write one such as 3", key, v.Kind)
	}
	return 0, false
}

// constant works out an expression of constants.
func (c *machineChecker) constant(text Text) (int64, bool) {
	e := c.expression(text, reader{constantsOnly: true}, nil)
	switch {
	case e.Type == nil:
	case e.Type.Kind != Range || e.Type.Lo != e.Type.Hi:
		c.failf(text.Span(), "%s is not a constant number; use numbers, constants, + - * %%, min and max", e.quote())
	case e.Type.Lo < -MaxNumber || e.Type.Lo > MaxNumber:
		c.failf(text.Span(), "%s is too large; the limit is %d", e.quote(), MaxNumber)
	default:
		return e.Type.Lo, true
	}
	return 0, false
}

func (c *machineChecker) namedType(name string, e Entry) *Type {
	if e.Value.Kind != tomldoc.Table {
		return c.typeValue(name, e.Value)
	}
	size := c.required(e, "interchangeable", `"N"`)
	n, known := c.constantValue("interchangeable", size)
	if known && (n < 1 || n > MaxCells) {
		c.failf(size.At, "%s would have %d values; an interchangeable type has from 1 to %d", name, n, MaxCells)
	} else if known {
		return &Type{Kind: Interchangeable, Name: name, Hi: n - 1}
	}
	return nil
}

func (c *machineChecker) variableType(name string, e Entry) *Type {
	if e.Value.Kind == tomldoc.Table {
		return c.typeValue(name, c.required(e, "type", `"bool"`))
	}
	return c.typeValue(name, e.Value)
}

// typeValue returns the type that a TOML value gives to name.
func (c *machineChecker) typeValue(name string, v Value) *Type {
	isNumber := func(item Value) bool { return item.Kind == tomldoc.Number }
	switch {
	case v.Kind == tomldoc.String:
		return c.parseType(v.Text)
	case v.Kind == tomldoc.List && slices.ContainsFunc(v.Items, isNumber):
		c.failf(v.Items[0].At, "a list holds the names of an enumeration; write a range of numbers as \"%s..%s\"",
			strings.Trim(written(v.Items[0]), `"`), strings.Trim(written(v.Items[len(v.Items)-1]), `"`))
	case v.Kind == tomldoc.List:
		return c.enumeration(name, v)
	case v.Kind == tomldoc.Bool:
		c.failf(v.At, "%s needs a type, not a value; write %[1]s = { type = \"bool\", start = %t }", name, v.Bool)
	case v.Kind == tomldoc.Number:
		c.failf(v.At, "%s needs a type, not a value; write %[1]s = { type = \"%s..%s\", start = %s }, or put it in [constants]",
			name, FormatNumber(min(0, v.Number)), FormatNumber(max(3, v.Number)), written(v))
	case v.Kind == tomldoc.Table:
		c.failf(v.At, "a table cannot stand here; give an interchangeable type a name in [types], and use that name")
	case v.Kind != tomldoc.Faulty:
		c.failf(v.At, "this is no type; %s", typeForms)
	}
	return nil
}

func (c *machineChecker) enumeration(name string, list Value) *Type {
	values := c.texts(name, list)
	if len(values) > MaxValues {
		c.failf(list.At, "%s has %d values, and the limit is %d; use a range", name, len(values), MaxValues)
		return nil
	}
	if list.Kind == tomldoc.List && len(list.Items) == 0 {
		c.failf(list.At, "%s has no values; list them, as in [\"idle\", \"busy\"]", name)
	}
	c.note(listedOnce(list))
	sound := len(values) > 0 && len(values) == len(list.Items)
	for _, value := range values {
		word := value.String()
		c.words[word] = true
		switch err := wantName("value", value, identifier); {
		case err != nil && strings.Contains(word, ".."):
			c.failf(value.Span(), "a range stands in no list; write %s = %q", name, word)
			sound = false
		case err != nil:
			c.note(err)
			sound = false
		case word != "none" && word != "bool" && isReserved(word):
			c.failf(value.Span(), "%q is a word of the language: give this value another name", word)
			sound = false
		}
	}
	if !sound {
		return nil
	}
	return enumeration(mapped(values, Text.String)...)
}

// typeSlips are how other languages write a type, with ours.
var typeSlips = []struct {
	form        *regexp.Regexp
	cause, ours string
}{
	{regexp.MustCompile(`^(.+?)\s*\.{3,}\s*(.+)$`), "a range has two dots", "$1..$2"},
	{regexp.MustCompile(`^(.+?)\s*\.\.=\s*(.+)$`), "a range includes its end", "$1..$2"},
	{regexp.MustCompile(`^(.+?)\s*\.\.<\s*(.+)$`), "a range includes its end", "$1..$2-1"},
	{regexp.MustCompile(`^(?:range|int)?[\[(]\s*(-?\d+)\s*(?:,|\.\.)\s*([^,\[\]()]+?)\s*[\])]$`), "a range has two dots and no brackets", "$1..$2"},
	{regexp.MustCompile(`^(-?\d+)\s*(?:-|–|:|…|,| to )\s*(\w+)$`), "a range has two dots", "$1..$2"},
	{regexp.MustCompile(`^(\w+)\s*\[(\d+)\]$`), "an array's index is a type, and comes first", "[0..$2-1]$1"},
	{regexp.MustCompile(`^(\w+)\s*\[(\w+)\]$`), "an array's index comes first", "[$2]$1"},
	{regexp.MustCompile(`^\?\s*(\w+)$`), "the question mark comes last", "$1?"},
}

// parseType parses "[INDEX]TYPE", "TYPE?", "LO..HI", "bool" or a name.
func (c *machineChecker) parseType(text Text) *Type {
	text = text.Trim()
	s := text.String()
	if text.Len() > syntax.MaxLength || strings.Count(s, "[") > MaxDimensions {
		c.failf(text.Span(), "this type is too long; an array can have up to %d indexes", MaxDimensions)
		return nil
	}
	for _, slip := range typeSlips {
		if slip.form.MatchString(s) {
			c.failf(text.Span(), "%s; write %q", slip.cause, slip.form.ReplaceAllString(s, slip.ours))
			return nil
		}
	}
	switch lo, _, isRange := strings.Cut(s, ".."); {
	case strings.HasPrefix(s, "["):
		return c.arrayType(text)
	case strings.HasSuffix(s, "??"):
		c.failf(text.Span(), "a type can be optional only once; write one question mark")
		return nil
	case strings.HasSuffix(s, "?"):
		return c.optionalType(text)
	case isRange:
		n := utf8.RuneCountInString(lo)
		return c.rangeType(text, text.Slice(0, n), text.Slice(n+2, text.Len()))
	case s == "bool":
		return boolean
	case c.types[s] != nil:
		if d := c.types[s]; c.resolve(d, text.Span()) {
			c.use(&d.named.Declaration)
			return d.named.Type
		}
		return nil
	}
	c.unknownType(text)
	return nil
}

var (
	digits     = regexp.MustCompile(`^\d+$`)
	numberName = regexp.MustCompile(`(?i)^(u?int(eger|\d+)?|nat|number|byte|float\d*|double)$`)
)

func (c *machineChecker) unknownType(text Text) {
	switch s := text.String(); {
	case c.unplaced[s] || c.full():
	case s == "":
		c.failf(text.Span(), "a type is missing here; %s", typeForms)
	case digits.MatchString(s), c.values[s] != nil && c.values[s].constant != nil:
		c.failf(text.Span(), "%s is a number, not a type; write the range 0..%[1]s-1, or 0..%[1]s", s)
	case numberName.MatchString(s):
		c.failf(text.Span(), "there is no type %s, since every value is explored; write the range that you need, such as \"0..3\"", s)
	case strings.ContainsAny(s, ",|"):
		c.failf(text.Span(), "an enumeration is a list with each value in its own quotes, such as [\"idle\", \"busy\"]; to use one inside another type, name it in [types]")
	default:
		known := append(slices.Sorted(maps.Keys(c.types)), "bool")
		c.failf(text.Span(), "unknown type %q; %s", s, suggest.HintOr(s, known, typeForms))
	}
}

func (c *machineChecker) rangeType(text, from, to Text) *Type {
	if from.Trim().Len() == 0 || to.Trim().Len() == 0 {
		c.failf(text.Span(), "a range needs both ends, since every value is explored; write one such as \"0..3\"")
		return nil
	}
	lo, hasLo := c.constant(from)
	hi, hasHi := c.constant(to)
	if !hasLo || !hasHi {
		return nil
	}
	if lo > hi {
		c.failf(text.Span(), "the range %d..%d is empty; its lowest value comes first", lo, hi)
		return nil
	}
	return between(lo, hi)
}

func (c *machineChecker) optionalType(text Text) *Type {
	inner := text.Slice(0, text.Len()-1).Trim()
	if s := inner.String(); strings.HasPrefix(s, "(") && strings.HasSuffix(s, ")") && strings.Count(s, "(") == 1 {
		inner = inner.Slice(1, inner.Len()-1)
	}
	switch elem := c.parseType(inner); {
	case elem == nil:
	case elem.Kind == Array || elem.Kind == Optional:
		c.failf(text.Span(), "%s cannot be optional, since it is %s; remove the question mark", inner, elem.words())
	case slices.Contains(elem.Values, "none"):
		c.failf(text.Span(), "%s already has a value called none; remove the question mark, or that value", inner)
	default:
		return &Type{Kind: Optional, Elem: elem}
	}
	return nil
}

func (c *machineChecker) arrayType(text Text) *Type {
	end := slices.Index([]rune(text.String()), ']')
	if end < 0 {
		c.failf(text.Span(), "this [ is never closed; write an array as \"[INDEX]TYPE\"")
		return nil
	}
	inner, rest := text.Slice(1, end), text.Slice(end+1, text.Len()).Trim()
	switch {
	case rest.Len() == 0 && strings.Contains(inner.String(), ","):
		c.unknownType(inner)
		return nil
	case rest.Len() == 0 || inner.Trim().Len() == 0:
		c.failf(text.Span(), "an array has an index type and an element type; write one such as \"[0..2]bool\"")
		return nil
	}
	index, elem := c.parseType(inner), c.parseType(rest)
	if index == nil || elem == nil {
		return nil
	}
	dimensions := 1
	for t := elem; t.Kind == Array; t = t.Elem {
		dimensions++
	}
	switch {
	case index.Kind == Array || index.Kind == Optional:
		c.failf(inner.Span(), "%s cannot be an index; use bool, a range, an enumeration or an interchangeable type", inner)
	case dimensions > MaxDimensions:
		c.failf(text.Span(), "an array can have up to %d indexes; split this one", MaxDimensions)
	case index.Size() > int64(MaxCells/elem.Cells()):
		c.failf(text.Span(), "an array can have up to %d elements; make %s smaller", MaxCells, inner)
	default:
		return &Type{Kind: Array, Index: index, Elem: elem}
	}
	return nil
}

// local checks the name and the type of an argument or a bound variable.
func (c *machineChecker) local(name, typeText Text) Local {
	l := Local{name.String(), c.parseType(typeText)}
	c.note(wantName("variable", name, identifier))
	switch {
	case isReserved(l.Name):
		c.failf(name.Span(), "%q is a word of the language: use another name here", l.Name)
	case c.values[l.Name] != nil:
		c.failf(name.Span(), "%q is already %s: use another name here", l.Name, c.values[l.Name].words())
		l.Type = nil
	case len(c.calls) > 0 && slices.Contains([]string{OutcomeName, CurrentName, LatestName}, l.Name):
		c.failf(name.Span(), "%q is a name that calls give to their steps: use another name here", l.Name)
	}
	if l.Type.is(Array) {
		c.failf(typeText.Span(), "%s cannot be an array; use its index type, %s, and look the element up", l.Name, l.Type.Index)
		l.Type = nil
	}
	return l
}

// binding checks "NAME in TYPE".
func (c *machineChecker) binding(text Text) Local {
	name, rest := firstWord(text.Trim())
	in, typeText := firstWord(rest)
	if in.String() != "in" {
		c.failf(text.Span(), "a variable and its type are missing here; write them as in \"%s in 0..2\"", cmp.Or(name.String(), "i"))
		return Local{Name: name.String()}
	}
	return c.local(name, typeText)
}
