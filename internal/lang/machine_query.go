package lang

import "github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"

// Query checks an expression that can read all that an invariant can. The error is a
// [*syntax.Error]. It is safe for concurrent use.
func (m *Machine) Query(text string) (*Expr, error) {
	c := machineChecker{namespace: m.names, reported: map[string]bool{}, errorAt: queryError}
	e := c.check(tomldoc.OneLine(text), reader{}, nil)
	if c.mistakes != nil {
		return nil, c.mistakes[0]
	}
	return e, nil
}
