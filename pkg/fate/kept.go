package fate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"ecsodus/pkg/inventory"
)

// keeping holds the decision about each stack that is kept, by path.
type keeping map[string]Stack

func (kept keeping) has(path string) bool {
	_, isKept := kept[path]
	return isKept
}

// causes lists the stacks that are kept for a reason of their own.
func causes(inv *inventory.Inventory, assessed map[string]*assessment) []Stack {
	var found []Stack
	for _, stack := range inv.Stacks {
		a := assessed[stack.Path]
		if reason := choice(inv, stack); reason != "" {
			found = append(found, Stack{Path: stack.Path, Reason: reason})
		} else if reason := obstacle(inv, a); reason != "" {
			found = append(found, Stack{Path: stack.Path, Reason: reason, Obstacle: true})
		} else if blocked := a.blocked(); len(blocked) > 0 {
			found = append(found, Stack{Path: stack.Path, Reason: "It holds what cannot be imported: " + strings.Join(blocked, ", ") + "."})
		}
	}
	if set := inv.StackSet; set != nil && set.Problem != "" {
		found = append(found, Stack{Path: set.Name, Reason: set.Problem, Obstacle: true})
	} else if set != nil {
		if reason := whySetUnpatchable(inv); reason != "" {
			found = append(found, Stack{Path: set.Name, Reason: reason, Obstacle: true})
		}
	}
	for _, env := range inv.Environments {
		if env.Problem == "" {
			continue
		}
		for _, path := range appLayer(inv) {
			found = append(found, Stack{Path: path, Reason: fmt.Sprintf("Environment %s is not handed off. %s", env.Name, env.Problem)})
		}
	}
	return found
}

// unapproved keeps the stacks that nothing else does, but that the run has left out.
func unapproved(inv *inventory.Inventory, kept keeping) (found []Stack) {
	for _, path := range inv.Unapproved {
		if !kept.has(path) && inv.Stack(path) != nil {
			found = append(found, Stack{Path: path, Reason: "It could not move when this run began. A new run can hand it off."})
		}
	}
	return found
}

// choice says why a stack is kept on purpose, or returns "".
func choice(inv *inventory.Inventory, stack *inventory.Stack) string {
	chosen := inv.Selection
	leftOut := stack.Environment != "" && len(chosen.Environments) > 0 && !slices.Contains(chosen.Environments, stack.Environment)
	switch {
	case stack.Kind == inventory.KindTask:
		return "It is a one-off task's stack, which is never touched."
	case inv.Stack(stack.Parent) != nil: // It goes with its parent.
	case slices.Contains(chosen.KeepOnCopilot, stack.Environment+"/"+stack.Workload):
		return "The operator keeps it on Copilot."
	case leftOut:
		return fmt.Sprintf("The operator left environment %s out.", stack.Environment)
	}
	return ""
}

// keptByChoice reports whether a stack is kept, and the first cause of that is the operator's selection.
func keptByChoice(inv *inventory.Inventory, kept keeping, path string) bool {
	cause, isKept := kept[path]
	for isKept && cause.KeptBy != "" {
		cause = kept[cause.KeptBy]
	}
	stack := inv.Stack(cause.Path)
	return isKept && stack != nil && stack.Kind != inventory.KindTask && choice(inv, stack) != ""
}

// obstacle says what keeps a stack whatever its resources are, or returns "".
func obstacle(inv *inventory.Inventory, a *assessment) string {
	stack := a.stack
	root, earlier := earlierAt(inv, stack.Path)
	switch {
	case stack.Kind == inventory.KindPipeline && pipelineObstacle(inv, stack) != "":
		return pipelineObstacle(inv, stack)
	case otherPipelineObstacle(inv, stack) != "":
		return otherPipelineObstacle(inv, stack)
	case earlier != nil && earlier.ID != stack.ID:
		return fmt.Sprintf("Copilot has deployed it again since root %s took over a stack of this name. Both may be in use, so this one stays on Copilot.", root)
	case stack.Problem != "":
		return stack.Problem
	case a.unpatchable != "":
		return a.unpatchable
	case stack.Kind == inventory.KindNested && earlier == nil && inv.Stack(stack.Parent) == nil:
		return "Its parent is not in the inventory. Run again."
	}
	for _, export := range stack.Exports {
		for _, importer := range export.ImportedBy {
			if inv.StackNamed(stack, importer) == nil {
				return fmt.Sprintf("Stack %s, which is not part of the app, imports its export %s, so CloudFormation would refuse to delete it. "+
					"It stays on Copilot for as long as that stack does so.",
					importer, export.Name)
			}
		}
	}
	return ""
}

func (a *assessment) blocked() []string {
	var logicalIDs []string
	for _, row := range a.rows {
		if row.Fate == Blocked {
			logicalIDs = append(logicalIDs, row.LogicalID)
		}
	}
	return logicalIDs
}

// ties returns, for each path, the stacks that are kept if it is.
func ties(inv *inventory.Inventory, assessed map[string]*assessment) map[string][]Stack {
	ties := map[string][]Stack{}
	tie := func(from, to, format string, args ...any) {
		ties[from] = append(ties[from], Stack{Path: to, KeptBy: from, Reason: fmt.Sprintf(format, args...)})
	}
	layer := appLayer(inv)
	for _, stack := range inv.Stacks {
		if inv.Stack(stack.Parent) != nil {
			tie(stack.Path, stack.Parent, "Its nested stack %s is kept.", stack.Path)
			tie(stack.Parent, stack.Path, "Its parent %s is kept.", stack.Parent)
		}
		if stack.Kind == inventory.KindPipeline {
			tiePipeline(inv, assessed[stack.Path], tie)
		}
		env := inv.StackOf(inventory.KindEnvironment, stack.Environment, "")
		switch {
		case stack.Kind == inventory.KindWorkload && env != nil:
			tie(stack.Path, env.Path, "Its workload %s is kept.", stack.Path)
		case stack.Kind == inventory.KindWorkload, stack.Kind == inventory.KindEnvironment, stack.Kind == inventory.KindPipeline:
			for _, path := range layer {
				tie(stack.Path, path, "The %s stack %s is kept.", stack.Kind, stack.Path)
			}
		}
	}
	for _, from := range layer {
		for _, to := range layer {
			tie(from, to, "%s is kept, and the app stack, the StackSet and its instances move together.", from)
		}
	}
	for _, stack := range inv.Stacks {
		for _, export := range stack.Exports {
			for _, name := range export.ImportedBy {
				if importer := inv.StackNamed(stack, name); importer != nil {
					tie(importer.Path, stack.Path, "%s is kept and imports its export %s.", importer.Path, export.Name)
				}
			}
		}
	}
	tieSharedRules(inv, tie)
	return ties
}

// tieSharedRules keeps together the stacks that declare one security group rule, as services behind one
// imported load balancer do. A stack that stayed could revoke the rule after Terraform had taken it over.
func tieSharedRules(inv *inventory.Inventory, tie func(from, to, format string, args ...any)) {
	holders := map[string][]*inventory.Stack{}
	for stack, r := range inv.Resources() {
		var rule struct{ SecurityGroupRuleID string }
		if !slices.Contains(ruleTypes, r.Type) || json.Unmarshal(r.Live, &rule) != nil || rule.SecurityGroupRuleID == "" {
			continue
		}
		const reason = "%s is kept and declares the same security group rule, %s."
		for _, other := range holders[rule.SecurityGroupRuleID] {
			tie(other.Path, stack.Path, reason, other.Path, rule.SecurityGroupRuleID)
			tie(stack.Path, other.Path, reason, stack.Path, rule.SecurityGroupRuleID)
		}
		holders[rule.SecurityGroupRuleID] = append(holders[rule.SecurityGroupRuleID], stack)
	}
}

var ruleTypes = []string{"AWS::EC2::SecurityGroupIngress", "AWS::EC2::SecurityGroupEgress"}

// spread follows the ties from each cause to a fixed point. Going breadth first gives every kept
// stack its shortest chain of reasons.
func spread(causes []Stack, ties map[string][]Stack) keeping {
	kept := keeping{}
	for queue := causes; len(queue) > 0; queue = queue[1:] {
		if stack := queue[0]; !kept.has(stack.Path) {
			kept[stack.Path] = stack
			queue = append(queue, ties[stack.Path]...)
		}
	}
	return kept
}

// explain writes out the chain of reasons for a kept stack, a line for each, and one for each resource that blocks.
func explain(kept keeping, assessed map[string]*assessment, path string) string {
	var lines []string
	for ; path != ""; path = kept[path].KeptBy {
		lines = append(lines, path+": "+kept[path].Reason)
		for _, row := range cmp.Or(assessed[path], &assessment{}).rows {
			if row.Fate == Blocked {
				lines = append(lines, row.LogicalID+": "+row.Reason)
			}
		}
	}
	return strings.Join(lines, "\n  ")
}

// appLayer lists what all environments share: the app stack, the StackSet and its instances.
func appLayer(inv *inventory.Inventory) []string {
	var paths []string
	for _, stack := range inv.Stacks {
		if stack.Kind == inventory.KindApp || stack.Kind == inventory.KindInstance {
			paths = append(paths, stack.Path)
		}
	}
	if inv.StackSet != nil {
		paths = append(paths, inv.StackSet.Name)
	}
	return paths
}
