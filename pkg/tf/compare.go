package tf

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"ecsodus/pkg/credential"
)

// Difference is a setting that two copies of a root give the same resource differently.
type Difference struct {
	Address, Setting string
	// Then and Now are empty where it is not set, and credential.Hidden if either is a credential.
	Then, Now string
}

// Compare returns, sorted, the differences in the resources that two generated roots both have. It goes by values,
// so it makes no difference whether a local or a variable stands for one.
func Compare(then, now map[string][]byte) ([]Difference, error) {
	a, err := settingsOf(then)
	if err != nil {
		return nil, err
	}
	b, err := settingsOf(now)
	if err != nil {
		return nil, err
	}
	var found []Difference
	for address, was := range a {
		is, all := b[address], maps.Clone(was)
		maps.Copy(all, is)
		for name := range all {
			if is != nil && was[name].text != is[name].text {
				found = append(found, Difference{address, name, was[name].text, is[name].text})
			}
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	known := distinctive(append(Credentials(then), Credentials(now)...))
	for i, d := range found {
		secret := a[d.Address][d.Setting].secret || b[d.Address][d.Setting].secret
		found[i].Setting = credential.Redact(d.Setting, known)
		if both := d.Then + "\n" + d.Now; secret || credential.Redact(both, known) != both {
			for _, side := range []*string{&found[i].Then, &found[i].Now} {
				if *side != "" {
					*side = credential.Hidden
				}
			}
		}
	}
	slices.SortFunc(found, func(x, y Difference) int {
		return cmp.Or(cmp.Compare(x.Address, y.Address), cmp.Compare(x.Setting, y.Setting))
	})
	return found, nil
}

type setting struct {
	text   string
	secret bool
}

// flattener holds the value of each local and variable, by its reference.
type flattener struct {
	values  map[string]*Node
	secrets map[string]bool
}

// settingsOf returns each resource's settings, by address and path.
func settingsOf(files map[string][]byte) (map[string]map[string]setting, error) {
	f := flattener{map[string]*Node{}, map[string]bool{}}
	var resources []*Node
	for name, source := range files {
		if !IsRendered(name) && path.Ext(name) != ".tfvars" {
			continue
		}
		file, err := read(name, source)
		if err != nil {
			return nil, err
		}
		resources = append(resources, resourceBlocks(file)...)
		for _, it := range file.Items {
			if it.Kind != BlockNode {
				f.values["var."+it.Name], f.secrets["var."+it.Name] = it, name == SecretsFile
			} else if it.Name == "locals" {
				for _, local := range it.Items {
					f.values["local."+local.Name] = local
				}
			}
		}
	}
	all := map[string]map[string]setting{}
	for _, r := range resources {
		r.Items = slices.DeleteFunc(r.Items, func(it *Node) bool { return it.Name == "lifecycle" || it.Name == "depends_on" })
		address := strings.Join(r.labels(), ".")
		all[address] = map[string]setting{}
		f.flatten(r, "", all[address])
	}
	return all, nil
}

// flatten knows an element of a list by its name if it has one, so that one more variable of a container is one difference.
func (f flattener) flatten(n *Node, at string, into map[string]setting) {
	if value := f.values[n.Code]; n.Kind == CodeNode && value != nil && !f.secrets[n.Code] {
		n = value
	}
	structured := func(it *Node) bool {
		return it.Kind == ObjectNode || f.values[it.Code] != nil && f.values[it.Code].Kind == ObjectNode
	}
	switch {
	case n.Kind == CallNode && (n.Code == "jsonencode" || n.Code == "merge"):
		for _, it := range n.Items {
			f.flatten(it, at, into)
		}
	case n.Kind == BlockNode || n.Kind == ObjectNode:
		seen := map[string]int{}
		for _, it := range n.Items {
			name := strings.TrimPrefix(at+"."+it.Name, ".")
			if seen[it.Name]++; seen[it.Name] > 1 {
				name += fmt.Sprintf("[%d]", seen[it.Name]-1)
			}
			f.flatten(it, name, into)
		}
	case n.Kind == ListNode && slices.ContainsFunc(n.Items, structured):
		seen := map[string]bool{}
		for i, it := range n.Items {
			key, element := strconv.Itoa(i), *it
			if name := it.item("name"); name != nil && !seen[f.text(name).text] && !f.text(name).secret {
				key, seen[f.text(name).text] = f.text(name).text, true
				if len(it.Items) > 1 {
					element.Items = slices.DeleteFunc(slices.Clone(it.Items), func(member *Node) bool { return member == name })
				}
			}
			f.flatten(&element, at+"["+key+"]", into)
		}
	default:
		into[at] = f.text(n)
	}
}

// text writes an expression on one line.
func (f flattener) text(n *Node) (s setting) {
	of := func(it *Node) string {
		part := f.text(it)
		s.secret = s.secret || part.secret
		return part.text
	}
	var parts []string
	for _, it := range n.Items {
		if parts = append(parts, of(it)); n.Kind == ObjectNode {
			parts[len(parts)-1] = it.Name + " = " + parts[len(parts)-1]
		}
	}
	switch items := strings.Join(parts, ", "); {
	case n.Kind == TextNode:
		var text string
		for _, p := range n.Pieces {
			reference := strings.TrimSuffix(strings.TrimPrefix(p.Reference, shown+"("), ")")
			if text += p.Text; f.values[reference] != nil {
				value, _ := strconv.Unquote(of(Code(reference)))
				text += cmp.Or(value, of(Code(reference)))
			} else if p.Reference != "" {
				text += "${" + p.Reference + "}"
			}
		}
		s.text = strconv.Quote(text)
	case n.Kind == CodeNode && f.values[n.Code] != nil:
		s.secret = f.secrets[n.Code]
		s.text = of(f.values[n.Code])
	case n.Kind == CodeNode:
		s.text = strings.Join(strings.Fields(n.Code), " ")
	case n.Kind == CallNode && n.Code == shown:
		s.text = items
	case n.Kind == CallNode:
		s.text = n.Code + "(" + items + ")"
	case n.Kind == ListNode:
		s.text = "[" + items + "]"
	default:
		s.text = "{" + items + "}"
	}
	return s
}
