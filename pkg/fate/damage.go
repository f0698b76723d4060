package fate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/inventory"
)

// damage says why a template, as CloudFormation returned it, must not be sent back, or returns "".
// CloudFormation gives "?" for each character outside ASCII, so every "?" that can reach a resource
// must be seen in live state as well.
func damage(inv *inventory.Inventory, stack *inventory.Stack) string {
	if stack.TemplateCopy != "" || !cfn.MayBeDamaged(stack.Template) {
		return ""
	}
	template, err := cfn.ParseReturned(stack.Template)
	_, errAsItStands := stack.Parsed()
	switch {
	case err != nil && errAsItStands != nil:
		return "" // The patcher refuses it, and says why.
	case err != nil || errAsItStands != nil || strings.HasPrefix(stack.Template, "?"):
		return damaged(stack, `has a "?" that changes how it is read`)
	}
	var appWide texts
	for _, r := range inv.Resources() {
		appWide.addJSON(r.Live)
	}

	var doubts []string
	check := func(where string, n *cfn.Node, live texts) {
		if line := unexplained(n, live); line > 0 {
			doubts = append(doubts, fmt.Sprintf("%s (line %d)", cfn.AsReturned(where), line))
		}
	}
	for _, section := range template.Root.Entries {
		switch name := section.Key.Text; name {
		case "Description", "Metadata", "Rules":
		case "Resources":
			for _, r := range template.Resources {
				var live texts
				if r.Type == cfn.StackType {
					live = appWide // A wrapper's properties show in its child's resources.
				} else if existing := stack.Resource(r.LogicalID); existing != nil {
					live.addJSON(existing.Live)
				}
				check(r.LogicalID, without(r.Node, "Metadata"), live)
			}
		case "Parameters":
			// A patch keeps every parameter's value, so only a nested stack can fall back on a default.
			for _, e := range section.Value.Entries {
				if stack.Kind == inventory.KindNested {
					check("parameter "+e.Key.Text, e.Value.Get("Default"), appWide)
				}
			}
		case "Outputs":
			for _, e := range section.Value.Entries {
				check("output "+e.Key.Text, without(e.Value, "Description"), appWide)
			}
		default:
			check(name, section.Value, appWide)
		}
	}
	if len(doubts) > 0 {
		return damaged(stack, `has a "?" in `+strings.Join(doubts, ", ")+" that live state does not confirm")
	}
	return ""
}

func damaged(stack *inventory.Stack, finding string) string {
	remedy := "Run again after your next deploy of it with Copilot, which keeps a copy."
	if stack.Environment == "" {
		remedy = "The app's shared stacks stay on Copilot. Environments and workloads can move without them."
	}
	return "Its template " + finding + `. CloudFormation returns "?" for every character outside ASCII, and Copilot's artifact bucket ` +
		"has no copy that is certainly the deployed one, so a patch could alter it. " + remedy
}

func without(n *cfn.Node, key string) *cfn.Node {
	rest := *n
	rest.Entries = slices.DeleteFunc(slices.Clone(n.Entries), func(e cfn.Entry) bool { return e.Key.Text == key })
	return &rest
}

// pieceBreak ends a piece of text that reaches AWS as it is written.
var pieceBreak = regexp.MustCompile(`\$\{[^}]*\}|\n`)

// unexplained returns the line of the first "?" under a node that live state does not confirm, or 0.
func unexplained(n *cfn.Node, live texts) (line int) {
	if n == nil {
		return 0
	}
	unconfirmed := func(piece string) bool {
		return cfn.InDoubt(piece) && !live.confirm(cfn.AsReturned(strings.TrimSpace(piece)))
	}
	if cfn.InDoubt(n.Text) && (slices.ContainsFunc(pieceBreak.FindAllString(n.Text, -1), cfn.InDoubt) || slices.ContainsFunc(pieceBreak.Split(n.Text, -1), unconfirmed)) {
		return n.Line
	}
	for _, item := range n.Items {
		line = cmp.Or(line, unexplained(item, live))
	}
	for _, e := range n.Entries {
		line = cmp.Or(line, unexplained(e.Key, live), unexplained(e.Value, live))
	}
	return line
}

// texts holds the strings of live state, which comes from each resource's own service undamaged.
type texts []string

// confirm reports whether live state has the piece with its "?", and nowhere with another character.
func (live texts) confirm(piece string) bool {
	seen := false
	for _, text := range live {
		exact := strings.Count(text, piece)
		if strings.Count(cfn.AsReturned(text), piece) > exact {
			return false
		}
		seen = seen || exact > 0
	}
	return seen
}

func (live *texts) addJSON(data []byte) {
	var document any
	if json.Unmarshal(data, &document) == nil {
		live.add(document)
	}
}

func (live *texts) add(value any) {
	switch value := value.(type) {
	case string:
		*live = append(*live, value)
		// A policy is a document inside a string, with escapes of its own.
		if strings.HasPrefix(strings.TrimSpace(value), "{") {
			live.addJSON([]byte(value))
		}
	case []any:
		for _, item := range value {
			live.add(item)
		}
	case map[string]any:
		for key, item := range value {
			*live = append(*live, key)
			live.add(item)
		}
	}
}
