// Package projection draws a machine as seen through a few of its fields.
//
// States that agree in those fields become one node. Every edge stands for a
// real transition, but a path through the drawing need not be a real run.
package projection

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A View says what to draw.
type View struct {
	Fields []string // none: all but effects and quiet fields
	// Loops also draws the transitions that change none of the fields.
	Loops bool
	// MaxNodes is the size at which a drawing is given up; 0 for no limit.
	MaxNodes int
}

// Build searches m, which must have no symmetries: an edge between two
// representatives need not be a real step.
func Build[S any](ctx context.Context, m model.Machine[S], view View, o explore.Options) (*Graph, *explore.Result, error) {
	player, err := traces.Start(m, 0)
	if err != nil {
		return nil, nil, err
	}
	c := &collector[S]{families: instance.FamiliesOf(m.Actions), view: view, ids: map[string]int{}, edges: map[link]bool{}}
	c.fields, err = choose(player.Fields(), view.Fields)
	if err != nil {
		return nil, nil, err
	}
	// A step property sees every transition, and by failing ends the search.
	o.FailFast = true
	result, err := explore.Check(ctx, m, []invariants.Property[S]{
		invariants.Always("graph", func(s *S) bool { return c.fits(c.node(s)) }),
		invariants.Step("graph edges", c.add),
	}, o)
	switch {
	case err != nil:
		return nil, nil, err
	case result.Verdict == invariants.Error:
		return nil, result, nil
	case result.Verdict == invariants.Violated:
		var names []string
		for _, f := range c.fields {
			names = append(names, f.Name)
		}
		return nil, nil, fmt.Errorf("the graph has more than %d nodes, too many to read; raise --max-nodes, or choose fewer --fields of: %s",
			view.MaxNodes, strings.Join(names, ", "))
	}
	graph, err := c.graph(m)
	if err == nil {
		graph.Stopped = result.Stopped
	}
	return graph, result, err
}

func choose[S any](all []model.Field[S], names []string) ([]model.Field[S], error) {
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(all), func(f model.Field[S]) bool { return f.Effect || f.Quiet }), nil
	}
	known := make([]string, len(all))
	for i, f := range all {
		known[i] = f.Name
	}
	var chosen []model.Field[S]
	for _, name := range names {
		switch i := slices.Index(known, name); {
		case i < 0:
			return nil, fmt.Errorf("unknown field %q; %s", name, suggest.HintOr(name, known, "the fields are "+strings.Join(known, ", ")))
		case all[i].Effect:
			return nil, fmt.Errorf("%s is an effect of a step and no part of a state, so it cannot tell nodes apart", name)
		default:
			chosen = append(chosen, all[i])
		}
	}
	return chosen, nil
}

// A collector gathers nodes and edges from all of a search's workers.
type collector[S any] struct {
	view   View
	fields []model.Field[S]
	// families are drawn without their arguments, of which there can be any number.
	families instance.Families

	mu     sync.RWMutex
	ids    map[string]int
	labels [][]string // by id, in the order of arrival
	edges  map[link]bool
}

type link struct {
	from, to int
	action   string
}

func (c *collector[S]) fits(id int) bool { return c.view.MaxNodes == 0 || id < c.view.MaxNodes }

// key appends the fields' values in a form that is the same only for equal ones.
func (c *collector[S]) key(key []byte, s *S) []byte {
	for _, f := range c.fields {
		switch v := f.Get(s); v.Kind {
		case model.BoolValue:
			key = strconv.AppendBool(key, v.Bool)
		case model.TextValue:
			key = append(strconv.AppendInt(append(key, '"'), int64(len(v.Text)), 10), '"')
			key = append(key, v.Text...)
		default:
			key = append(key, v.String()...)
		}
		key = append(key, 0)
	}
	return key
}

func (c *collector[S]) node(s *S) int {
	key := c.key(make([]byte, 0, 128), s)
	c.mu.RLock()
	id, known := c.ids[string(key)]
	c.mu.RUnlock()
	if known {
		return id
	}
	label := make([]string, len(c.fields))
	for i, f := range c.fields {
		v := f.Get(s)
		label[i] = v.String()
		if len(c.fields) > 1 || v.Kind != model.TextValue {
			label[i] = f.Name + " = " + label[i]
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	id, known = c.ids[string(key)]
	if !known {
		id = len(c.labels)
		c.ids[string(key)], c.labels = id, append(c.labels, label)
	}
	return id
}

func (c *collector[S]) add(before *S, action string, after *S) bool {
	if !c.view.Loops && string(c.key(make([]byte, 0, 128), before)) == string(c.key(make([]byte, 0, 128), after)) {
		return true
	}
	edge := link{c.node(before), c.node(after), c.families.Bare(action)}
	c.mu.RLock()
	known := c.edges[edge]
	c.mu.RUnlock()
	if !known {
		c.mu.Lock()
		c.edges[edge] = true
		c.mu.Unlock()
	}
	return c.fits(edge.to)
}
