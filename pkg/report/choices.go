package report

import (
	"fmt"
	"strings"

	"ecsodus/pkg/fate"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/run"
)

// chosen returns the resources whose fate is the operator's choice.
func (a Assessment) chosen() []fate.Row {
	return only(a.Plan.Resources, func(row fate.Row) bool { return row.Choice != "" })
}

func (a Assessment) choices(d *document) {
	var rows, roots [][]line
	for _, row := range a.chosen() {
		rows = append(rows, []line{code(row.Name()), code(row.Type), code(a.physicalID(row)), plain(choiceIn(row))})
	}
	for _, h := range a.Inventory.Selection.HandedIn {
		roots = append(roots, []line{code(h.Root), codes(h.Changed), codes(h.Added), codes(h.Removed), code(h.Digest)})
	}
	if len(rows)+len(roots) > 0 {
		d.section("The operator's own choices")
	}
	if len(rows) > 0 {
		d.paragraph(say("The operator decided these, and ecsodus did not. The gates show that supplied HCL matches the object that it names. " +
			"Only you can tell whether that is the right object, and all that the resource made."))
		d.table(rows, "Resource", "Type", "Physical id", "Choice")
	}
	if len(roots) > 0 {
		d.paragraph(say("The team has edited these roots since their import, and handed them in. The gates run on their files, " +
			"and find each resource by its id and each task definition by its family."))
		d.table(roots, "Root", "Changed", "Added", "Removed", "Digest")
	}
}

func choiceIn(row fate.Row) string {
	if row.Choice == fate.Supplied && len(row.Addresses) == 0 {
		return "An earlier run imported it with HCL that the operator supplied."
	}
	return row.Reason
}

// Choices lists, for a mail, what the operator decided in place of ecsodus.
func (a Assessment) Choices() (lines []string) {
	for _, h := range a.Inventory.Selection.HandedIn {
		lines = append(lines, oneLine(fmt.Sprintf("Root %s is the team's edited copy, with the digest %.12s: %s", h.Root, h.Digest, editsIn(h))))
	}
	for _, row := range a.chosen() {
		lines = append(lines, oneLine(fmt.Sprintf("%s (%s, %s): %s", row.Name(), row.Type, a.physicalID(row), choiceIn(row))))
	}
	return lines
}

func editsIn(h inventory.HandedIn) string {
	var parts []string
	add := func(how string, files []string) {
		if len(files) > 5 {
			parts = append(parts, how+" "+run.Count(len(files), "file"))
		} else if len(files) > 0 {
			parts = append(parts, how+" "+strings.Join(files, ", "))
		}
	}
	add("changed", h.Changed)
	add("added", h.Added)
	add("removed", h.Removed)
	if len(parts) == 0 {
		return "its lines are the generated ones"
	}
	return strings.Join(parts, "; ")
}
