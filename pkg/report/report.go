// Package report writes what people read before they approve a hand-off: REPORT.md, report.html and
// RUNBOOK.md.
//
// It touches neither AWS nor the clock. It prints names and ids, and no property's value except those that have changed.
package report

import (
	"fmt"
	"slices"

	"ecsodus/pkg/credential"
	"ecsodus/pkg/fate"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/run"
)

// Assessment is what the reports are written from.
type Assessment struct {
	Inventory *inventory.Inventory
	Plan      *fate.Plan
	Drift     []Drift
	Untouched []Setting
	// Credentials are the values that became sensitive variables.
	Credentials []Variable
	Caveats     []Caveat
	Provided    []Provided
	// Command is that of the run. Without it, the inventory's selection gives one.
	Command Command
}

// Drift is a property whose live value is not the template's. A side that has no such value is empty.
type Drift struct {
	Stack, LogicalID, Property, Template, Live string
}

func (a Assessment) document() document {
	var d document
	for _, write := range []func(*document){
		a.opening, a.next, a.overview, a.blockers, a.choices, a.customResources, a.keptStacks, a.keptEnvironments, a.pauses, a.differences, a.drift, a.untouched, a.provided, a.caveats,
		a.notices, a.plainDelete, a.externalReferences, a.leftovers, a.secrets, a.teardown, a.everyResource,
	} {
		write(&d)
	}
	return d
}

// Verdict says in a few sentences how much of the app can be handed off, and whether anything blocks the rest.
func (a Assessment) Verdict() string {
	verdict := a.howMuch()
	if untried := a.untried(); untried > 0 {
		verdict = fmt.Sprintf("Not settled: the provider has yet to write %s, which a run tries. If it can: %s", run.Count(untried, "resource"), verdict)
	}
	if blockers := len(a.listBlockers()); blockers > 0 {
		return fmt.Sprintf("%s The report lists %s, with what to do.", verdict, run.Count(blockers, "blocker"))
	}
	return verdict
}

func (a Assessment) howMuch() string {
	var imports, addresses int
	for _, row := range a.rows(fate.Import) {
		if !a.Plan.Stack(row.Stack).Earlier {
			imports++
			addresses += len(row.Addresses)
		}
	}
	extent := a.Extent()
	total := len(extent.Moving) + len(extent.Staying)
	taken := fmt.Sprintf("Terraform will take over %s as %s.", run.Count(imports, "resource"), run.Count(addresses, "Terraform resource"))
	if imports == 0 {
		taken = "Earlier executions imported all of that."
	}
	switch {
	case total == 0 && len(a.Plan.Teardown) == 0:
		return "No stack is left to hand off."
	case len(a.Plan.Teardown) == 0:
		return fmt.Sprintf("Nothing can be handed off as things stand (%s): the app stays on Copilot.", extent.Share())
	case !extent.Partial() && (a.Plan.StackSet == nil || a.Plan.StackSet.HandedOff):
		return fmt.Sprintf("The whole app can be handed off: %s. %s", run.Count(total, "stack"), taken)
	}
	return fmt.Sprintf("Part of the app can be handed off: %s. %s The rest stays on Copilot.", extent.Share(), taken)
}

func (a Assessment) opening(d *document) {
	inv, extent := a.Inventory, a.Extent()
	d.heading(1, plain(extent.Lead(inv.App+": from Copilot to Terraform")))
	d.paragraph(say("Verdict: %s", a.Verdict()))
	var sides []line
	for _, side := range extent.Sides() {
		sides = append(sides, say("%s: %s", side.Label, side.Names))
	}
	d.list(sides)
	d.paragraph(say("You can also simply keep CloudFormation. The stacks are ordinary ones that run without Copilot, and you can " +
		"update their templates yourself. That moves nothing and costs nothing today. Hand off only if you want Terraform to own the app."))
	d.paragraph(say("Read from account `%s`, region `%s`, at %s. Reading changed nothing.",
		inv.Account, inv.Region, inv.TakenAt.UTC().Format("2006-01-02 15:04 UTC")))
	if elsewhere := inv.Elsewhere(); len(elsewhere) > 0 {
		d.paragraph(slices.Concat(plain("It also has stacks in "), codes(elsewhere), plain(". Each root has one account and one region.")))
	}
}

var meanings = []struct {
	fate    fate.Fate
	meaning string
}{
	{fate.Import, "Terraform takes it over as it is."},
	{fate.Retain, "Its stack is kept."},
	{fate.Cleanup, "A leftover of Copilot's. It is retained, and nothing owns it afterwards."},
	{fate.External, "The app uses it, and Terraform never imports it."},
	{fate.Blocked, "It cannot be imported exactly, so it keeps its stack."},
	{fate.Wrapper, "A parent's entry for a nested stack."},
	{fate.NotCreated, "Its condition is false, so it does not exist."},
}

func (a Assessment) overview(d *document) {
	d.section("What happens")
	counts := a.Plan.Counts()
	var fates, stacks [][]line
	for _, m := range meanings {
		if m.fate == fate.Cleanup && counts[m.fate] > 0 {
			m.meaning += " " + a.LeftoverSum()
		}
		fates = append(fates, []line{code(string(m.fate)), plain(counts[m.fate]), plain(m.meaning)})
	}
	d.table(fates, "Fate", "Resources", "Meaning")
	for _, stack := range a.decisions() {
		kind, outcome := "StackSet", plain("Stays on Copilot")
		if s := a.Inventory.Stack(stack.Path); s != nil {
			kind = string(s.Kind)
		}
		if stack.Earlier {
			outcome = say("Imported earlier into `%s`", stack.Root)
		} else if stack.HandedOff {
			outcome = say("Will move to `%s`", stack.Root)
		}
		stacks = append(stacks, []line{code(stack.Path), plain(kind), outcome})
	}
	d.table(stacks, "Stack", "Kind", "Outcome")
}

func (a Assessment) differences(d *document) {
	var rows [][]line
	for _, root := range a.Inventory.Roots() {
		for _, difference := range root.Differences {
			rows = append(rows, []line{code(root.Name), plain(difference)})
		}
	}
	d.listing("Changed since the import", say("The Terraform was written again from live state, so the hand-off undoes none of this."), rows, "Root", "Change")
}

func (a Assessment) drift(d *document) {
	d.section("Drift")
	if len(a.Drift) == 0 {
		d.paragraph(say("None was found in the properties that were compared. Terraform is written from live state in any case."))
		return
	}
	d.paragraph(say("These live values are not the template's. Terraform gets the live value, so the hand-off changes none of them."))
	value := func(text string) line {
		if text == "" {
			return plain("not set")
		}
		return code(text)
	}
	var rows [][]line
	for _, drift := range a.Drift {
		rows = append(rows, []line{code(drift.Stack), code(drift.LogicalID), code(drift.Property), value(drift.Template), value(drift.Live)})
	}
	d.table(rows, "Stack", "Resource", "Property", "Template", "Live")
}

func (a Assessment) externalReferences(d *document) {
	var rows [][]line
	for _, row := range slices.DeleteFunc(a.rows(fate.External), isOwnHandle) {
		rows = append(rows, []line{code(a.physicalID(row)), code(row.Type), code(row.Stack), plain(row.Reason)})
	}
	d.listing("External references", say("The app needs these, and Terraform will not manage them. They must stay."), rows, "Object", "Type", "Stack", "Why")
}

func (a Assessment) teardown(d *document) {
	if len(a.Plan.Teardown) == 0 {
		return
	}
	d.section("Teardown order")
	d.paragraph(say("After the second approval the stacks are deleted in these waves, with every resource retained. " +
		"Each wave is gone before the next starts."))
	var waves []line
	for _, wave := range a.Plan.Teardown {
		waves = append(waves, codes(wave))
	}
	d.steps(waves)
}

func (a Assessment) everyResource(d *document) {
	d.section(resourcesTitle)
	for _, stack := range a.Plan.Stacks {
		var rows [][]line
		var notCreated []string
		for _, row := range a.rowsOf(stack.Path) {
			if row.Fate == fate.NotCreated {
				notCreated = append(notCreated, row.LogicalID)
				continue
			}
			rows = append(rows, []line{code(row.LogicalID), codes(a.awsNames(row)), code(row.Type), code(string(row.Fate)), codes(row.Addresses)})
		}
		d.heading(3, code(stack.Path))
		d.table(rows, "Resource", "In AWS", "Type", "Fate", "Terraform")
		if len(notCreated) > 0 {
			d.paragraph(slices.Concat(plain("Not created: "), codes(notCreated), plain(".")))
		}
	}
}

// decisions lists the stacks and then the StackSet.
func (a Assessment) decisions() []fate.Stack {
	if a.Plan.StackSet == nil {
		return a.Plan.Stacks
	}
	return append(slices.Clone(a.Plan.Stacks), *a.Plan.StackSet)
}

// kept lists the decisions of what stays on Copilot.
func (a Assessment) kept() []fate.Stack {
	return only(a.decisions(), func(s fate.Stack) bool { return !s.HandedOff })
}

func (a Assessment) rows(f fate.Fate) []fate.Row {
	return only(a.Plan.Resources, func(row fate.Row) bool { return row.Fate == f })
}

// rowsOf copies no other row, since it is called for each of a thousand stacks.
func (a Assessment) rowsOf(path string) (rows []fate.Row) {
	for i := range a.Plan.Resources {
		if a.Plan.Resources[i].Stack == path {
			rows = append(rows, a.Plan.Resources[i])
		}
	}
	return rows
}

func only[T any](all []T, wanted func(T) bool) (found []T) {
	for _, item := range all {
		if wanted(item) {
			found = append(found, item)
		}
	}
	return found
}

func (a Assessment) physicalID(row fate.Row) string {
	stack := a.Inventory.Stack(row.Stack)
	switch r := stack.Resource(row.LogicalID); {
	case r == nil:
		return ""
	case !inventory.IsCustom(row.Type):
		return r.PhysicalID
	case a.Inventory.Scopes().GivesSecret(stack, row.LogicalID):
		return "(hidden, as its handler is given a secret)"
	default: // A handler chose it, so it may hold anything.
		return credential.Redact(r.PhysicalID, nil)
	}
}
