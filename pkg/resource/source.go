package resource

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/inventory"
)

// source is a resource as a mapping sees it: its entry in the inventory and in its template.
type source struct {
	*inventory.Resource
	Stack *inventory.Stack
	// Properties are the template's, resolved. They are absent for an object made out of band.
	Properties cfn.Value

	app *app
	// declared is nil for an object made out of band, and when the template has a problem.
	declared        *cfn.Resource
	scope           *cfn.Scope
	templateProblem string
}

// app indexes an inventory, for mappings that must know about other resources.
type app struct {
	inv *inventory.Inventory
	// sources are in the inventory's order.
	sources    []*source
	byType     map[string][]*source
	byPhysical map[string]*source
	claims     map[claim]bool
	// readable holds, by type, the resources that are being read, and answers the calls that they share.
	readable map[string][]*source
	answers  sync.Map
}

// claim is an object in one account. A name, such as a role's, can stand for another object in each.
type claim struct {
	account string
	object
}

func index(inv *inventory.Inventory) *app {
	a := &app{inv: inv, byType: map[string][]*source{}, byPhysical: map[string]*source{}, claims: map[claim]bool{}, readable: map[string][]*source{}}
	scopes := inv.Scopes()
	for _, stack := range inv.Stacks {
		template, scope, err := scopes.Of(stack)
		for _, resource := range stack.Resources {
			r := &source{Resource: resource, Stack: stack, app: a, scope: scope}
			switch {
			case resource.OutOfBand != nil:
			case err != nil:
				r.templateProblem = fmt.Sprintf("its template cannot be read: %v", err)
			case template.Resource(resource.LogicalID) == nil:
				r.templateProblem = "it is in the stack but not in the stack's template. Let any update finish, then run again"
			default:
				r.declared = template.Resource(resource.LogicalID)
				r.Properties = scope.Properties(r.declared)
			}
			a.sources = append(a.sources, r)
			a.byType[r.Type] = append(a.byType[r.Type], r)
			if registry[r.Type] != nil && a.byPhysical[r.PhysicalID] == nil {
				a.byPhysical[r.PhysicalID] = r
			}
		}
	}
	for _, r := range a.sources {
		if m := registry[r.Type]; m != nil && m.Claims != nil {
			for _, o := range m.Claims(r) {
				a.claims[claim{r.Stack.Account, o}] = true
			}
		}
	}
	for root, owned := range inv.Owned() {
		a.claims[claim{cmp.Or(first(root.Stacks).Account, inv.Account), object{owned.Type, owned.ID}}] = true
	}
	return a
}

// claimed says whether an object of this resource's account belongs to an earlier root or to a resource of its own.
func (r *source) claimed(terraformType, id string) bool {
	return r.app.claims[claim{r.Stack.Account, object{terraformType, id}}]
}

// inScope says whether the stack's resources are read and mapped at all.
func (a *app) inScope(stack *inventory.Stack) bool {
	return stack.Kind != inventory.KindTask && stack.Problem == "" && a.inv.EarlierRootOf(stack.ID) == nil
}

// property returns the template's value at a dotted path.
func (r *source) property(path string) cfn.Value { return r.Properties.At(path) }

// text returns the template's text at a dotted path, or "" if it is absent, unknown or secret.
func (r *source) text(path string) string { return r.property(path).Plain() }

// texts returns the known items of the template's list at a dotted path.
func (r *source) texts(path string) []string {
	var texts []string
	for _, item := range r.property(path).Items() {
		if s := item.Plain(); s != "" {
			texts = append(texts, s)
		}
	}
	return texts
}

// siblings returns the resources of a type in the same stack.
func (r *source) siblings(cloudFormationType string) []*source {
	return slices.DeleteFunc(slices.Clone(r.app.byType[cloudFormationType]), func(other *source) bool { return other.Stack != r.Stack })
}

// secretProblem says why the resource must not be read, if a secret would come back with it.
func (r *source) secretProblem(m *mapping) string {
	allowed := parseCoverage(m.MayBeSecret)
	for _, name := range r.Properties.Keys() {
		if allowed.leaks(r.Properties, name) {
			return fmt.Sprintf("its property %s is built from a secret or a NoEcho parameter, which Terraform would read back into its state", name)
		}
	}
	return ""
}

// needs returns the text of a property by which a reader finds the object. Without it the read fails.
func (r *source) needs(c *calls, path string) string {
	if r.text(path) == "" {
		reason, _ := r.property(path).Unknown()
		c.fail(problem(fmt.Sprintf("it is found by its property %s, which has no known value (%s)", path, cmp.Or(reason, "it is not set"))))
	}
	return r.text(path)
}
