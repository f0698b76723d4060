package handoff

import (
	"slices"

	"ecsodus/pkg/fate"
	"ecsodus/pkg/general"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/report"
	"ecsodus/pkg/resource"
)

// Want is a resource for which the provider must be asked, with the imports to ask for.
type Want struct {
	Stack    *inventory.Stack
	Resource *inventory.Resource
	Imports  []general.Import
}

// Wanted returns the resources that would be imported if the provider can write them. What stays on Copilot is not among them.
func Wanted(inv *inventory.Inventory) (wants []Want) {
	mapped := resource.Map(inv)
	if !mapped.WantsAny() {
		return nil
	}
	plan, err := hopeFor(inv, mapped, nil)
	if err != nil {
		return nil // Decide says why.
	}
	for _, row := range unsettled(plan, mapped) {
		stack := inv.Stack(row.Stack)
		wants = append(wants, Want{stack, stack.Resource(row.LogicalID), mapped.Wanted(row.Stack, row.LogicalID)})
	}
	return wants
}

// hopeFor decides as if the provider could write all that it has not been asked for, but for the given rows.
func hopeFor(inv *inventory.Inventory, mapped *resource.Mapped, but []fate.Row) (*fate.Plan, error) {
	return fate.Decide(inv, func(stack, logicalID string) (string, bool) {
		if mapped.Wanted(stack, logicalID) != nil && !slices.ContainsFunc(but, func(row fate.Row) bool { return row.Stack == stack && row.LogicalID == logicalID }) {
			return "", false
		}
		return mapped.Blocked(stack, logicalID)
	})
}

func unsettled(plan *fate.Plan, mapped *resource.Mapped) (rows []fate.Row) {
	for _, row := range plan.Resources {
		if importedNow(plan, row) && mapped.Wanted(row.Stack, row.LogicalID) != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// provided lists the imports that take the general path.
func provided(plan *fate.Plan, mapped *resource.Mapped) (found []report.Provided) {
	for _, row := range plan.Resources {
		if settled := mapped.Provided(row.Stack, row.LogicalID); importedNow(plan, row) && (settled || mapped.Wanted(row.Stack, row.LogicalID) != nil) {
			found = append(found, report.Provided{Stack: row.Stack, LogicalID: row.LogicalID, Type: row.Type, Settled: settled})
		}
	}
	return found
}
