package tf

import "strings"

// Item returns what a block or an object has under a name, in the final copy. A call stands for its first argument.
// It returns nil if there is none, or if the node is nil.
func (n *Node) Item(name string) *Node {
	if n == nil {
		return nil
	}
	if final := (&Node{Items: n.Finals}).item(name); final != nil {
		return final
	}
	return descend(n, name)
}

// Named returns a copy of the node under another name, or nil for nil.
func (n *Node) Named(name string) *Node {
	if n == nil {
		return nil
	}
	return n.clone().named(name)
}

// Walk visits the node and all that is in it, what only the final copy has included.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, it := range n.Items {
		it.Walk(visit)
	}
	for _, it := range n.Finals {
		it.Walk(visit)
	}
}

// Expression returns the node's HCL, as the final copy has it.
func (n *Node) Expression() string { return (&printer{as: Final}).expression(n) }

// Source returns the root that a local's value was copied from, with the resource and its attribute there. All are empty for another local.
func (l Local) Source() (root, address, attribute string) {
	root, copied := strings.CutPrefix(strings.TrimSuffix(l.Heading, "."), "From the root ")
	if parts := strings.Split(l.Comment, "."); copied && len(parts) == 3 {
		return root, parts[0] + "." + parts[1], parts[2]
	}
	return "", "", ""
}
