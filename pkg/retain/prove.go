package retain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ecsodus/pkg/cfn"
)

// ProofError lists how a patched template differs from the deployed one beyond the allowed edits.
// Problems give lines and key names but no values, since a template may hold a literal secret.
type ProofError struct {
	Problems []string
}

func (e *ProofError) Error() string {
	if more := len(e.Problems) - 1; more > 0 {
		return fmt.Sprintf("%s (and %d more)", e.Problems[0], more)
	}
	return strings.Join(e.Problems, "")
}

// Prove checks that every resource of patched is Exempt or has both Retain policies, that each wrapper in the
// options has its new TemplateURL, and that all else is as in deployed. Comments, layout and the
// order of keys may differ. Whether a scalar is quoted may not, since that decides its type.
func Prove(deployed, patched []byte, o Options) error {
	before, err := parseFor(deployed, o)
	if err != nil {
		return fmt.Errorf("deployed template: %w", err)
	}
	after, err := cfn.Parse(patched)
	if err != nil {
		return fmt.Errorf("patched template: %w", err)
	}
	var p proof
	for _, r := range after.Resources {
		p.removeAllowedEdits(before.Resource(r.LogicalID), r, o)
	}
	p.compare("", before.Root, after.Root)
	if len(p.problems) > 0 {
		return &ProofError{Problems: p.problems}
	}
	return nil
}

type proof struct {
	problems []string
}

func (p *proof) refuse(line int, format string, args ...any) {
	p.problems = append(p.problems, fmt.Sprintf("line %d: %s", line, fmt.Sprintf(format, args...)))
}

// removeAllowedEdits checks the edits of one resource and takes them out of both documents,
// so that what is left of the two must be equal.
func (p *proof) removeAllowedEdits(before, after *cfn.Resource, o Options) {
	if before == nil {
		return
	}
	for _, policy := range []string{"DeletionPolicy", "UpdateReplacePolicy"} {
		if !isText(after.Node.Get(policy), "Retain") {
			if Exempt(after.Type) {
				continue // Then it must be as it was.
			}
			p.refuse(after.Line, "%s does not have %s: Retain", after.LogicalID, policy)
		}
		remove(policy, before.Node, after.Node)
	}
	if url, given := o.TemplateURLs[after.LogicalID]; given {
		if !isText(after.Properties.Get("TemplateURL"), url) {
			p.refuse(after.Line, "the TemplateURL of %s is not the expected %s", after.LogicalID, url)
		}
		remove("TemplateURL", before.Properties, after.Properties)
	}
	was, is := before.Node.Get("Metadata"), after.Node.Get("Metadata")
	if o.MetadataFallback && is.IsMap() && isText(is.Get(MarkerKey), MarkerValue) {
		remove(MarkerKey, was, is)
		if len(is.Entries) == 0 && (was == nil || was.IsNull()) {
			remove("Metadata", before.Node, after.Node)
		}
	}
}

func isText(n *cfn.Node, want string) bool {
	text, ok := n.Literal()
	return ok && text == want
}

func remove(key string, maps ...*cfn.Node) {
	for _, n := range maps {
		if n.Entry(key) != nil {
			n.Entries = slices.DeleteFunc(n.Entries, func(e cfn.Entry) bool { return e.Key.Text == key })
		}
	}
}

func (p *proof) compare(path string, before, after *cfn.Node) {
	switch {
	case before.Kind != after.Kind || before.Tag != after.Tag || before.Text != after.Text:
		p.refuse(after.Line, "%s was changed", path)
	case (before.Style == cfn.Plain) != (after.Style == cfn.Plain):
		p.refuse(after.Line, "%s gained or lost its quotes, which can change its type", path)
	case len(before.Items) != len(after.Items):
		p.refuse(after.Line, "%s had %d items and now has %d", path, len(before.Items), len(after.Items))
	default:
		for i := range before.Items {
			p.compare(path+"["+strconv.Itoa(i)+"]", before.Items[i], after.Items[i])
		}
		p.compareEntries(path, before, after)
	}
}

func (p *proof) compareEntries(path string, before, after *cfn.Node) {
	if path != "" {
		path += "."
	}
	unmatched := make(map[string]cfn.Entry, len(before.Entries))
	for _, e := range before.Entries {
		unmatched[e.Key.Text] = e
	}
	for _, e := range after.Entries {
		old, existed := unmatched[e.Key.Text]
		if !existed {
			p.refuse(e.Key.Line, "%s%s was added", path, e.Key.Text)
			continue
		}
		delete(unmatched, e.Key.Text)
		p.compare(path+e.Key.Text, old.Key, e.Key)
		p.compare(path+e.Key.Text, old.Value, e.Value)
	}
	for _, e := range before.Entries {
		if _, gone := unmatched[e.Key.Text]; gone {
			p.refuse(after.Line, "%s%s was removed", path, e.Key.Text)
		}
	}
}
