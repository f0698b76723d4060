package report

import (
	"fmt"

	"ecsodus/pkg/fate"
)

// isOwnHandle reports a user's custom resource that moves with its stack, and that the operator has not decided about.
func isOwnHandle(row fate.Row) bool {
	return row.Fate == fate.External && row.Handler != "" && row.Choice == ""
}

func (a Assessment) customResources(d *document) {
	var rows [][]line
	for _, row := range only(a.Plan.Resources, isOwnHandle) {
		rows = append(rows, []line{code(row.Name()), code(row.Type), code(row.Handler), code(a.physicalID(row))})
	}
	if len(rows) == 0 {
		return
	}
	d.section("Your custom resources")
	d.warning(say("Terraform will not own what these made. It stays as it is, and no handler runs: not during the hand-off, and not " +
		"after it, so nothing updates or deletes it any more. A handler's function and role are imported if they are in one of the app's stacks."))
	d.table(rows, "Resource", "Type", "Handler", "Physical id")
	d.paragraph(say("To have Terraform own what one made, add it to the final copy with an `import` block, after the hand-off."))
}

// CustomResources lists, for a request, the users' custom resources whose products Terraform will not own.
func (a Assessment) CustomResources() (lines []string) {
	for _, row := range only(a.Plan.Resources, isOwnHandle) {
		lines = append(lines, oneLine(fmt.Sprintf("%s (%s), with the handler %s and the physical id %s", row.Name(), row.Type, row.Handler, a.physicalID(row))))
	}
	return lines
}
