package general

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"ecsodus/pkg/tf"
)

// The repairs know no type. A wrong one can block a resource but not harm it, since only a pure plan ends a draft.

// rejection is an error of the provider, with the path of the argument or block that it points at, if any.
type rejection struct{ path, words string }

var argumentName = regexp.MustCompile(`[a-z][a-z0-9_]*`)

// mentions says whether the error names the argument. Plain words count only in quotes, or in a list of names.
func (r rejection) mentions(path string) bool {
	for _, at := range argumentName.FindAllStringIndex(r.words, -1) {
		if r.words[at[0]:at[1]] == lastName(path) && (strings.Contains(lastName(path), "_") ||
			at[0] > 0 && strings.ContainsAny(r.words[at[0]-1:at[0]], "\"`,.[") || strings.HasSuffix(r.words[:at[0]], "with ")) {
			return true
		}
	}
	return false
}

// heed repairs what the provider rejects, and says whether anything has changed.
func (d *draft) heed(rejections []rejection) bool {
	before := d.signature()
	written := paths(d.own(), "")
	// Of two that conflict, the one goes that the template does not give, or that the provider is giving up.
	worth := func(r rejection) (n int) {
		attribute, _ := attributeAt(d.schema, r.path)
		for _, holds := range []bool{d.kept[r.path], d.gives(r.path), attribute == nil || !attribute.Deprecated, attribute == nil || !attribute.Computed} {
			if n *= 2; holds {
				n++
			}
		}
		return n
	}
	slices.SortStableFunc(rejections, func(a, b rejection) int { return cmp.Or(cmp.Compare(worth(a), worth(b)), cmp.Compare(b.path, a.path)) })
	var answered []string
	for _, r := range rejections {
		if slices.ContainsFunc(answered, r.mentions) || slices.Contains(answered, r.path) {
			continue
		}
		// The provider may read a value in a form that it does not accept, such as a URL without its scheme.
		if attribute := d.schema.Attributes[r.path]; attribute != nil && attribute.Required && d.instead[r.path] == nil {
			if i := slices.IndexFunc(d.Texts, func(t Text) bool { return SameName(t.Property, r.path) }); i >= 0 {
				d.instead[r.path] = textNode(r.path, d.Texts[i].Value)
				continue
			}
		}
		wanted := slices.DeleteFunc(paths(d.generated, ""), func(path string) bool {
			return !r.mentions(path) || slices.Contains(written, path) || d.kept[path] || d.dropped[path] || !slices.Contains(d.valued(), path)
		})
		if len(wanted) == 0 {
			if path := d.droppable(r, written); path != "" {
				d.dropped[path], answered = true, append(answered, path)
			}
		}
		for _, path := range wanted {
			d.keep(path)
			answered = append(answered, path)
		}
	}
	if d.signature() == before {
		// Nothing points at the cause, so it may be any guess.
		for _, path := range d.valued() {
			d.kept[path] = true
		}
	}
	return d.signature() != before
}

// valued returns the paths at which the provider has written anything that is more than empty or zero.
func (d *draft) valued() []string { return paths(d.lean(d.generated, d.schema, "", false), "") }

// droppable returns the optional argument or block that an error points at, or the nearest around it.
func (d *draft) droppable(r rejection, written []string) string {
	path := r.path
	if i := slices.IndexFunc(written, func(p string) bool { return r.mentions(p) && (path == "" || within(p, path) && p != path) }); i >= 0 {
		path = written[i]
	}
	for path != "" {
		if attribute, _ := attributeAt(d.schema, path); attribute == nil || !attribute.Required {
			return path
		}
		path = strings.TrimSuffix(strings.TrimSuffix(path, lastName(path)), ".")
	}
	return ""
}

// keep has a path written, with the blocks around it. What was dropped comes back once, so that its rival can go instead.
func (d *draft) keep(path string) {
	reached := ""
	for name := range strings.SplitSeq(path, ".") {
		if reached = below(reached, name); !d.kept[reached] {
			d.kept[reached] = true
			delete(d.dropped, reached)
		}
	}
}

// restore writes what a plan would change, and says whether anything has changed.
func (d *draft) restore(change *tfjson.Change) bool {
	before := d.signature()
	// The provider often swaps null, empty and zero beside a real change, so those count only where there is no other.
	for _, strict := range []bool{false, true} {
		differing := differences(change, strict)
		for _, path := range differing {
			d.keep(path)
			d.take(firstName(path))
			if !strict {
				d.blank(path)
			}
		}
		if d.signature() != before {
			return true
		}
		for _, l := range attributeLeaves(change.Before, "") {
			if slices.Contains(differing, l.path) && l.document() {
				d.verbatim[l.path] = append(d.verbatim[l.path], l.text)
			}
		}
	}
	return d.signature() != before
}

// blank writes an empty value where the provider wrote null, which would give the argument its default.
func (d *draft) blank(path string) {
	attribute, reached := attributeAt(d.schema, path)
	if attribute == nil || reached != path || !attribute.AttributeType.IsPrimitiveType() || !attribute.Optional || attribute.Sensitive {
		return
	}
	switch attribute.AttributeType {
	case cty.String:
		d.instead[path] = textNode(lastName(path), "")
	case cty.Number:
		d.instead[path] = &tf.Node{Name: lastName(path), Kind: tf.CodeNode, Code: "0"}
	case cty.Bool:
		d.instead[path] = &tf.Node{Name: lastName(path), Kind: tf.CodeNode, Code: "false"}
	}
}

// take lets the provider's argument replace a mapping's, unless the mapping has a safeguard in it.
func (d *draft) take(name string) {
	var guarded func(*tf.Node) bool
	guarded = func(n *tf.Node) bool { return len(n.Finals) > 0 || slices.ContainsFunc(n.Items, guarded) }
	if d.Base != nil && !slices.ContainsFunc(d.Base.Node.Items, func(it *tf.Node) bool { return it.Name == name && guarded(it) }) {
		d.taken[name] = true
	}
}

// takeGiven takes each argument that holds something which the mapping has not written, and which the template
// gives or the mapping has asked for.
func (d *draft) takeGiven() {
	mapped := paths(d.Base.Node, "")
	for _, path := range d.valued() {
		attribute, nested := d.schema.Attributes[firstName(path)], d.schema.NestedBlocks[firstName(path)]
		deprecated := attribute != nil && attribute.Deprecated || nested != nil && nested.Block.Deprecated
		if deprecated {
			continue
		}
		needed := slices.ContainsFunc(d.Needs, func(name string) bool { return passesThrough(path, name) })
		if needed {
			d.keep(path)
		}
		if needed || !slices.Contains(mapped, path) && d.gives(path) {
			d.take(firstName(path))
		}
	}
}

// differences returns the paths whose values a change alters, sorted. What is only unknown until the apply is left out.
func differences(change *tfjson.Change, strict bool) []string {
	type value struct {
		text string
		null bool
	}
	balance := map[string]map[value]int{}
	for sign, side := range map[int]any{1: change.Before, -1: change.After} {
		for _, l := range attributeLeaves(side, "") {
			if balance[l.path] == nil {
				balance[l.path] = map[value]int{}
			}
			if strict || !l.zero() {
				balance[l.path][value{l.text, l.null}] += sign
			}
		}
	}
	var unknown []string
	for _, l := range attributeLeaves(change.AfterUnknown, "") {
		if l.text == "true" {
			unknown = append(unknown, l.path)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(balance)), func(path string) bool {
		return withinAny(path, unknown) || !slices.ContainsFunc(slices.Collect(maps.Values(balance[path])), func(n int) bool { return n != 0 })
	})
}
