package tf

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Kind says which fields of a Node hold its value.
type Kind string

// The kinds of node.
const (
	// TextNode is a string of Pieces.
	TextNode Kind = "text"
	// CodeNode is HCL that is written as it is: a number, a boolean, null, a reference or any other expression.
	CodeNode Kind = "code"
	// CallNode is the function that Code names, of Items.
	CallNode Kind = "call"
	// ListNode, ObjectNode and BlockNode have Items. Those of the last two have names.
	ListNode   Kind = "list"
	ObjectNode Kind = "object"
	BlockNode  Kind = "block"
)

// Node is an expression or a block.
type Node struct {
	// Name is what the block or object that holds the node calls it.
	Name   string  `json:"name,omitempty"`
	Kind   Kind    `json:"kind"`
	Code   string  `json:"code,omitempty"`
	Pieces []Piece `json:"pieces,omitempty"`
	Items  []*Node `json:"items,omitempty"`
	// Finals are the arguments that a block has in the final copy, in place of any of the same name.
	Finals []*Node `json:"finals,omitempty"`
	// Comment stands above a block.
	Comment string `json:"comment,omitempty"`
	// Heredoc says that a string is written line by line where it is a whole argument.
	Heredoc bool `json:"heredoc,omitempty"`
	// Inline lets an object stay on one line, if it is short.
	Inline bool `json:"inline,omitempty"`

	// unordered says that a list is a set. It is sorted as written, so that its order does not depend on ids.
	unordered bool
	// value is a string as a mapping gave it, and how says which parts of it may become references.
	value string
	// These are pointers since a large app has a million nodes.
	how    *binding
	source *origin
}

// origin is where a node stands in HCL that was read.
type origin struct {
	hcl.Range
	blockLabels []string
}

var nowhere = &origin{}

func (n *Node) at() hcl.Range     { return cmp.Or(n.source, nowhere).Range }
func (n *Node) labels() []string  { return cmp.Or(n.source, nowhere).blockLabels }
func (n *Node) binding() *binding { return cmp.Or(n.how, literal) }

// Piece is part of a string: Text, or else a Reference to an attribute, a local or a variable.
type Piece struct {
	Text      string `json:"text,omitempty"`
	Reference string `json:"reference,omitempty"`
	// Secret says that the reference is to a sensitive variable.
	Secret bool `json:"secret,omitempty"`
}

func textNode(s string, how *binding) *Node {
	return &Node{Kind: TextNode, Pieces: []Piece{{Text: s}}, Heredoc: how.mode == anywhere && fitsHeredoc(s), value: s, how: how}
}

// Literal returns a string with no references.
func Literal(s string) *Node { return textNode(s, literal) }

// Code returns an expression that is written as it is. It must be a constant, a reference or an operation: a call is a CallNode.
func Code(source string) *Node { return &Node{Kind: CodeNode, Code: source} }

func (n *Node) named(name string) *Node {
	n.Name = name
	return n
}

// item returns the first item of this name, or nil.
func (n *Node) item(name string) *Node {
	if i := slices.IndexFunc(n.Items, func(it *Node) bool { return it.Name == name }); i >= 0 {
		return n.Items[i]
	}
	return nil
}

// walk visits the node and all that is in it, but for what only the final copy has.
func (n *Node) walk(visit func(*Node)) {
	visit(n)
	for _, it := range n.Items {
		it.walk(visit)
	}
}

// texts returns the strings in the node, in order.
func (n *Node) texts() (found []*Node) {
	n.walk(func(it *Node) {
		if it.Kind == TextNode {
			found = append(found, it)
		}
	})
	return found
}

func (n *Node) clone() *Node {
	c := *n
	c.Items = slices.Clone(n.Items)
	for i, it := range c.Items {
		c.Items[i] = it.clone()
	}
	c.Pieces = slices.Clone(n.Pieces)
	return &c
}

// joined leaves no empty piece, and no two texts side by side.
func joined(pieces []Piece) (out []Piece) {
	for _, next := range pieces {
		if last := len(out) - 1; last >= 0 && next.Reference == "" && out[last].Reference == "" {
			out[last].Text += next.Text
		} else if next != (Piece{}) {
			out = append(out, next)
		}
	}
	return out
}

// flat returns a string's text, with a stand-in for each reference.
func (n *Node) flat(standIn string) string {
	var text strings.Builder
	for _, p := range n.Pieces {
		if p.Reference != "" {
			text.WriteString(standIn)
		}
		text.WriteString(strings.ReplaceAll(p.Text, "\x00", "\x01"))
	}
	return text.String()
}

// plain returns the value that a mapping gave, in the form that encoding/json takes.
func (n *Node) plain() any {
	switch n.Kind {
	case TextNode:
		return n.value
	case CodeNode:
		return json.RawMessage(n.Code)
	case ObjectNode:
		members := map[string]any{}
		for _, it := range n.Items {
			members[it.Name] = it.plain()
		}
		return members
	}
	elements := []any{}
	for _, it := range n.Items {
		elements = append(elements, it.plain())
	}
	return elements
}

// sameValue compares the values that mappings gave.
func sameValue(a, b *Node) bool {
	return a.Kind == b.Kind && a.Code == b.Code && a.value == b.value &&
		slices.EqualFunc(a.Items, b.Items, func(x, y *Node) bool { return x.Name == y.Name && sameValue(x, y) })
}
