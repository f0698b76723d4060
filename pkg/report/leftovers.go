package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/fate"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/run"
)

const (
	recordsPath   = "/copilot/applications/"
	patchesFolder = "ecsodus/patches/"

	functionType = "AWS::Lambda::Function"
	logGroupType = "AWS::Logs::LogGroup"
	roleType     = "AWS::IAM::Role"
	policyType   = "AWS::IAM::Policy"
	recordType   = "AWS::SSM::Parameter"
)

// deletable lists the types that `ecsodus cleanup` can delete, each before those that it may use.
var deletable = []string{
	"AWS::CodePipeline::Pipeline", "AWS::CodeBuild::Project", "AWS::StepFunctions::StateMachine",
	functionType, logGroupType, roleType, run.PatchesType, recordType,
}

// leftover is an AWS object that nothing owns or needs once teardown has finished.
type leftover struct {
	Type, Name, Account, Region string
	// Stack is the path of the stack that it comes from, if any.
	Stack, logicalID string
	// ByHand is set for what `ecsodus cleanup` does not delete.
	ByHand bool
}

// listLeftovers returns the leftovers in the order of their deletion, and last those to delete by hand.
func (a Assessment) listLeftovers() []leftover {
	var found []leftover
	users := a.survivors()
	for _, stack := range a.Inventory.Stacks {
		found = append(found, a.leftoversOf(stack, &users)...)
	}
	for _, l := range found {
		// Lambda makes this group, so no stack lists it unless somebody has taken it over.
		if group := "/aws/lambda/" + l.Name; l.Type == functionType && !l.ByHand && !users.need(group) {
			found = append(found, leftover{Type: logGroupType, Name: group, Account: l.Account, Region: l.Region, Stack: l.Stack})
		}
	}
	for _, name := range a.staleRecords() {
		// Until then, only the teardown can remove a record safely: it leaves a stand-in.
		if a.leavesCopilot() && !users.need(name) {
			found = append(found, leftover{Type: recordType, Name: name, Account: a.Inventory.Account, Region: a.Inventory.Region})
		}
	}
	found = append(found, a.stalePatches()...)
	rank := func(l leftover) int {
		if l.ByHand {
			return len(deletable)
		}
		return slices.Index(deletable, l.Type)
	}
	slices.SortStableFunc(found, func(a, b leftover) int { return cmp.Compare(rank(a), rank(b)) })
	return found
}

// leftoversOf never returns a handle: its physical id may be that of a live certificate or secret.
func (a Assessment) leftoversOf(stack *inventory.Stack, users *survivors) []leftover {
	var found []leftover
	for _, row := range a.rowsOf(stack.Path) {
		if name := a.physicalID(row); row.Fate == fate.Cleanup && !row.Handle && name != "" {
			found = append(found, leftover{row.Type, name, stack.Account, stack.Region, stack.Path, row.LogicalID, !slices.Contains(deletable, row.Type)})
		}
	}
	// An earlier root's fates are as old as its import, and something may have come to need a leftover since.
	for a.Plan.Stack(stack.Path).Earlier {
		i := slices.IndexFunc(found, func(l leftover) bool { return users.need(l.Name) })
		if i < 0 {
			break
		}
		users.add(stack.Resource(found[i].logicalID))
		found = slices.Delete(found, i, i+1)
	}
	if !slices.ContainsFunc(found, func(l leftover) bool { return l.ByHand }) {
		return found
	}
	template, err := stack.Parsed()
	if err != nil {
		template = &cfn.Template{}
	}
	return settleByHand(found, template)
}

// settleByHand leaves to people all that a leftover of theirs refers to, so that it keeps working until they
// delete it. An inline policy is no object of its own when its roles are leftovers: it goes with them.
func settleByHand(found []leftover, template *cfn.Template) []leftover {
	index := func(logicalID string) int {
		return slices.IndexFunc(found, func(l leftover) bool { return l.logicalID == logicalID })
	}
	for _, r := range template.Resources {
		if i := index(r.LogicalID); i >= 0 && r.Type == policyType && r.Properties.Get("Users") == nil && r.Properties.Get("Groups") == nil {
			roles := r.Properties.Get("Roles")
			named := roles.References()
			if len(named) > 0 && len(named) == len(roles.Items) && !slices.ContainsFunc(named, func(role string) bool { return index(role) < 0 }) {
				found = slices.Delete(found, i, i+1)
			}
		}
	}
	for spread := true; spread; {
		spread = false
		for _, r := range template.Resources {
			if i := index(r.LogicalID); i < 0 || !found[i].ByHand {
				continue
			}
			for _, logicalID := range r.Properties.References() {
				if i := index(logicalID); i >= 0 && !found[i].ByHand {
					found[i].ByHand, spread = true, true
				}
			}
		}
	}
	return found
}

// leavesCopilot reports whether nothing of the app stays, one-off tasks aside.
func (a Assessment) leavesCopilot() bool {
	stays := func(s fate.Stack) bool {
		stack := a.Inventory.Stack(s.Path)
		return stack == nil || stack.Kind != inventory.KindTask
	}
	unread := func(e inventory.Environment) bool { return e.Problem != "" }
	return !slices.ContainsFunc(a.kept(), stays) && !slices.ContainsFunc(a.Inventory.Environments, unread)
}

// StaleRecords names Copilot's records of what will have no stack left, unless something that survives uses them.
func (a Assessment) StaleRecords() []string {
	users := a.survivors()
	return slices.DeleteFunc(a.staleRecords(), users.need)
}

// staleRecords lists the records in Parameter Store that no kept stack needs. The app's own comes last, so that
// Copilot's records never lack their parent. A workload's record is shared by all environments.
func (a Assessment) staleRecords() (names []string) {
	app, whole := recordsPath+a.Inventory.App, a.leavesCopilot()
	for _, env := range a.Inventory.Environments {
		stack := a.Inventory.StackOf(inventory.KindEnvironment, env.Name, "")
		goneEarlier := stack == nil && slices.ContainsFunc(a.Inventory.Earlier, func(r inventory.EarlierRoot) bool { return r.Name == "environments/"+env.Name })
		if whole || goneEarlier || stack != nil && a.Plan.Stack(stack.Path).HandedOff {
			names = append(names, app+"/environments/"+env.Name)
		}
	}
	if !whole {
		return names
	}
	for _, workload := range a.Inventory.Workloads {
		names = append(names, app+"/components/"+workload.Name)
	}
	return append(names, app)
}

// stalePatches is empty while any stack stays: a stack that has ever been patched may read its nested stack's
// patch again at its next update, and stacks with the same template share a patch.
func (a Assessment) stalePatches() (found []leftover) {
	if !a.leavesCopilot() {
		return nil
	}
	regions := []string{a.Inventory.Region}
	for _, stack := range a.Inventory.Stacks {
		regions = append(regions, stack.Region)
	}
	for _, stack := range a.Inventory.EarlierStacks() {
		regions = append(regions, stack.Region)
	}
	for _, region := range distinct(regions) {
		if bucket := a.Inventory.ArtifactBucket(region); bucket != "" {
			found = append(found, leftover{Type: run.PatchesType, Name: bucket, Account: a.Inventory.Account, Region: region})
		}
	}
	return found
}

// LeftoverSum leads from the number of resources whose fate is manual-cleanup to the number of objects to delete.
// They differ both ways: some of those are no objects, and some objects are in no stack.
func (a Assessment) LeftoverSum() string {
	all, rows := a.listLeftovers(), a.rows(fate.Cleanup)
	listed, handles := len(only(all, func(l leftover) bool { return l.logicalID != "" })), len(a.handles())
	parts := []string{fmt.Sprintf("%d to delete", listed)}
	if handles > 0 {
		parts = append(parts, run.Count(handles, "handle")+" with nothing to delete")
	}
	if rest := len(rows) - listed - handles; rest > 0 {
		parts = append(parts, fmt.Sprintf("%d still needed or deleted with another", rest))
	}
	return fmt.Sprintf("Of %s in the stacks: %s. With %d that no stack lists, that makes %s to delete after the teardown.",
		run.Count(len(rows), "leftover"), strings.Join(parts, ", "), len(all)-listed, run.Count(len(all), "object"))
}

func (a Assessment) handles() []fate.Row {
	return only(a.Plan.Resources, func(row fate.Row) bool { return row.Fate == fate.Cleanup && row.Handle })
}

func (a Assessment) leftovers(d *document) {
	if len(a.Plan.Teardown) == 0 {
		return
	}
	var objects, handles [][]line
	for _, l := range a.listLeftovers() {
		name, kind, by := code(l.Name), code(l.Type), code("ecsodus cleanup")
		if l.Type == run.PatchesType {
			name, kind = code("s3://"+l.Name+"/"+patchesFolder), plain("Retain patches")
		}
		if l.ByHand {
			by = plain("Delete by hand")
		} else if l.Type == recordType {
			by = plain("The teardown")
		}
		objects = append(objects, []line{name, kind, code(l.Stack), by})
	}
	for _, row := range a.handles() {
		handles = append(handles, []line{code(row.Stack), code(row.LogicalID), code(row.Type)})
	}
	d.section("Leftovers")
	d.paragraph(say("The hand-off deletes nothing but stacks and Copilot's records of them. Once teardown has finished, and not before, these can go. "+
		"Leave the secrets under `/copilot/%s/`, and the rest of Copilot's artifact bucket: tasks load their environment files from it.", a.Inventory.App))
	d.paragraph(plain(a.LeftoverSum()))
	d.table(objects, "Name", "Type", "From stack", "How")
	if !a.leavesCopilot() {
		d.paragraph(say("The patches under `%s` in that bucket, and Copilot's records, stay until the last stack has gone.", patchesFolder))
	}
	if len(handles) > 0 {
		d.heading(3, plain("Handles"))
		d.warning(say("These are no AWS objects, and go with their stacks. Never delete anything by a handle's physical id: " +
			"it can be the ARN of the live certificate or secret."))
		d.table(handles, "Stack", "Handle", "Type")
	}
}
