package fate

import (
	"fmt"
	"slices"
	"strings"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/inventory"
)

const (
	pipelineType = "AWS::CodePipeline::Pipeline"
	projectType  = "AWS::CodeBuild::Project"
	policyType   = "AWS::IAM::Policy"
)

// deployments lists the StackName of each action of a pipeline's stack.
func deployments(pipeline *inventory.Stack) []string {
	var names []string
	for _, p := range pipeline.Pipelines {
		for _, stage := range p.Stages {
			names = append(names, stage.Deploys...)
		}
	}
	return names
}

// mayDeploy reports whether an action with this StackName can reach a stack.
func mayDeploy(name string, stack *inventory.Stack) bool {
	if inventory.IsStackName(name) {
		return name == stack.Name
	}
	return stack.Kind == inventory.KindWorkload || stack.Kind == inventory.KindEnvironment
}

// isUnread reports a pipeline's stack of which the inventory does not say what it deploys.
func isUnread(pipeline *inventory.Stack) bool {
	return slices.ContainsFunc(pipeline.Resources, func(r *inventory.Resource) bool {
		read := slices.ContainsFunc(pipeline.Pipelines, func(p inventory.Pipeline) bool { return p.Name == r.PhysicalID })
		return r.Type == pipelineType && r.PhysicalID != "" && !read
	})
}

// whyUnpausable says why a pipeline cannot be stopped from deploying, or returns "".
func whyUnpausable(pipeline *inventory.Stack) string {
	if isUnread(pipeline) {
		return "The inventory does not say what its pipeline deploys. Run again."
	}
	for _, p := range pipeline.Pipelines {
		if p.Problem != "" {
			return p.Problem
		}
	}
	return ""
}

// pipelineObstacle says what keeps a pipeline's stack even if every other stack is handed off, or returns "".
func pipelineObstacle(inv *inventory.Inventory, pipeline *inventory.Stack) string {
	if reason := whyUnpausable(pipeline); reason != "" {
		return reason
	}
	for _, name := range deployments(pipeline) {
		_, earlier := earlierAt(inv, name)
		switch {
		case !inventory.IsStackName(name):
			return fmt.Sprintf("It deploys a stack that only an execution can name (%q), so it may still be needed, and stays on Copilot.", name)
		case earlier != nil || slices.ContainsFunc(inv.Stacks, func(s *inventory.Stack) bool { return s.Name == name }):
			continue
		}
		for _, env := range inv.Environments {
			if env.Problem != "" && strings.HasPrefix(name+"-", inv.App+"-"+env.Name+"-") {
				return fmt.Sprintf("It deploys %s, and environment %s is not handed off. %s", name, env.Name, env.Problem)
			}
		}
		return fmt.Sprintf("It deploys %s, which is not one of the app's stacks, so it is still needed, and stays on Copilot.", name)
	}
	return ""
}

// otherPipelineObstacle says why a pipeline that is not Copilot's keeps a stack that it deploys, or returns "".
func otherPipelineObstacle(inv *inventory.Inventory, stack *inventory.Stack) string {
	for _, pipeline := range inv.OtherPipelines {
		deploys := slices.ContainsFunc(deployments(pipeline), func(name string) bool { return mayDeploy(name, stack) })
		if reason := whyUnpausable(pipeline); deploys && reason != "" {
			return fmt.Sprintf("The pipeline of %s deploys it. %s", pipeline.Path, reason)
		}
	}
	return ""
}

// tiePipeline keeps a pipeline's stack for as long as it has something left to deploy. It keeps nothing that
// it deploys, unless it cannot be paused: the next push would take Retain off such a stack, or make it again.
func tiePipeline(inv *inventory.Inventory, a *assessment, tie func(from, to, format string, args ...any)) {
	pipeline, names := a.stack, deployments(a.stack)
	if isUnread(pipeline) {
		names = []string{""} // It may deploy anything.
	}
	for _, stack := range inv.Stacks {
		if !slices.ContainsFunc(names, func(name string) bool { return mayDeploy(name, stack) }) {
			continue
		}
		tie(stack.Path, pipeline.Path, "It deploys %s, which is kept.", stack.Path)
		if whyUnpausable(pipeline) != "" {
			tie(pipeline.Path, stack.Path, "Pipeline %s cannot be paused, and its next run could remove Retain or create the stack again.", pipeline.Path)
		}
	}
	for _, path := range appLayer(inv) {
		switch {
		case len(names) == 0:
			tie(path, pipeline.Path, "It deploys no stack, so it goes with %s, which is kept.", path)
		case !a.imports():
			// No root would stand for it in the app's record.
			tie(path, pipeline.Path, "It has nothing to import, so it goes with %s, which is kept.", path)
		}
	}
}

func (a *assessment) imports() bool {
	return slices.ContainsFunc(a.rows, func(row Row) bool { return row.Fate == Import })
}

// pipelineRoot puts a pipeline in the app's root, unless that is written at another time.
func pipelineRoot(inv *inventory.Inventory, a *assessment, kept keeping) string {
	if a.imports() && (slices.ContainsFunc(appLayer(inv), kept.has) || hasEarlierRoot(inv, appRoot)) {
		return "pipelines/" + a.stack.Path
	}
	return appRoot
}

// pipelineLeftovers returns what only served a pipeline's deploys, each with the reason. That leaves its
// connection, and whatever its owner has added.
func (a *assessment) pipelineLeftovers(users userIndex) map[string]string {
	leftovers := map[string]string{}
	if a.stack.Kind != inventory.KindPipeline {
		return leftovers
	}
	for _, r := range a.template.Resources {
		switch r.Type {
		case pipelineType:
			if !a.deploysNothing(r.LogicalID) {
				leftovers[r.LogicalID] = "It deploys only stacks that move to Terraform. The hand-off pauses it, and it must never run again."
			}
		case projectType, roleType, policyType:
			leftovers[r.LogicalID] = "It only serves the pipeline."
		}
	}
	// A role that something surviving names is imported, with its policies.
	// A project that something surviving names, or that nothing does, is its owner's.
	spare(leftovers, a.template.Resources, func(r *cfn.Resource) bool {
		return (r.Type == roleType || r.Type == projectType) && a.neededBySurvivor(r, leftovers, users) ||
			r.Type == projectType && len(users.byReference[user{a.stack.Path, r.LogicalID}]) == 0 ||
			slices.ContainsFunc(a.named(r, "Roles", roleType), func(role *cfn.Resource) bool { return leftovers[role.LogicalID] == "" })
	})
	return leftovers
}

// deploysNothing reports a pipeline that has no stage to pause, and so is not Copilot's.
func (a *assessment) deploysNothing(logicalID string) bool {
	r := a.stack.Resource(logicalID)
	return r != nil && slices.ContainsFunc(a.stack.Pipelines, func(p inventory.Pipeline) bool { return p.Name == r.PhysicalID && len(p.Stages) == 0 })
}

// pauses lists the stages that deploy a stack which is handed off, now or earlier. Whether the pipeline's own
// stack is kept makes no difference.
func pauses(inv *inventory.Inventory, plan *Plan) []inventory.Pause {
	harmful := func(name string) bool {
		if _, earlier := earlierAt(inv, name); earlier != nil || len(inv.Earlier) > 0 && !inventory.IsStackName(name) {
			return true
		}
		return slices.ContainsFunc(inv.Stacks, func(s *inventory.Stack) bool { return mayDeploy(name, s) && plan.Stack(s.Path).HandedOff })
	}
	var found []inventory.Pause
	for _, stack := range inv.PipelineStacks() {
		for _, p := range stack.Pipelines {
			stages := slices.DeleteFunc(slices.Clone(p.Stages), func(s inventory.Stage) bool { return !slices.ContainsFunc(s.Deploys, harmful) })
			if len(stages) > 0 {
				found = append(found, inventory.Pause{Stack: stack.Path, Account: stack.Account, Region: stack.Region, Pipeline: p.Name, Stages: stages})
			}
		}
	}
	return found
}
