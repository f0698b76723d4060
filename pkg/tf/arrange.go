package tf

import (
	"cmp"
	"slices"
	"strings"
)

// Type is what is known of one of the provider's resource types. The zero value suits any.
type Type struct {
	// Order has the arguments that lead, in order.
	Order []string
	// Imported holds, as HCL, what an import leaves in the state for an argument that is not written, or that it
	// does not read. Any other is null.
	Imported map[string]string
	// Defaults holds the provider's default for arguments that an import does not read. The provider plans one that is
	// false only for a resource that it updates anyway.
	Defaults map[string]string
}

// Arrange puts the arguments in the type's order, and the rest alphabetically. Those of a nested block stay in their
// mapping's order, which has the required ones first. Everywhere a name leads and, as Terraform's style guide has it,
// arguments come before blocks. Documents stand between the two, and tags last.
func (r *Resource) Arrange(t Type) {
	// Blocks of one name keep their order, which can matter.
	slices.SortStableFunc(r.Node.Items, inOrder(t.Order))
	names := []string{"name", "identifier"}
	r.Node.walk(func(n *Node) {
		if n.Kind == BlockNode {
			slices.SortStableFunc(n.Items, func(x, y *Node) int {
				return cmp.Or(cmp.Compare(x.standing(), y.standing()), cmp.Compare(rank(names, x.Name), rank(names, y.Name)))
			})
		}
	})
}

// The parts of a block, in order.
const (
	amongSettings = iota
	amongDocuments
	amongBlocks
	atTheEnd
)

func (n *Node) standing() int {
	switch {
	case n.Kind == BlockNode:
		return amongBlocks
	case n.Name == "tags":
		return atTheEnd
	case n.Kind == CallNode, n.Kind == ObjectNode, strings.Contains(n.flat(""), "\n"):
		return amongDocuments
	}
	return amongSettings
}
