package tf

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// VariablesFile holds the value of each input variable that has no default, one line each. Terraform loads it by itself.
const VariablesFile = "images.auto.tfvars"

// Variable is an input variable: one string of a resource, or a switch that is off by default.
type Variable struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Value       string `json:"value,omitempty"`
	Switch      bool   `json:"switch,omitempty"`
	// Declared says that its declaration is among a file's Blocks.
	Declared bool `json:"declared,omitempty"`
}

// BlankWhen writes an empty list that holds an empty string while a switch is on. Resources may share the switch.
func (b *Body) BlankWhen(argument, name, description string) *Body {
	b.owner.variables = append(b.owner.variables, Variable{Name: name, Description: description, Switch: true})
	return b.add(argument, Code("var."+name+` ? [""] : []`))
}

// Vary makes an input variable of the string at a path, of keys and indexes, inside an argument, which is
// written as block.argument if it lies in a block. The empty path means the argument itself.
// The name must be the only one of its kind in the root.
func (r *Resource) Vary(argument string, path []any, name, description string) *Resource {
	found := r.Node
	for step := range strings.SplitSeq(argument, ".") {
		found = descend(found, step)
	}
	for _, step := range path {
		found = descend(found, step)
	}
	if found == nil || found.Kind != TextNode {
		r.fail(argument, errors.New("there is no string where a variable should stand"))
		return r
	}
	found.Pieces, found.Heredoc, found.how = []Piece{{Reference: "var." + name}}, false, literal
	r.variables = append(r.variables, Variable{Name: name, Description: description, Value: found.value})
	return r
}

func descend(n *Node, step any) *Node {
	switch i, isIndex := step.(int); {
	case n == nil:
	case n.Kind == CallNode:
		return descend(n.Items[0], step)
	case !isIndex:
		return n.item(Text(step))
	case n.Kind == ListNode && 0 <= i && i < len(n.Items):
		return n.Items[i]
	}
	return nil
}

func variablesOf(resources []*Resource) ([]Variable, error) {
	var variables []Variable
	for _, r := range resources {
		for _, v := range r.variables {
			if v.Switch && slices.Contains(variables, v) {
				continue
			}
			if !identifier.MatchString(v.Name) || slices.ContainsFunc(variables, func(other Variable) bool { return other.Name == v.Name }) {
				return nil, fmt.Errorf("%s: %q is not a variable's name, or is taken", r.Address(), v.Name)
			}
			variables = append(variables, v)
		}
	}
	return variables, nil
}
