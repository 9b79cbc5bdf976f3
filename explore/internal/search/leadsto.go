package search

func (x *expander[S]) checkLeadsTo(int) *Finding {
	return &Finding{Undecided: "LeadsTo is not supported"}
}
