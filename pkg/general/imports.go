package general

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/tf"
)

// Origin is a resource of a stack.
type Origin struct {
	PhysicalID, Account, Region string
	// Properties are the template's, resolved.
	Properties cfn.Value
}

// Import is one Terraform resource that the provider is asked to write.
type Import struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	// Given holds the names of what the template sets. An argument of such a name is not taken for a default.
	Given  []string `json:"given,omitempty"`
	Unread []string `json:"unread,omitempty"`
	Omit   []string `json:"omit,omitempty"`
	// Texts holds the top-level values that the template gives.
	Texts []Text `json:"texts,omitempty"`
	// Base is what a mapping has written. The provider then only supplies the arguments that Given names, and those
	// without which the plan is not pure.
	Base *tf.Resource `json:"base,omitempty"`
	// Needs names the arguments and blocks that hold the settings which that mapping has left to the provider.
	Needs []string `json:"needs,omitempty"`

	// Holds is the property of a companion, and Label tells it from others of its type.
	Holds, Label string `json:"-"`
	// Anchors are the values of the properties from which the id was made.
	Anchors []string `json:"-"`
}

// Text is a property with its value.
type Text struct{ Property, Value string }

// Imports returns what a resource becomes. An error is the reason why it cannot take this path, and why nothing
// of it may be read.
func (row Row) Imports(o Origin) (imports []Import, err error) {
	leaves := propertyLeaves(o.Properties, "")
	if err := row.admits(o, leaves); err != nil {
		return nil, err
	}
	var given []string
	var texts []Text
	for _, l := range leaves {
		if kind, arguments := row.place(l.path); kind == written {
			given = append(append(given, lastName(l.path)), arguments...)
			if !l.unknown && !strings.Contains(l.path, ".") {
				texts = append(texts, Text{l.path, l.text})
			}
		}
	}
	given = slices.Compact(slices.Sorted(slices.Values(given)))
	add := func(terraformType string, forms []string, item cfn.Value, holds string) {
		i := Import{Type: terraformType, Given: given, Holds: holds}
		var unfilled error
		if i.ID, i.Anchors, unfilled = o.fill(forms, item); !item.Absent() && len(i.Anchors) > 0 {
			i.Label = i.Anchors[len(i.Anchors)-1]
		}
		if holds == "" {
			i.Unread, i.Omit, i.Texts = row.Unread, row.Omit, texts
		}
		imports, err = append(imports, i), cmp.Or(err, unfilled)
	}
	if row.Becomes != "" {
		add(row.Becomes, row.ID, cfn.Value{}, "")
	}
	for _, c := range row.With {
		v := o.Properties.At(c.Property())
		if reason, unknown := v.Unknown(); unknown {
			return nil, fmt.Errorf("its property %s has no known value (%s), so what belongs to it cannot be found", c.Property(), reason)
		}
		if c.For != "" && !v.Absent() {
			add(c.Becomes, c.ID, cfn.Value{}, c.For)
		}
		for _, item := range v.Items() {
			if c.Each != "" {
				add(c.Becomes, c.ID, item, c.Each)
			}
		}
	}
	return imports, err
}

// Supplement returns the import by which the provider adds properties and settings to what a mapping wrote. It reports false
// if a property is not known, or is built from a secret.
func Supplement(o Origin, written *tf.Resource, properties []string, settings []Setting) (Import, bool) {
	i := Import{Type: written.Type, ID: written.ID, Base: written}
	for _, s := range settings {
		i.Needs = append(i.Needs, s.Argument)
	}
	leaves := propertyLeaves(o.Properties, "")
	for _, property := range properties {
		if !slices.ContainsFunc(leaves, func(l leaf) bool { return within(l.path, property) }) && o.Properties.At(property).Absent() {
			return i, false
		}
	}
	for _, l := range leaves {
		if withinAny(l.path, properties) {
			if i.Given = append(i.Given, lastName(l.path)); l.secret {
				return i, false
			}
		}
	}
	return i, true
}

// Leaks says why the provider would read a secret that AWS has made for a resource with these properties, if it would.
func (row Row) Leaks(properties cfn.Value) error {
	if row.Never != "" {
		return fmt.Errorf("the provider would read %s into Terraform's state, so it is not imported", row.Never)
	}
	for _, property := range slices.Sorted(maps.Keys(row.Only)) {
		v := properties.At(property)
		if text, _ := v.Text(); !strings.EqualFold(text, row.Only[property]) && (!v.Absent() || row.Only[property] != "false") {
			return fmt.Errorf("unless its %s is %s, the provider would read or demand a secret, so it is not imported", property, row.Only[property])
		}
	}
	return nil
}

func (row Row) admits(o Origin, leaves []leaf) error {
	if reason, unknown := o.Properties.Unknown(); unknown {
		return fmt.Errorf("its properties have no known value (%s)", reason)
	}
	if err := row.Leaks(o.Properties); err != nil {
		return err
	}
	for _, l := range leaves {
		if l.secret && !withinAny(l.path, row.Secret) {
			return fmt.Errorf("its property %s is built from a secret or a NoEcho parameter, which Terraform would read back into its state", firstName(l.path))
		}
		if kind, _ := row.place(l.path); kind == refused {
			return fmt.Errorf("its template sets %s, which the provider cannot import exactly", firstName(l.path))
		}
	}
	return nil
}

// placeholder is {id}, {account}, {region}, {partition}, {Property}, {item} or {item.Property}. {id/2} is the second
// piece between slashes, and {id|-1} the last between bars. {Property=text} gives a default.
var placeholder = regexp.MustCompile(`\{([A-Za-z0-9.]+)(?:([|/:_])(-?\d+)|(=)([^}]*))?\}`)

// fill returns the first form of an id whose placeholders all have values.
func (o Origin) fill(forms []string, item cfn.Value) (id string, anchors []string, err error) {
	if len(forms) == 0 {
		forms = []string{"{id}"}
	}
	for _, form := range forms {
		anchors, err = nil, nil
		id = placeholder.ReplaceAllStringFunc(form, func(found string) string {
			m := placeholder.FindStringSubmatch(found)
			v, isProperty := o.value(m[1], item)
			text, _ := v.Text()
			switch reason, unknown := v.Unknown(); {
			case v.Absent() && m[4] != "":
				return m[5]
			case text == "" || v.Secret():
				err = fmt.Errorf("it is found by its property %s, which has no known value (%s)", m[1], cmp.Or(reason, "it is not set"))
				if unknown {
					forms = nil // A form that does without the property would name another object.
				}
			case m[2] != "":
				if text = piece(text, m[2], m[3]); text == "" {
					err = errors.New("its physical id has not the form that the table of types expects")
				}
			case isProperty:
				anchors = append(anchors, text)
			}
			return text
		})
		if err == nil || forms == nil {
			break
		}
	}
	return id, anchors, err
}

func (o Origin) value(name string, item cfn.Value) (v cfn.Value, isProperty bool) {
	fixed := map[string]string{"id": o.PhysicalID, "account": o.Account, "region": o.Region, "partition": cfn.Partition(o.Region)}
	if text, ok := fixed[name]; ok {
		return cfn.Text(text), false
	}
	if path, ok := strings.CutPrefix(name, "item."); ok {
		return item.At(path), true
	}
	if name == "item" {
		return item, true
	}
	return o.Properties.At(name), true
}

func piece(text, separator, number string) string {
	pieces := strings.Split(text, separator)
	n, _ := strconv.Atoi(number) // The pattern admits only numbers.
	if n < 0 {
		n += len(pieces) + 1
	}
	if n < 1 || n > len(pieces) {
		return ""
	}
	return pieces[n-1]
}
