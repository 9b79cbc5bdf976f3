package lang

// This file works out what the compiler must keep track of for each call.

import "slices"

// maxNesting bounds [Call.MaxNesting].
const maxNesting = 64

// Procedures returns the lists that a call can run at once. One may be nil.
func (c *Call) Procedures() []*Procedure { return []*Procedure{c.Do, c.Delivered, c.Handler} }

// InspectSteps calls visit for each step of the procedures, and of all that they run and
// call. It looks into each procedure once. One that is nil has no steps.
func InspectSteps(visit func(*Statement), procedures ...*Procedure) {
	seen, procedures := map[*Procedure]bool{nil: true}, slices.Clip(procedures) // the caller's array is not ours to append to
	for len(procedures) > 0 {
		p := procedures[0]
		if procedures = procedures[1:]; seen[p] {
			continue
		}
		seen[p] = true
		for i := range p.Steps {
			step := &p.Steps[i]
			visit(step)
			if step.Target != nil {
				procedures = append(procedures, step.Target)
			} else if step.Op == MakeCall && step.Call != nil {
				procedures = append(procedures, step.Call.Procedures()...)
			}
		}
	}
}

func (c *machineChecker) checkCalls() {
	for _, call := range c.Calls {
		readsLatest := false
		InspectSteps(func(step *Statement) {
			for _, operand := range step.Operands() {
				Inspect(operand, func(e *Expr) { readsLatest = readsLatest || e.Kind == LocalExpr && e.Name == LatestName })
			}
		}, call.Delivered)
		call.TracksLatest = call.Late && (call.Fair != "" || readsLatest)
		call.MaxNesting = nesting(call)
	}
}

// nesting guesses how often a call can be retried within one step: once for each value of
// what counts the retries. The compiler unrolls that many, and one more is an error.
func nesting(call *Call) int {
	written, tests := map[*Variable]bool{}, []*Expr(nil)
	InspectSteps(func(step *Statement) {
		if tests = append(tests, step.When); step.Place != nil {
			written[step.Place.Root()] = true
		}
	}, call.Procedures()...)
	most := int64(1)
	InspectReads(func(read *Expr) {
		if v := read.Variable; written[v] && v.Type != nil {
			most = max(most, v.Type.Scalar().Size())
		}
	}, tests...)
	return int(min(most+1, maxNesting))
}
