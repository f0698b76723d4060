package report

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"ecsodus/pkg/fate"
	"ecsodus/pkg/inventory"
)

func (a Assessment) blockers(d *document) {
	d.section("Blockers")
	items := a.listBlockers()
	if len(items) == 0 {
		d.paragraph(say("None."))
	}
	d.list(items)
}

func (a Assessment) listBlockers() []line {
	var items []line
	for _, env := range a.Inventory.Environments {
		if env.Problem != "" {
			items = append(items, say("Environment `%s`: %s", env.Name, env.Problem))
		}
	}
	if set := a.Plan.StackSet; set != nil && set.Obstacle {
		items = append(items, say("StackSet `%s`: %s", set.Path, set.Reason))
	}
	for _, stack := range a.Inventory.Stacks {
		decision := a.Plan.Stack(stack.Path)
		switch {
		case stack.Kind == inventory.KindTask:
		case stack.Problem != "":
			items = append(items, say("Stack `%s`: %s", stack.Path, stack.Problem))
		case decision.Obstacle:
			items = append(items, say("Stack `%s`: %s", stack.Path, decision.Reason))
		}
	}
	// The parts of one feature share a reason, and make one blocker.
	blocked := a.rows(fate.Blocked)
	for len(blocked) > 0 {
		first, item, separator := blocked[0], code(blocked[0].Stack), ", "
		alike := func(row fate.Row) bool { return row.Stack == first.Stack && row.Reason == first.Reason }
		for _, row := range only(blocked, alike) {
			item, separator = slices.Concat(item, plain(separator)), "; "
			if row.Line > 0 {
				item = slices.Concat(item, say("line %d, ", row.Line))
			}
			item = slices.Concat(item, say("`%s` (`%s`)", row.LogicalID, row.Type))
		}
		items = append(items, slices.Concat(item, say(": %s", first.Reason)))
		blocked = slices.DeleteFunc(blocked, alike)
	}
	return items
}

func (a Assessment) keptStacks(d *document) {
	kept := a.kept()
	if len(kept) == 0 {
		return
	}
	d.section("Kept stacks")
	d.paragraph(say("A kept stack is not patched, imported or deleted. Each list follows the reasons back to a first cause."))
	for _, stack := range kept {
		var chain []line
		for _, link := range a.Plan.Chain(stack.Path) {
			chain = append(chain, say("`%s`: %s", link.Path, link.Reason))
		}
		d.heading(3, code(stack.Path))
		d.steps(chain)
	}
}

// share is an environment's parameter that names workloads, and what exists only while it names one.
type share struct{ parameter, holds string }

// sharesOf returns those that name a workload.
func sharesOf(env, workload *inventory.Stack) []share {
	public := "the public load balancer"
	if env.Resource("CloudFrontDistribution") != nil {
		public += " and the CloudFront distribution"
	}
	all := []share{
		{"ALBWorkloads", public},
		{"InternalALBWorkloads", "the internal load balancer"},
		{"NATWorkloads", "the NAT gateways and their addresses"},
		{"EFSWorkloads", "the file system with its data"},
		{"AppRunnerPrivateWorkloads", "the App Runner VPC endpoint"},
		{"Aliases", "the aliases' DNS records and their names on the certificate"},
	}
	return only(all, func(s share) bool { return slices.Contains(listedIn(env, s.parameter), workload.Workload) })
}

// listedIn returns the workloads that a parameter of an environment's stack names.
func listedIn(env *inventory.Stack, parameter string) []string {
	var aliases map[string]json.RawMessage
	if json.Unmarshal([]byte(env.Parameters[parameter]), &aliases) == nil {
		return slices.Sorted(maps.Keys(aliases))
	}
	return strings.FieldsFunc(env.Parameters[parameter], func(r rune) bool { return r == ',' || r == ' ' })
}

// keptEnvironments tells what Copilot can still do to a workload whose environment stays with it.
func (a Assessment) keptEnvironments(d *document) {
	var rows [][]line
	for _, stack := range a.Inventory.Stacks {
		env := a.Inventory.StackOf(inventory.KindEnvironment, stack.Environment, "")
		if stack.Kind != inventory.KindWorkload || env == nil || !a.Plan.Stack(stack.Path).HandedOff || a.Plan.Stack(env.Path).HandedOff {
			continue
		}
		var parameters, holds []string
		for _, s := range sharesOf(env, stack) {
			parameters, holds = append(parameters, s.parameter), append(holds, s.holds)
		}
		row := []line{code(stack.Environment + "/" + stack.Workload), codes(parameters), plain(strings.Join(holds, "; "))}
		if len(parameters) == 0 {
			row[1] = plain("no list")
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return
	}
	d.section("Workloads that leave a kept environment")
	d.paragraph(say("Each stays listed in its environment's parameters, which is what keeps the shared resources alive when other " +
		"workloads go. Do not take it out of those lists."))
	d.table(rows, "Workload", "Stays listed in", "Which keeps")
	d.paragraph(say("Copilot does not know that these workloads have moved:"))
	d.list([]line{
		say("`copilot env deploy` keeps the lists, but applies the environment's manifest. With the workload's stack gone, " +
			"CloudFormation no longer refuses to replace a subnet, listener or cluster that the workload uses."),
		say("`copilot deploy`, `svc deploy` or `job deploy` of one of them makes a second stack. That collides with the retained " +
			"resources, and its rollback can take the workload out of the lists."),
		say("`copilot svc delete` or `job delete` of one of them, without `--env`, empties and removes its image repository, " +
			"and deletes its stacks in the other environments."),
		say("`copilot env delete` and `app delete` no longer see its stack, and go on to delete the environment under it."),
	})
}

// pauses says which stages stop, and what that holds up.
func (a Assessment) pauses(d *document) {
	var rows [][]line
	for _, pause := range a.Plan.Pauses {
		for _, stage := range pause.Stages {
			kept := only(stage.Deploys, func(name string) bool {
				return slices.ContainsFunc(a.Inventory.Stacks, func(s *inventory.Stack) bool { return s.Name == name && !a.Plan.Stack(s.Path).HandedOff })
			})
			rows = append(rows, []line{code(pause.Stack), code(stage.Name), codes(stage.Deploys), codes(kept)})
		}
	}
	lead := say("These stages deploy stacks that are in this hand-off, so a run would remove Retain or create the stacks again. After the first " +
		"approval the transitions into them are disabled, which stops every later stage too. To deploy what stays on Copilot, take the " +
		"stacks that move out of the pipeline's manifest, run `copilot pipeline deploy`, and only then enable the transition.")
	d.listing("Paused pipelines", lead, rows, "Pipeline", "Stage", "Deploys", "Of those, staying on Copilot")
}
