package resource

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/general"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/tf"
)

// Drift is a property whose live value is not the template's. Terraform gets the live one.
type Drift struct {
	Stack     string `json:"stack"`
	LogicalID string `json:"logicalId"`
	Property  string `json:"property"`
	// Template or Live is empty when that side has no such value.
	Template string `json:"template"`
	Live     string `json:"live"`
}

// Setting is a live setting that is not in the Terraform, and that no apply changes.
type Setting struct{ Stack, LogicalID, What string }

// Mapped is the Terraform for an inventory, and why some resources have none.
type Mapped struct {
	resources map[place][]*tf.Resource
	blocked   map[place]string
	code      map[place]map[string]string
	drift     []Drift
	untouched []Setting
	wanted    map[place][]general.Import
	provided  map[place]bool
}

type place struct{ stackPath, logicalID string }

// Map writes each resource's stored live state as Terraform resources. Their addresses are unique in
// any root that could hold them, and name no environment.
func Map(inv *inventory.Inventory) *Mapped {
	a := index(inv)
	mapped := &Mapped{resources: map[place][]*tf.Resource{}, blocked: map[place]string{}, code: map[place]map[string]string{}}
	mapped.wanted, mapped.provided = map[place][]general.Import{}, map[place]bool{}
	var outputs []*output
	for _, r := range a.sources {
		out, at := r.mapped(), place{r.Stack.Path, r.LogicalID}
		if out.wanted != nil && len(out.problems) == 1 {
			mapped.wanted[at] = out.wanted
		}
		if len(out.problems) > 0 {
			mapped.blocked[at] = strings.Join(out.problems, "; ")
			continue
		}
		outputs, mapped.provided[at] = append(outputs, out), out.provided
		mapped.drift, mapped.untouched = append(mapped.drift, out.drift...), append(mapped.untouched, out.untouched...)
	}
	dropForeignParts(outputs)
	giveNames(inv, outputs)
	for _, out := range outputs {
		resources := []*tf.Resource{}
		for _, e := range out.entries {
			resources = append(resources, e.resource)
		}
		at := place{out.source.Stack.Path, out.source.LogicalID}
		mapped.resources[at] = resources
		if out.files != nil {
			mapped.code[at] = out.files()
		}
	}
	return mapped
}

func (r *source) mapped() *output {
	out := &output{source: r}
	m := registry[r.Type]
	switch row, listed := lookUpRow(r.Type); {
	case r.app.inv.Selection.Decides(r.Stack.Path + "/" + r.LogicalID):
		out.Block("the operator decides its fate")
	case m == nil && !listed:
		out.Block("%s has no Terraform mapping", r.Type)
	case r.templateProblem != "":
		out.Block("%s", r.templateProblem)
	case m == nil:
		out.provide(row)
	default:
		out.write(m)
	}
	for _, e := range out.entries {
		e.resource.MarkGenerated(func(value string) bool { return !chooses(r.Properties, value) })
		if err := e.resource.Err(); err != nil {
			out.Block("Terraform cannot hold it exactly (%v)", err)
		}
	}
	return out
}

// chooses says whether a template's properties give the value, which is then somebody's choice and
// may mean something else elsewhere.
func chooses(properties cfn.Value, value string) bool {
	return slices.ContainsFunc(properties.Leaves(), func(v cfn.Value) bool { return strings.EqualFold(v.Plain(), value) })
}

func (out *output) write(m *mapping) {
	r := out.source
	if reason := cmp.Or(r.secretProblem(m), r.Problem); reason != "" {
		out.Block("%s", reason)
		return
	}
	if len(r.Live) == 0 {
		out.Block("the inventory holds no live state for it. Run again")
	} else {
		m.Map(out, r, r.Live)
	}
	for _, property := range m.Momentary {
		out.Untouched(!r.property(property).Absent(), "the template's "+property+", which only told CloudFormation how to make, change or delete it")
	}
	uncovered := parseCoverage(m.Covers).uncovered(r.Properties, "")
	var lacks []string
	if len(uncovered) > 0 {
		lacks = append(lacks, fmt.Sprintf("its template sets %s, which the mapping of %s does not cover", strings.Join(uncovered, ", "), r.Type))
	}
	if len(out.problems) > 0 {
		out.problems = append(lacks, out.problems...)
		return
	}
	for _, s := range out.deferred {
		lacks = append(lacks, "it has "+s.What+", which the mapping does not write")
	}
	if len(lacks) > 0 {
		out.supplement(uncovered, strings.Join(slices.Compact(lacks), "; "))
	}
}

// dropForeignParts leaves each object with one owner: the resource that imports it as its own, or
// else the first that found it.
func dropForeignParts(outputs []*output) {
	type placed struct {
		object
		account, region string
	}
	owned := map[placed]bool{}
	of := func(out *output, e entry) placed {
		return placed{object{e.resource.Type, e.resource.ID}, out.source.Stack.Account, out.source.Stack.Region}
	}
	for _, out := range outputs {
		for _, e := range out.entries {
			if !e.part {
				owned[of(out, e)] = true
			}
		}
	}
	for _, out := range outputs {
		out.entries = slices.DeleteFunc(out.entries, func(e entry) bool {
			p := of(out, e)
			foreign := e.part && (owned[p] || out.source.claimed(p.terraformType, p.id))
			owned[p] = true
			return foreign
		})
	}
}

// Blocked says why a resource cannot be imported, if it cannot.
func (m *Mapped) Blocked(stackPath, logicalID string) (reason string, blocked bool) {
	p := place{stackPath, logicalID}
	if reason, blocked = m.blocked[p]; !blocked && m.resources[p] == nil {
		return "it is not in the inventory. Run again", true
	}
	return reason, blocked
}

// Resources returns the Terraform resources that a resource becomes: none if it is blocked.
func (m *Mapped) Resources(stackPath, logicalID string) []*tf.Resource {
	return m.resources[place{stackPath, logicalID}]
}

// WantsAny says whether the provider has yet to be asked for anything.
func (m *Mapped) WantsAny() bool { return len(m.wanted) > 0 }

// Drift returns the differences found between templates and live state, in the inventory's order.
func (m *Mapped) Drift() []Drift { return m.drift }

// Untouched returns the live settings that Terraform leaves alone, in the inventory's order.
func (m *Mapped) Untouched() []Setting { return m.untouched }
