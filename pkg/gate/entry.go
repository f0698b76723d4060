package gate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/retain"
	"ecsodus/pkg/tf"
)

// entry is one ResourceChange of a change set.
type entry struct {
	LogicalID    string `json:"LogicalResourceId"`
	PhysicalID   string `json:"PhysicalResourceId"`
	Type         string `json:"ResourceType"`
	ChangeSetID  string `json:"ChangeSetId"`
	Action       string
	Replacement  string
	PolicyAction string
	Scope        []string
	Details      []detail
	// The contexts are the resource's whole definition, as JSON text.
	BeforeContext, AfterContext string
	// contradicted says that the two descriptions disagree on what the entry is.
	contradicted bool
}

type detail struct {
	Evaluation, ChangeSource, CausingEntity string
	Target                                  struct {
		Attribute, Name, Path   string
		RequiresRecreation      string
		AttributeChangeType     string
		BeforeValue, AfterValue string
	}
	// valueless says that only the description without property values has it.
	valueless bool
}

// allowance is what the patch may do to one resource beyond its policies.
type allowance struct {
	// templateURL is empty unless the resource is a wrapper whose child is patched.
	templateURL string
	marker      bool
}

func isPolicy(attribute string) bool {
	return attribute == "DeletionPolicy" || attribute == "UpdateReplacePolicy"
}

// problems lists what the entry does beyond the patch. Each continues a sentence that starts with
// the resource's name.
func (e *entry) problems(stack *Stack, fallback bool) []string {
	if e.Action != "Modify" {
		return []string{fmt.Sprintf("has Action %s; only Modify is allowed", orNone(e.Action))}
	}
	var problems []string
	note := func(problem string) {
		if problem != "" && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	if e.contradicted {
		note("is another change in the description without property values")
	}
	if e.Replacement != "False" {
		note(fmt.Sprintf("has Replacement %s; only False is allowed", orNone(e.Replacement)))
	}
	if e.PolicyAction != "" && e.PolicyAction != "Retain" {
		note("has PolicyAction " + e.PolicyAction)
	}
	if len(e.Details) == 0 {
		note("has no Details, so what it changes is unknown")
	}
	allowed := allowance{templateURL: stack.TemplateURLs[e.LogicalID], marker: fallback}
	detailed, edited := map[string]bool{}, map[string]bool{}
	for _, d := range e.Details {
		detailed[d.Target.Attribute] = true
		if !e.pointsAtChild(d) {
			edited[d.Target.Attribute] = true
			note(e.detailProblem(d, allowed))
		}
	}
	for _, attribute := range e.Scope {
		// AWS is known to list both policies in Scope, but not to give each a detail.
		if !detailed[attribute] && !isPolicy(attribute) {
			note(fmt.Sprintf("has %s in its Scope with no detail to explain it", orNone(attribute)))
		}
	}
	if allowed.templateURL != "" && !edited["Properties"] {
		note("keeps its old TemplateURL, so its nested stack would not be retained")
	}
	if len(problems) == 0 {
		note(e.contextProblem(allowed))
	}
	switch expected := slices.Contains(stack.Changes, e.LogicalID); {
	case !expected && (len(edited) > 0 || len(e.Details) == 0):
		note("is not among the manifest's changes; if the stack has changed, run again")
	case expected && len(edited) == 0 && len(e.Details) > 0:
		note("has no detail for its policies, so the change set would not retain it")
	}
	return problems
}

// pointsAtChild reports the detail by which AWS says of a wrapper that its nested stack may change.
// Whether it does is for the child's change set to show, or for apartProblems.
func (e *entry) pointsAtChild(d detail) bool {
	var automatic detail
	automatic.Evaluation, automatic.ChangeSource, automatic.valueless = "Dynamic", "Automatic", d.valueless
	automatic.Target.Attribute, automatic.Target.RequiresRecreation = "Properties", "Never"
	return e.Type == cfn.StackType && d == automatic
}

func (e *entry) detailProblem(d detail, allowed allowance) string {
	target := d.Target
	what := orNone(target.Attribute)
	if target.Name != "" && target.Name != target.Attribute {
		what += "." + target.Name
	}
	isURL := what == "Properties.TemplateURL" && allowed.templateURL != "" &&
		(target.Path == "" || target.Path == "/Properties/TemplateURL")
	isMarker := target.Attribute == "Metadata" && allowed.marker
	switch {
	case d.Evaluation != "Static":
		return fmt.Sprintf("changes %s with Evaluation %s, so the outcome is not known in advance", what, orNone(d.Evaluation))
	case !isPolicy(what) && !isURL && !isMarker && cfn.MayBeDamaged(target.AfterValue):
		return "changes " + what + `, where a "?" may stand for a character outside ASCII; run again after your next deploy of it with Copilot, which keeps an exact copy`
	case !isPolicy(what) && !isURL && !isMarker:
		return "changes " + what
	case d.CausingEntity != "" || d.ChangeSource != "" && d.ChangeSource != "DirectModification":
		return fmt.Sprintf("changes %s through %s %s, not through the patch", what, orNone(d.ChangeSource), orNone(d.CausingEntity))
	case target.RequiresRecreation != "" && target.RequiresRecreation != "Never":
		return fmt.Sprintf("changes %s with RequiresRecreation %s", what, target.RequiresRecreation)
	case !slices.Contains([]string{"", "Add", "Modify"}, target.AttributeChangeType):
		return fmt.Sprintf("changes %s with AttributeChangeType %s", what, target.AttributeChangeType)
	case !slices.Contains(e.Scope, target.Attribute):
		return fmt.Sprintf("changes %s, which its Scope leaves out", what)
	case isMarker && d.valueless && e.AfterContext == "":
		return "changes Metadata, and the description with property values leaves that out, so nothing shows that it only gains " +
			retain.MarkerKey + "; " + leaveOut
	case isMarker:
		if !e.addsOnlyMarker(d) {
			return "changes Metadata beyond adding " + retain.MarkerKey
		}
	case d.valueless && isPolicy(what):
		// A policy touches nothing until a deletion, before which verify-retain reads its value.
	case target.AfterValue == "":
		return fmt.Sprintf("has no AfterValue for %s; describe the change set with --include-property-values", what)
	case isURL:
		if !spells(target.AfterValue, allowed.templateURL) {
			return "gets a TemplateURL other than the manifest's " + allowed.templateURL
		}
	case !spells(target.AfterValue, "Retain"):
		return fmt.Sprintf("sets %s to something other than Retain", what)
	}
	return ""
}

// spells reports whether value is want, either bare or as a JSON string: AWS does not say which.
func spells(value, want string) bool {
	var unquoted string
	return value == want || json.Unmarshal([]byte(value), &unquoted) == nil && unquoted == want
}

// addsOnlyMarker reads a Metadata detail, which may be about one key or about the whole attribute.
func (e *entry) addsOnlyMarker(d detail) bool {
	target := d.Target
	switch {
	case target.Path == "/Metadata/"+retain.MarkerKey, target.Path == "" && target.Name == retain.MarkerKey:
		return spells(target.AfterValue, retain.MarkerValue)
	case target.Path != "" && target.Path != "/Metadata":
		return false
	}
	before, beforeOK := object(target.BeforeValue)
	after, afterOK := object(target.AfterValue)
	if !beforeOK || !afterOK || after == nil {
		// AWS truncates large values. The contexts are then the evidence, and contextProblem compares them.
		return e.BeforeContext != "" && e.AfterContext != ""
	}
	return isMarkerValue(after[retain.MarkerKey]) &&
		!slices.ContainsFunc(differingKeys(before, after), func(key string) bool { return key != retain.MarkerKey })
}

func isMarkerValue(v any) bool { return fmt.Sprint(v) == retain.MarkerValue }

// object parses JSON text that AWS may have left out, keeping numbers as they are spelled.
func object(text string) (fields map[string]any, ok bool) {
	if text == "" {
		return nil, true
	}
	decoded, err := tf.DecodeJSON(text)
	fields, ok = decoded.(map[string]any)
	return fields, err == nil && (ok || decoded == nil)
}

// contextProblem looks for a change that the details left out.
func (e *entry) contextProblem(allowed allowance) string {
	before, beforeOK := object(e.BeforeContext)
	after, afterOK := object(e.AfterContext)
	if !beforeOK || !afterOK {
		return "has a BeforeContext or AfterContext that is not a JSON object"
	}
	for _, policy := range []string{"DeletionPolicy", "UpdateReplacePolicy"} {
		if value, given := after[policy]; given && value != "Retain" {
			return fmt.Sprintf("ends with a %s other than Retain", policy)
		}
	}
	if before == nil || after == nil {
		return ""
	}
	var changed []string
	for _, attribute := range slices.DeleteFunc(differingKeys(before, after), isPolicy) {
		was, wasMap := before[attribute].(map[string]any)
		is, isMap := after[attribute].(map[string]any)
		if !isMap || !wasMap && before[attribute] != nil {
			changed = append(changed, attribute)
			continue
		}
		for _, key := range differingKeys(was, is) {
			switch name := attribute + "." + key; {
			case name == "Properties.TemplateURL" && allowed.templateURL != "" && is[key] == allowed.templateURL:
			case name == "Metadata."+retain.MarkerKey && allowed.marker && isMarkerValue(is[key]):
			default:
				changed = append(changed, name)
			}
		}
	}
	if len(changed) > 0 {
		return "changes " + strings.Join(changed, ", ")
	}
	return ""
}
