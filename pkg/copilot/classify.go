package copilot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
)

// The tags that Copilot puts on its stacks.
const (
	tagApp         = "copilot-application"
	tagEnvironment = "copilot-environment"
	tagWorkload    = "copilot-service"
	tagTask        = "copilot-task"
	tagPipeline    = "copilot-pipeline"
)

// maxStackName is where Copilot cuts the name of a workload's stack.
const maxStackName = 128

// candidate is a stack that belongs to the app and has not been read yet.
type candidate struct {
	id      string
	place   inventory.Place
	problem string
}

// classify picks the app's top-level stacks, StackSet instances aside, from all those that were listed.
//
// No one source is enough. The name "a-b-c" fits a workload of app "a" and an environment of app
// "a-b"; a task's stack carries an environment's tags; and users name and tag stacks of their own as Copilot does.
func classify(inv *inventory.Inventory, listed []listedStack) []candidate {
	var found []candidate
	for _, stack := range listed {
		owner, tagged := stack.Tags[tagApp]
		if stack.nested || tagged && owner != inv.App {
			continue
		}
		var c candidate
		if tagged {
			c = byTags(inv, stack)
		}
		if c.place.Kind == "" {
			c = byRecords(inv, stack)
		}
		if c.place.Kind == "" && tagged && stack.Tags[tagEnvironment] == "" && !strings.HasPrefix(stack.Name, "StackSet-") {
			// Old pipelines have a bare name and the app's tag alone.
			c.place.Kind = inventory.KindPipeline
		}
		if c.place.Kind == "" || stack.site != expectedSite(inv, c.place.Environment) || c.problem != "" && !hasCopilotsParameters(inv, stack, c.place) {
			continue
		}
		c.id, c.place.Path = stack.ID, stack.Name
		c.place.Account, c.place.Region = stack.site.account, stack.site.region
		if c.place.Kind == inventory.KindTask && stack.site != homeOf(inv) {
			// Only a task's name says nothing of where it is, so each site can have one of this name.
			c.place.Path += "@" + stack.site.account + ":" + stack.site.region
		}
		found = append(found, c)
	}
	return found
}

// hasCopilotsParameters settles a doubt between a stack's name, its tags and the records. Every version of Copilot
// tells its templates by parameters which app, environment and workload they are for.
func hasCopilotsParameters(inv *inventory.Inventory, stack listedStack, place inventory.Place) bool {
	given := stack.Parameters
	switch {
	case given["AppName"] != inv.App:
		return false
	case place.Kind == inventory.KindEnvironment:
		return given["EnvironmentName"] == place.Environment
	case place.Kind == inventory.KindWorkload:
		return given["EnvName"] == place.Environment && cmp.Or(given["WorkloadName"], given["ServiceName"]) == place.Workload
	}
	return true
}

// expectedSite says where the stacks of an environment are, and with no environment those of the app. A stack
// anywhere else is a stranger's: another account can hold an app of the same name.
func expectedSite(inv *inventory.Inventory, environment string) site {
	for _, env := range inv.Environments {
		if env.Name == environment {
			return site{env.Account, env.Region}
		}
	}
	for _, stack := range inv.EarlierStacks() {
		if environment != "" && stack.Environment == environment {
			return siteOf(stack.Place)
		}
	}
	return homeOf(inv)
}

// byTags recognises a stack whose name is the one that its tags imply.
func byTags(inv *inventory.Inventory, stack listedStack) candidate {
	env, workload := stack.Tags[tagEnvironment], stack.Tags[tagWorkload]
	task := candidate{place: inventory.Place{Kind: inventory.KindTask, Environment: env}}
	var c candidate
	switch {
	case stack.Tags[tagTask] != "" && strings.HasPrefix(stack.Name, "task-"):
		return task
	case stack.Name == appStackName(inv.App) && env == "":
		c.place.Kind = inventory.KindApp
	case env != "" && workload == "" && stack.Name == inv.App+"-"+env:
		c.place = inventory.Place{Kind: inventory.KindEnvironment, Environment: env}
		if !slices.ContainsFunc(inv.Environments, func(e inventory.Environment) bool { return e.Name == env }) {
			c.problem = unrecorded(inv, "environments/"+env)
		}
	case env != "" && workload != "" && stack.Name == workloadStackName(inv.App, env, workload):
		c.place = inventory.Place{Kind: inventory.KindWorkload, Environment: env, Workload: workload}
		if !slices.ContainsFunc(inv.Workloads, func(w inventory.Workload) bool { return w.Name == workload }) {
			c.problem = unrecorded(inv, "components/"+workload)
		}
	case strings.HasPrefix(stack.Name, "task-") && inv.App != "task":
		return task
	case stack.Tags[tagPipeline] != "" || strings.HasPrefix(stack.Name, "pipeline-"+inv.App+"-"):
		c.place.Kind = inventory.KindPipeline
	}
	if inv.EarlierRootOf(stack.ID) != nil {
		c.problem = ""
	}
	return c
}

// byRecords recognises a stack that has one of the app's names but not the tags to match. It may be
// the app's, so it must not be overlooked; it may be a stranger's, so it must not be handed off.
func byRecords(inv *inventory.Inventory, stack listedStack) candidate {
	mistagged := func(place inventory.Place) candidate {
		return candidate{place: place, problem: fmt.Sprintf("It has the name of this app's %s stack, but not Copilot's tags for it. "+
			"Its parameters are Copilot's, so run again after your next deploy of it with Copilot, which restores the tags.", place.Kind)}
	}
	if stack.Name == appStackName(inv.App) {
		return mistagged(inventory.Place{Kind: inventory.KindApp})
	}
	for _, env := range inv.Environments {
		if stack.site != (site{env.Account, env.Region}) {
			continue
		}
		if stack.Name == inv.App+"-"+env.Name {
			return mistagged(inventory.Place{Kind: inventory.KindEnvironment, Environment: env.Name})
		}
		for _, workload := range inv.Workloads {
			if stack.Name == workloadStackName(inv.App, env.Name, workload.Name) {
				return mistagged(inventory.Place{Kind: inventory.KindWorkload, Environment: env.Name, Workload: workload.Name})
			}
		}
	}
	return candidate{}
}

func unrecorded(inv *inventory.Inventory, record string) string {
	return fmt.Sprintf("Its name and tags are Copilot's, but Copilot has no record of it here. It stays on Copilot for as long as there is no parameter %s%s/%s.",
		cloud.RecordsPath, inv.App, record)
}

func appStackName(app string) string { return app + "-infrastructure-roles" }

func workloadStackName(app, env, workload string) string {
	name := app + "-" + env + "-" + workload
	return name[:min(len(name), maxStackName)]
}

// markMissingEnvironments gives a Problem to each environment that was read and has no stack.
func markMissingEnvironments(inv *inventory.Inventory, found []candidate) {
	for i, env := range inv.Environments {
		deployed := slices.ContainsFunc(found, func(c candidate) bool {
			return c.place.Kind == inventory.KindEnvironment && c.place.Environment == env.Name
		})
		if env.Problem == "" && !deployed && !slices.Contains(earlierEnvironments(inv), env.Name) {
			inv.Environments[i].Problem = fmt.Sprintf("Copilot has a record of it, but there is no stack %s-%s in account %s, region %s. "+
				"It may still use the app's shared stacks, so they stay on Copilot.", inv.App, env.Name, env.Account, env.Region)
		}
	}
}

// earlierEnvironments names the environments that earlier executions handed off.
func earlierEnvironments(inv *inventory.Inventory) []string {
	var names []string
	for _, stack := range inv.EarlierStacks() {
		if stack.Kind == inventory.KindEnvironment {
			names = append(names, stack.Environment)
		}
	}
	return names
}
