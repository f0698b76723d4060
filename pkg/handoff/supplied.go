package handoff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ecsodus/pkg/fate"
	"ecsodus/pkg/gate"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/screen"
	"ecsodus/pkg/tf"
)

// supplement returns the operator's HCL for a row that this run imports with it, or nothing.
func supplement(inv *inventory.Inventory, plan *fate.Plan, row fate.Row) screen.Supplement {
	if row.Choice != fate.Supplied || !importedNow(plan, row) {
		return screen.Supplement{}
	}
	supplied := inv.Selection.Supplied[row.Name()]
	// No plan is made from HCL that does not pass.
	parts, _ := screen.Supplied(supplied.File, []byte(supplied.HCL))
	return parts
}

var notInAName = regexp.MustCompile(`[^a-z0-9]+`)

// addSupplied puts the operator's HCL into the models, and its imports among the generated ones.
func (b *Bundle) addSupplied() error {
	for _, row := range b.Plan.Resources {
		stack := b.Plan.Stack(row.Stack)
		if row.Choice == "" || !stack.HandedOff || stack.Earlier {
			continue
		}
		root := b.Manifest.Root(stack.Root)
		if root == nil {
			return fmt.Errorf("all that root %s would hold is left unmanaged, so no state could show that its stacks may go.\n"+
				"  Let one resource of %s be imported, or keep it on Copilot", stack.Root, stack.Path)
		}
		if row.Choice != fate.Supplied {
			continue
		}
		parts := supplement(b.Inventory, b.Plan, row)
		var resources []*tf.Resource
		for _, imported := range parts.Imports {
			if err := b.isFree(root, imported); err != nil {
				return fmt.Errorf("the HCL for %s cannot be used: %w", row.Name(), err)
			}
			root.Imports = append(root.Imports, gate.Import{
				Address: imported.Address, Type: imported.Type, ID: imported.ID, Identity: imported.Identity,
				Stack: row.Stack, LogicalID: row.LogicalID, Supplied: true,
			})
			resources = append(resources, tf.New(imported.Type, strings.TrimPrefix(imported.Address, imported.Type+"."), imported.ID))
		}
		b.Models[root.Name].Supply("supplied-"+notInAName.ReplaceAllString(strings.ToLower(row.LogicalID), "-")+".tf", string(parts.Resources), resources...)
	}
	return nil
}

// isFree requires that the root does not have the address, and that no root has the object.
func (b *Bundle) isFree(root *gate.Root, wanted screen.Import) error {
	const twoOwners = "root %s has the %s %s already, and nothing may have two owners.\n  Check the import's id"
	for _, other := range b.Manifest.Roots {
		for _, taken := range other.Imports {
			switch {
			case other.Name == root.Name && taken.Address == wanted.Address:
				return fmt.Errorf("%s is the address of %s/%s.\n  Give the resource another name", taken.Address, taken.Stack, taken.LogicalID)
			case other.Account == root.Account && other.Region == root.Region && taken.Type == wanted.Type && taken.ID == wanted.ID:
				return fmt.Errorf(twoOwners, other.Name, wanted.Type, wanted.ID)
			}
		}
	}
	for _, row := range b.Plan.Resources {
		stack := b.Inventory.Stack(row.Stack)
		r := stack.Resource(row.LogicalID)
		switch {
		case r == nil || r.PhysicalID != wanted.ID:
		// Among these are the parameters that hold secrets.
		case row.Fate == fate.External && row.Choice == "" && !row.Handle:
			return fmt.Errorf("%s is an external reference, which is never imported.\n  Check the import's id", wanted.ID)
		case stack.Account != root.Account:
		case row.Fate == fate.Retain || row.Fate == fate.Blocked || row.Fate == fate.Cleanup:
			return fmt.Errorf("%s is %s/%s, whose fate is %s, and nothing may have two owners.\n  Check the import's id", wanted.ID, row.Stack, row.LogicalID, row.Fate)
		}
	}
	for _, earlier := range b.Inventory.Earlier {
		here := func(s inventory.EarlierStack) bool { return s.Account == root.Account && s.Region == root.Region }
		if slices.ContainsFunc(earlier.Stacks, here) && slices.Contains(earlier.Owned, inventory.Owned{Type: wanted.Type, ID: wanted.ID}) {
			return fmt.Errorf(twoOwners, earlier.Name, wanted.Type, wanted.ID)
		}
	}
	return nil
}
