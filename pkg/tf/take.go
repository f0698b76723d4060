package tf

import (
	"errors"
	"regexp"
	"slices"
)

// Take writes the arguments and blocks of a block that was parsed or stored, in place of any of the same names. A string
// becomes a reference as with Embed, or as with Ref if links accepts it. A resource's own name stays as it is.
// The block comes from outside, so anything in it but plain values and jsonencode is an error of the resource.
func (b *Body) Take(block *Node, links func(value string) bool) *Body {
	if block == nil || block.Kind != BlockNode || !isPlain(block) {
		b.owner.fail("the body", errors.New("it holds more than plain values"))
		return b
	}
	b.Node.Items = slices.DeleteFunc(b.Node.Items, func(it *Node) bool { return block.item(it.Name) != nil })
	for _, it := range block.Items {
		if slices.Contains(metaArguments, it.Name) {
			b.owner.fail(it.Name, errors.New("it is Terraform's own, and no setting of the object"))
		}
		taken := b.taken(it.Name, it, links, false)
		if taken.Kind == TextNode && it.Name == "name" || it.Name == "tags" {
			for _, text := range taken.texts() {
				text.how = literal
			}
		}
		b.add(it.Name, taken)
	}
	return b
}

var (
	metaArguments = []string{"connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner"}
	scalar        = regexp.MustCompile(`^(true|false|null|-?[0-9][0-9.eE+-]*)$`)
)

func isPlain(n *Node) bool {
	for _, it := range n.Items {
		if it == nil || !isPlain(it) || n.Kind == BlockNode && !identifier.MatchString(it.Name) || n.Kind != BlockNode && it.Kind == BlockNode {
			return false
		}
	}
	switch n.Kind {
	case CodeNode:
		return scalar.MatchString(n.Code)
	case CallNode:
		return n.Code == "jsonencode" && len(n.Items) == 1
	}
	return slices.Contains([]Kind{TextNode, ListNode, ObjectNode, BlockNode}, n.Kind) && !holdsReference(n)
}

func (b *Body) taken(argument string, n *Node, links func(string) bool, inDocument bool) *Node {
	if n.Kind == TextNode {
		value, how := b.owner.writable(argument, n.flat("")), embedded
		if links != nil && links(value) {
			how = entire
		}
		return textNode(value, how).named(n.Name)
	}
	taken := &Node{Name: n.Name, Kind: n.Kind, Code: n.Code}
	for _, it := range n.Items {
		taken.Items = append(taken.Items, b.taken(argument, it, links, inDocument || n.Kind == CallNode))
	}
	if inDocument && n.Kind == ObjectNode {
		slices.SortFunc(taken.Items, inOrder(leadingKeys))
	}
	return taken
}
