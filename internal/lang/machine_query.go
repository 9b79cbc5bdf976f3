package lang

import "github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"

// inQuery reports that the machine has been checked, and must be left as it is.
func (c *machineChecker) inQuery() bool { return c.Machine == nil }

// Query checks an expression that can read all that an invariant can. It can also name an
// interchangeable value by its number, as traces do. The error is a [*syntax.Error]. Query
// is safe for concurrent use.
func (m *Machine) Query(text string) (*Expr, error) {
	c := machineChecker{namespace: m.names, reported: map[string]bool{}, errorAt: queryError}
	e := c.expression(tomldoc.OneLine(text), reader{}, nil)
	if c.mistakes != nil {
		return nil, c.mistakes[0]
	}
	return e, nil
}
