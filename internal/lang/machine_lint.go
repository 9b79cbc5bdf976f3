package lang

// This file refuses a definition that nothing uses and that seems meant to be another.

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

var runsHandler = regexp.MustCompile(`^\s*(?:run|switch_to)\s+(\w+)`)

// findUnreached lists the handlers that nothing runs. With lint they are mistakes: a
// misspelt one would get a design proved that does nothing. One is excused if a step names
// it, even a step that was replaced, or that is itself unreached.
func (c *machineChecker) findUnreached(lint bool) {
	reached, named := map[string]bool{}, map[string]bool{}
	for _, h := range c.Handlers {
		reached[h.Name] = true
	}
	var expected []string
	if c.host != nil && lint {
		for key := range c.host.standardKeys() {
			if name, isHandler := strings.CutPrefix(key, HandlerTable+"."); isHandler && c.handlers[name].Key != "" {
				named[name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.happenings)) {
		if c.calls[name] == nil && c.refusable[name] == nil && (c.host == nil || !slices.Contains(c.host.Happenings, name)) {
			expected = append(expected, name)
		}
	}
	for _, e := range slices.Concat(c.byTable[HandlerTable], c.replaced) {
		for _, item := range e.Value.Items {
			if match := runsHandler.FindStringSubmatch(item.Text.String()); match != nil && e.Key != HandlerTable+"."+match[1] {
				named[match[1]] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if _, declared := c.handlers[name]; !declared { // that step has its own error
			named[suggest.Close(name, slices.Sorted(maps.Keys(c.handlers)))] = true
		} else {
			expected = append(expected, name)
		}
	}
	for _, e := range c.byTable[HandlerTable] {
		_, name := e.Split()
		if reached[name] {
			continue
		}
		switch c.Unreached = append(c.Unreached, e); {
		case !lint || named[name] || c.unplaced[name] || c.unplaced[strings.TrimSuffix(name, ResultSuffix)] || c.full():
		case c.calls[name] != nil:
			c.failf(e.At, "%s is a call, so nothing runs a handler of that name; name it %[1]s%s", name, ResultSuffix)
		case c.host != nil && slices.Contains(c.host.Happenings, name):
			c.failf(e.At, "%s is an event of traces, and no handler has that name; `modelcheck list handlers` names those that the game calls, such as %s",
				name, c.host.Hooks[len(c.host.Hooks)-1])
		default:
			c.failf(e.At, "unknown handler %q: it is no event, and no step runs it; %s", name,
				suggest.HintOr(name, expected, "add [events."+name+"], or remove the handler"))
		}
	}
}

func (c *machineChecker) use(d *Declaration) {
	if !c.inQuery() {
		d.Named = true
	}
}

// findMisspelt refuses a declaration that nothing uses, if its name is close to one in a file
// that its own extends. It was meant to replace that one, which would be proved instead.
func (c *machineChecker) findMisspelt(sources []Source) {
	depth := func(d Declaration) int {
		return slices.IndexFunc(sources, func(s Source) bool { return s.Name == d.At.File })
	}
	all := c.declarations()
	for _, d := range c.Unnamed() {
		if c.full() || depth(d) == len(sources)-1 || slices.ContainsFunc(c.replaced, func(old Entry) bool { return old.Key == d.Key() }) {
			continue
		}
		var inherited []string
		for _, other := range all {
			if machineTable(other.Table).Noun == machineTable(d.Table).Noun && depth(other) > depth(d) {
				inherited = append(inherited, other.Name)
			}
		}
		if hint := suggest.HintOr(d.Name, inherited, ""); hint != "" {
			c.failf(d.At, "unknown %s %q: it replaces none, and nothing uses it; %s", machineTable(d.Table).Noun, d.Name, hint)
		}
	}
}
