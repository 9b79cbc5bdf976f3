package policy

// CondWith returns what e would mean if each gate that it names meant what
// meaning returns.
func (e *Expr) CondWith(meaning func(*Gate) Cond) Cond {
	switch {
	case e.Kind == GateExpr:
		return meaning(e.Gate)
	case e.Kind < CallExpr:
		return e.Cond
	}
	worked := Expr{Kind: e.Kind, Name: e.Name}
	for _, arg := range e.Args {
		worked.Args = append(worked.Args, &Expr{Cond: arg.CondWith(meaning)})
	}
	new(compiler).combine(&worked)
	return worked.Cond
}
