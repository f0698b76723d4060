package resource

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// sharedPolicy maps a CloudFormation resource that puts one policy on a list of queues or topics, its
// holders. In Terraform the policy of each holder is a resource, with the holder's id.
type sharedPolicy struct {
	// property lists the holders in the template.
	property      string
	terraformType string
	// argument names the holder in Terraform.
	argument string
	// read returns a holder's attributes, among which is its Policy if it has one.
	read func(c *calls, holder string) attributeSet
}

// spec stores each holder's policy by the holder's id.
func (p sharedPolicy) spec(action string, missing []string) spec[map[string]string] {
	return spec[map[string]string]{
		Covers:  []string{p.property, "PolicyDocument"},
		Actions: []string{action},
		Missing: missing,
		Claims:  p.claims,
		Read:    each(p.readAll),
		Map:     p.writeAll,
	}
}

func (p sharedPolicy) claims(r *source) (claimed []object) {
	for _, id := range r.texts(p.property) {
		claimed = append(claimed, object{p.terraformType, id})
	}
	return claimed
}

func (p sharedPolicy) readAll(c *calls, r *source) map[string]string {
	ids, documents := r.texts(p.property), map[string]string{}
	c.failIf(len(ids) == 0 || len(ids) != len(r.property(p.property).Items()),
		problem("it is found by its property "+p.property+", whose values are not all known"))
	for _, id := range ids {
		documents[id] = p.read(c, id)["Policy"]
		c.failIf(documents[id] == "", errMissing)
	}
	return documents
}

func (p sharedPolicy) writeAll(out *output, r *source, documents map[string]string) {
	for _, id := range slices.Sorted(maps.Keys(documents)) {
		for _, other := range r.app.byType[r.Type] {
			if other != r && slices.Contains(other.texts(p.property), id) {
				out.Block("%s of %s sets the policy of %s too, and the last to be deployed wins", other.LogicalID, other.Stack.Path, id)
			}
		}
		label := ""
		if len(documents) > 1 {
			label = r.labelOf(id, path.Base(strings.ReplaceAll(id, ":", "/")))
		}
		out.ImportAs(p.terraformType, id, label).Ref(p.argument, id).JSON("policy", policy(documents[id]))
	}
}

// noteFound is for the holder's own mapping. It reports a policy that no template declares.
func (p sharedPolicy) noteFound(out *output, document string) {
	if document != "" && !out.source.claimed(p.terraformType, out.source.PhysicalID) {
		out.Foreign("Policy", "a policy")
	}
}
