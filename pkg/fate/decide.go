package fate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ecsodus/pkg/inventory"
)

// Verdict says whether a resource cannot be imported exactly, and why.
type Verdict func(stackPath, logicalID string) (reason string, blocked bool)

// Decide gives each resource its fate and each stack its root. An error is a refusal that trying again
// cannot lift: a choice names nothing that it could change, a stack of an earlier root cannot be deleted as things stand, or no order of deletion exists.
func Decide(inv *inventory.Inventory, verdict Verdict) (*Plan, error) {
	assessed := assess(inv, verdict)
	if err := checkChoices(inv, assessed); err != nil {
		return nil, err
	}
	found, tied := causes(inv, assessed), ties(inv, assessed)
	kept := spread(found, tied)
	if late := unapproved(inv, kept); len(late) > 0 {
		kept = spread(append(found, late...), tied)
	}

	plan := &Plan{FormatVersion: FormatVersion, Resources: []Row{}, Stacks: []Stack{}}
	for _, stack := range inv.Stacks {
		decision, isKept := kept[stack.Path]
		earlier := cmp.Or(inv.EarlierRootOf(stack.ID), inv.ReopenedRootOf(stack.ID))
		// A nested stack, even a new one, goes where its parent is.
		top := cmp.Or(inv.Stack(strings.Split(stack.Path, "/")[0]), stack)
		reopened := inv.ReopenedRootOf(top.ID)
		switch {
		case earlier != nil && keptByChoice(inv, kept, stack.Path):
			decision.Reason += " Root " + earlier.Name + " has imported it, so keep its deploys frozen."
		case assessed[stack.Path].outgrown != nil:
			return nil, assessed[stack.Path].outgrown
		case earlier != nil && isKept:
			return nil, fmt.Errorf("%s was imported into root %s, but cannot be deleted as things stand.\n  %s",
				stack.Path, earlier.Name, explain(kept, assessed, stack.Path))
		case reopened != nil && !isKept:
			decision = Stack{Path: stack.Path, HandedOff: true, Root: reopened.Name}
		case earlier != nil:
			decision = Stack{Path: stack.Path, HandedOff: true, Root: earlier.Name, Earlier: true}
		case !isKept && top.Kind == inventory.KindPipeline:
			decision = Stack{Path: stack.Path, HandedOff: true, Root: pipelineRoot(inv, assessed[top.Path], kept)}
		case !isKept:
			decision = Stack{Path: stack.Path, HandedOff: true, Root: rootOf(inv, stack, kept)}
		}
		plan.Stacks = append(plan.Stacks, decision)
		for _, row := range assessed[stack.Path].rows {
			if isKept && (row.Fate == Import || row.Fate == Cleanup || row.Choice != "" || row.Fate == External && row.Handle) {
				row.Fate, row.Reason, row.Choice = Retain, "Its stack is kept.", ""
			}
			if row.Fate == Retain && row.OutOfBand {
				if o := stack.Resource(row.LogicalID).OutOfBand; o.WhileKept != "" {
					row.Fate, row.Reason = External, o.Origin+" "+o.WhileKept
				}
			}
			plan.Resources = append(plan.Resources, row)
		}
	}
	if set := inv.StackSet; set != nil {
		decision, isKept := kept[set.Name]
		if !isKept {
			decision = Stack{Path: set.Name, HandedOff: true, Root: appRoot, Earlier: hasEarlierRoot(inv, appRoot)}
		}
		plan.StackSet = &decision
	}
	plan.Pauses = pauses(inv, plan)
	var err error
	if plan.Teardown, err = teardown(inv, plan); err != nil {
		return nil, err
	}
	return plan, nil
}

const appRoot = "app"

// rootOf names the root of a stack that this execution hands off. A workload joins its environment's
// root only if that is being written now.
func rootOf(inv *inventory.Inventory, stack *inventory.Stack, kept keeping) string {
	if stack.Environment == "" && stack.Region != inv.Region {
		// A root has one region, and every region's instance has repositories of the same names.
		return "regions/" + stack.Region
	}
	if stack.Environment == "" {
		return appRoot
	}
	env := inv.StackOf(inventory.KindEnvironment, stack.Environment, "")
	if stack.Workload == "" || env != nil && inv.EarlierRootOf(env.ID) == nil && !kept.has(env.Path) {
		return "environments/" + stack.Environment
	}
	return "workloads/" + stack.Environment + "/" + stack.Workload
}

func hasEarlierRoot(inv *inventory.Inventory, name string) bool {
	return slices.ContainsFunc(inv.Earlier, func(root inventory.EarlierRoot) bool { return root.Name == name })
}

// earlierAt returns the stack that an earlier root took over at this path, whether or not it is the
// one that is there now.
func earlierAt(inv *inventory.Inventory, path string) (root string, stack *inventory.EarlierStack) {
	for root, stack := range inv.EarlierStacks() {
		if stack.Path == path {
			return root.Name, &stack
		}
	}
	return "", nil
}
