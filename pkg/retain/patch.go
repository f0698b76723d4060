// Package retain marks every resource of a template Retain by editing the template's own text, and
// proves that nothing else changed.
//
// Re-encoding a template would change its spelling, and with it the type of some scalars, so the
// patcher only splices. The proof shares no logic with it: it compares the two parsed documents.
// The package touches neither AWS nor the clock.
package retain

import (
	"fmt"
	"maps"
	"slices"

	"ecsodus/pkg/cfn"
)

// MarkerKey and MarkerValue make the Metadata entry that fallback mode adds.
const (
	MarkerKey   = "ecsodus:retain"
	MarkerValue = "true"
)

const retained = "Retain"

var policies = []string{"DeletionPolicy", "UpdateReplacePolicy"}

// Options allows edits beyond the two policies.
type Options struct {
	// TemplateURLs holds the new TemplateURL of nested stack wrappers, by logical id.
	TemplateURLs map[string]string
	// MetadataFallback adds a marker to each Markable resource whose policies change, in case
	// CloudFormation takes a change of policy alone for no change.
	MetadataFallback bool
	// Scope is the deployed stack's, by which Markable judges. Without one, parameters have their defaults.
	Scope *cfn.Scope
}

// Patch sets DeletionPolicy and UpdateReplacePolicy to Retain on every resource that is not Exempt, and
// proves the result. A template that needs no edit comes back byte for byte.
func Patch(text []byte, o Options) ([]byte, error) {
	template, err := parseFor(text, o)
	if err != nil {
		return nil, err
	}
	if o.Scope == nil {
		o.Scope = &cfn.Scope{Template: template}
	}
	e := &editor{text: text, json: template.JSON}
	for _, r := range template.Resources {
		if err := patchResource(e, r, o); err != nil {
			return nil, err
		}
	}
	patched, err := e.result()
	if err != nil {
		return nil, err
	}
	if len(patched) > cfn.MaxSize {
		return nil, fmt.Errorf("the patch takes the template from %d to %d bytes, over CloudFormation's limit of 1 MB (%d bytes), "+
			"so the stack stays on Copilot", len(text), len(patched), cfn.MaxSize)
	}
	if err := Prove(text, patched, o); err != nil {
		return nil, fmt.Errorf("the template's layout cannot be patched exactly, so the stack stays on Copilot: %w", err)
	}
	return patched, nil
}

// Exempt reports a type that is left as it is: a wait condition or its handle. CloudFormation supports
// no update of either, and deleting one calls no service.
func Exempt(resourceType string) bool {
	return resourceType == "AWS::CloudFormation::WaitCondition" || resourceType == "AWS::CloudFormation::WaitConditionHandle"
}

// Lacking lists the policies that a resource needs and does not have as a literal Retain.
func Lacking(r *cfn.Resource) []string {
	if Exempt(r.Type) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(policies), func(policy string) bool {
		text, _ := r.Node.Get(policy).Literal()
		return text == retained
	})
}

// Edited lists, sorted, the logical ids of the resources that Patch edits, created or not.
func Edited(text []byte, o Options) ([]string, error) {
	template, err := parseFor(text, o)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, r := range template.Resources {
		if _, moves := newURL(r, o); moves || len(Lacking(r)) > 0 {
			ids = append(ids, r.LogicalID)
		}
	}
	slices.Sort(ids)
	return ids, nil
}

// parseFor parses a template and checks that the options fit it.
func parseFor(text []byte, o Options) (*cfn.Template, error) {
	template, err := cfn.Parse(text)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(o.TemplateURLs)) {
		r := template.Resource(id)
		switch {
		case r == nil:
			return nil, fmt.Errorf("the template has no nested stack %s to give a new TemplateURL", id)
		case r.Type != cfn.StackType || r.Properties.Get("TemplateURL") == nil:
			return nil, fmt.Errorf("line %d: %s (%s) is not a nested stack with a TemplateURL", r.Line, id, r.Type)
		case o.TemplateURLs[id] == "":
			return nil, fmt.Errorf("the new TemplateURL of %s is empty", id)
		}
	}
	return template, nil
}

func newURL(r *cfn.Resource, o Options) (url string, moves bool) {
	url, given := o.TemplateURLs[r.LogicalID]
	if !given {
		return "", false
	}
	current, _ := r.Properties.Get("TemplateURL").Literal()
	return url, url != current
}

func patchResource(e *editor, r *cfn.Resource, o Options) error {
	if url, moves := newURL(r, o); moves {
		e.replace(*r.Properties.Entry("TemplateURL"), quote(url))
	}
	lacking := Lacking(r)
	for _, policy := range lacking {
		if entry := r.Node.Entry(policy); entry != nil {
			e.replace(*entry, e.word(retained))
		} else {
			e.insertAfter(r.Node, *r.Node.Entry("Type"), e.word(policy), e.word(retained))
		}
	}
	if o.MetadataFallback && len(lacking) > 0 && Markable(r, o.Scope) {
		return addMarker(e, r)
	}
	return nil
}

// Markable reports whether a resource may get the marker. A change of its Metadata has CloudFormation resolve
// its dynamic references again, which no change set shows, and which could change a password.
// A reference may come through a mapping or a parameter, and a NoEcho parameter may hide one.
func Markable(r *cfn.Resource, scope *cfn.Scope) bool {
	return !r.Properties.Contains("{{resolve:") && !scope.Properties(r).Secret() && len(scope.References(r.Properties)) == 0
}

func addMarker(e *editor, r *cfn.Resource) error {
	key, value := quote(MarkerKey), quote(MarkerValue)
	alone := "{" + key + ": " + value + "}"
	metadata := r.Node.Entry("Metadata")
	switch {
	case metadata == nil:
		e.insertAfter(r.Node, *r.Node.Entry("Type"), e.word("Metadata"), alone)
	case metadata.Value.IsNull() || metadata.Value.IsMap() && len(metadata.Value.Entries) == 0:
		e.replace(*metadata, alone)
	case !metadata.Value.IsMap():
		return fmt.Errorf("line %d: the Metadata of %s is not a plain map, so it cannot take the key %s; patch without the metadata fallback",
			metadata.Key.Line, r.LogicalID, MarkerKey)
	case metadata.Value.Entry(MarkerKey) != nil:
		e.replace(*metadata.Value.Entry(MarkerKey), value)
	default:
		e.insertFirst(metadata.Value, key, value)
	}
	return nil
}
