package report

// Provided is a resource whose Terraform the provider writes, wholly or in part. Settled says that it has.
type Provided struct {
	Stack, LogicalID, Type string
	Settled                bool
}

func (a Assessment) provided(d *document) {
	lead := say("ecsodus has no mapping for these, or none for a property or setting of theirs, so the provider writes their Terraform from an import. " +
		"A run tries that before it asks anyone. What cannot be imported exactly is then blocked, and its stack stays on Copilot.")
	var rows [][]line
	for _, p := range a.Provided {
		state := "not tried yet"
		if p.Settled {
			state = "a pure import"
		}
		rows = append(rows, []line{code(p.Stack), code(p.LogicalID), code(p.Type), plain(state)})
	}
	d.listing("Written by the provider", lead, rows, "Stack", "Resource", "Type", "State")
}

func (a Assessment) untried() int {
	return len(only(a.Provided, func(p Provided) bool { return !p.Settled }))
}
