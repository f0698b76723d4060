// Package cfn parses CloudFormation templates, keeping every position, and resolves their
// intrinsic functions. What cannot be worked out exactly is an unknown value with a reason.
//
// It touches neither AWS nor the clock.
package cfn

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxSize is the size in bytes of the largest template that CloudFormation reads. Its quotas say
// "1 MB", and its error gives this number.
const MaxSize = 1_000_000

// maxDepth bounds nesting. Copilot's own templates stay under 20 levels.
const maxDepth = 100

// StackType is the type of a nested stack's wrapper.
const StackType = "AWS::CloudFormation::Stack"

const byteOrderMark = "\uFEFF"

// Template is a parsed template.
type Template struct {
	// Resources are in the order of the text.
	Resources []*Resource
	// Root is the whole document.
	Root *Node
	// JSON is false for YAML.
	JSON bool

	byID map[string]*Resource
}

// Resource is one entry of a template's Resources.
type Resource struct {
	LogicalID string
	Type      string
	// Condition is empty when there is none.
	Condition string
	Line      int
	// Properties is nil when there are none.
	Properties *Node
	// Node is the whole definition.
	Node *Node
}

func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

// Parse reads a template in YAML or JSON. It refuses one whose text does not show what is
// deployed (macros) or could be read in two ways (aliases, duplicate keys).
func Parse(text []byte) (*Template, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the template has %d bytes, over CloudFormation's limit of 1 MB (%d bytes)", len(text), MaxSize)
	}
	return parse(text)
}

func parse(text []byte) (*Template, error) {
	root, isJSON, err := parseDocument(newSource(text))
	if err != nil {
		return nil, err
	}
	if root.Kind != Map {
		return nil, errorAt(root.Line, "this is not a CloudFormation template: expected a map with a Resources section")
	}
	if err := refuseAmbiguity(root); err != nil {
		return nil, err
	}
	if transform := root.Entry("Transform"); transform != nil {
		return nil, macroError(transform.Key.Line, "Transform")
	}
	t := &Template{Root: root, JSON: isJSON, byID: map[string]*Resource{}}
	section := root.Entry("Resources")
	if section == nil {
		return nil, errorAt(root.Line, "this is not a CloudFormation template: it has no Resources section")
	}
	// Copilot's StackSet starts out with an empty section.
	if !section.Value.IsNull() && !section.Value.IsMap() {
		return nil, errorAt(section.Key.Line, "Resources must be a map from logical ids to resources")
	}
	for _, e := range section.Value.Entries {
		r, err := readResource(e)
		if err != nil {
			return nil, err
		}
		t.Resources = append(t.Resources, r)
		t.byID[r.LogicalID] = r
	}
	return t, nil
}

// meantAsJSON decides whose error to show for text that is neither JSON nor YAML.
var meantAsJSON = regexp.MustCompile(`^\s*(\{|//)`)

func parseDocument(src *source) (root *Node, isJSON bool, err error) {
	for offset, valid := 0, utf8.Valid(src.text); !valid && offset < len(src.text); {
		r, size := utf8.DecodeRune(src.text[offset:])
		if r == utf8.RuneError && size == 1 {
			return nil, false, errorAt(src.lineAt(offset), "the text is not UTF-8; save the template as UTF-8")
		}
		offset += size
	}
	if json.Valid(src.body()) {
		root, err = parseJSON(src)
		return root, true, err
	}
	root, err = parseYAML(src)
	if err != nil && meantAsJSON.Match(src.body()) {
		return nil, true, jsonSyntaxError(src)
	}
	return root, false, err
}

func refuseAmbiguity(n *Node) error {
	if n.Tag == "!Transform" || n.Tag == "!ForEach" {
		return macroError(n.Line, n.Tag)
	}
	for _, item := range n.Items {
		if err := refuseAmbiguity(item); err != nil {
			return err
		}
	}
	lines := make(map[string]int, len(n.Entries))
	for _, e := range n.Entries {
		key := e.Key.Text
		if first, seen := lines[key]; seen {
			return errorAt(e.Key.Line, "duplicate key %q, first on line %d; which of the two counts cannot be told", key, first)
		}
		lines[key] = e.Key.Line
		if key == "Fn::Transform" || strings.HasPrefix(key, "Fn::ForEach") {
			return macroError(e.Key.Line, key)
		}
		if err := refuseAmbiguity(e.Value); err != nil {
			return err
		}
	}
	return nil
}

func macroError(line int, name string) error {
	return errorAt(line, "%s runs a macro, which hides the real resources", name)
}

func readResource(e Entry) (*Resource, error) {
	r := &Resource{LogicalID: e.Key.Text, Line: e.Key.Line, Node: e.Value}
	var ok bool
	if r.Type, ok = e.Value.Get("Type").Literal(); !ok || r.Type == "" || !e.Value.IsMap() {
		return nil, errorAt(r.Line, "resource %q must be a map with a Type", r.LogicalID)
	}
	if condition := e.Value.Get("Condition"); condition != nil {
		if r.Condition, ok = condition.Literal(); !ok || r.Condition == "" {
			return nil, errorAt(condition.Line, "the Condition of %s must be the name of a condition", r.LogicalID)
		}
	}
	if properties := e.Value.Get("Properties"); properties != nil && !properties.IsNull() {
		if properties.Kind != Map && properties.Tag == "" {
			return nil, errorAt(properties.Line, "the Properties of %s must be a map", r.LogicalID)
		}
		r.Properties = properties
	}
	return r, nil
}

// Resource returns the resource with this logical id, or nil.
func (t *Template) Resource(logicalID string) *Resource { return t.byID[logicalID] }

// References lists, sorted, the names that the resource's properties and DependsOn refer to.
// Parameters are among them: Template.Resource tells the two apart.
func (r *Resource) References() []string {
	names := r.Properties.References()
	if dependsOn := r.Node.Get("DependsOn"); dependsOn != nil {
		for _, n := range append([]*Node{dependsOn}, dependsOn.Items...) {
			if name, ok := n.Literal(); ok {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
