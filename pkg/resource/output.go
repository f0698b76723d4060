package resource

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/general"
	"ecsodus/pkg/tf"
)

// output collects what a mapping makes of one resource.
type output struct {
	source    *source
	entries   []entry
	problems  []string
	drift     []Drift
	untouched []Setting
	deferred  []general.Setting
	// files gives what goes into the root beside the Terraform, by path. It is called once the resources have names.
	files func() map[string]string
	// wanted is what the provider has yet to be asked for, and provided says that it has answered.
	wanted   []general.Import
	provided bool
}

type entry struct {
	resource *tf.Resource
	// label tells the resource from others of its type that come from the same source.
	label string
	part  bool
}

// Import adds a Terraform resource that is this resource's own.
func (out *output) Import(terraformType, id string) *tf.Resource {
	return out.ImportAs(terraformType, id, "")
}

// ImportBy is Import for a resource whose import id is one of its attributes, to which others may refer.
func (out *output) ImportBy(terraformType, attribute, id string) *tf.Resource {
	return out.Import(terraformType, id).Provides(attribute, id)
}

// ImportNamed is ImportBy for an attribute that is also the argument which names the object.
func (out *output) ImportNamed(terraformType, argument, name string) *tf.Resource {
	r := out.ImportBy(terraformType, argument, name)
	r.String(argument, name)
	return r
}

// ImportAs is Import with a label for the name, for when there are several of one type.
func (out *output) ImportAs(terraformType, id, label string) *tf.Resource {
	r := tf.New(terraformType, "", id)
	out.entries = append(out.entries, entry{resource: r, label: label})
	return r
}

// Part adds a Terraform resource for something found on this resource, such as a role's policy. It is
// dropped if another resource imports or claims the same object.
func (out *output) Part(terraformType, id, label string) *tf.Resource {
	r := out.ImportAs(terraformType, id, label)
	out.entries[len(out.entries)-1].part = true
	return r
}

// Block blocks the resource. The message says what is wrong. It never asks for a change to the app, which
// could replace a database or drop a login: pkg/fate adds the ways out, which change nothing in AWS.
func (out *output) Block(format string, args ...any) {
	out.problems = append(out.problems, fmt.Sprintf(format, args...))
}

// Defer leaves a live setting to the provider, unless it is blank. The resource is blocked until each of its values is in
// an argument or block of this name, so pass none that only AWS sets.
func (out *output) Defer(setting, argument string, live any) {
	// The provider reads even an empty struct as a block.
	if v := reflect.ValueOf(live); isBlank(v) && reflect.Indirect(v).Kind() != reflect.Struct {
		return
	}
	deferred := general.Setting{What: setting, Argument: argument}
	data, err := encodeLive(live)
	out.Unsupported(err != nil || json.Unmarshal(data, &deferred.Live) != nil, setting)
	out.deferred = append(out.deferred, deferred)
}

// Unsupported blocks the resource if it has a live setting that the provider cannot write either, or that an apply would fight.
func (out *output) Unsupported(present bool, setting string) {
	if present {
		out.Block("%s", unwritable(setting))
	}
}

func unwritable(setting string) problem {
	return problem("it has " + setting + ", which ecsodus cannot write as Terraform")
}

// Untouched lists, for the report, a live setting that the provider neither describes nor resets. It blocks nothing.
func (out *output) Untouched(present bool, setting string) {
	if present {
		out.untouched = append(out.untouched, Setting{out.source.Stack.Path, out.source.LogicalID, setting})
	}
}

// Lacks blocks the resource if the inventory is without something that every such object has.
func (out *output) Lacks(missing bool, what string) {
	if missing {
		out.Block("the inventory does not hold its %s. Run again", what)
	}
}

// Untold blocks the resource if AWS leaves out a setting without which no configuration plans as a pure import:
// the provider reads it as empty, and plans a value for it all the same.
func (out *output) Untold(missing bool, setting string) {
	if missing {
		out.Block("AWS does not tell its %s, and without that Terraform would change or replace it on import", setting)
	}
}

// providerWords holds the provider's words for those of the SDK's fields.
var providerWords = strings.NewReplacer(
	"RedshiftDataParameters", "RedshiftTarget", "Parameters", "Target", "JwtValidationConfig", "JwtValidation", "GeoProximityLocation", "GeoproximityRoutingPolicy",
)

// Only defers each field of a live struct that is in use, besides the known ones. It is for a struct
// that the provider describes, or sends whole.
func (out *output) Only(where string, live any, known ...string) {
	for _, field := range fieldsBesides(live, known, isBlank) {
		out.Defer(field+" in "+where, providerWords.Replace(field), reflect.Indirect(reflect.ValueOf(live)).FieldByName(field).Interface())
	}
}

// Besides is Only for a struct whose other fields the provider leaves alone: it lists them.
func (out *output) Besides(where string, live any, known ...string) {
	for _, field := range fieldsBesides(live, known, isBlank) {
		out.Untouched(true, field+" in "+where)
	}
}

// blockIf writes a block for a struct that AWS gave, even an empty one, since the provider reads that as a block.
func blockIf[T any](b *tf.Body, name string, live *T, fill func(*tf.Body, T)) {
	if live != nil {
		fill(b.Block(name), *live)
	}
}

// properties holds live values by the dotted path of the template property that sets them.
type properties map[string]any

// Compare reports drift for each property whose value the template gives and live state does not have.
func (out *output) Compare(live properties) {
	for _, path := range slices.Sorted(maps.Keys(live)) {
		out.differs(path, out.source.text(path), tf.Text(live[path]))
	}
}

func (out *output) differs(property, template, live string) {
	// CloudFormation takes True for true, and some services answer in another case than they were given.
	if template != "" && !strings.EqualFold(template, live) && !sameText(template, live) {
		out.drift = append(out.drift, Drift{out.source.Stack.Path, out.source.LogicalID, property, template, live})
	}
}

// sameText allows for the "?" that a template, a parameter or an output has for a character outside ASCII.
func sameText(declared, live string) bool {
	return declared == live || strings.Contains(declared, "?") && cfn.AsReturned(declared) == cfn.AsReturned(live)
}

// NotInTemplate reports, as drift, something live that the template does not have.
func (out *output) NotInTemplate(property, live string) {
	out.drift = append(out.drift, Drift{out.source.Stack.Path, out.source.LogicalID, property, "", live})
}

// CompareSet reports the items that only the template's list, or only live state, has. With a key, the
// template's items are maps and are compared by that entry. A list with an unknown item is not compared.
func (out *output) CompareSet(path, key string, live []string) {
	list := out.source.property(path)
	if _, unknown := list.Unknown(); unknown {
		return
	}
	var declared []string
	for _, item := range list.Items() {
		if key != "" {
			item = item.Get(key)
		}
		if item.Plain() == "" {
			return
		}
		declared = append(declared, item.Plain())
	}
	for _, item := range declared {
		if !slices.ContainsFunc(live, func(l string) bool { return sameText(item, l) }) {
			out.differs(path, item, "")
		}
	}
	for _, item := range slices.Sorted(slices.Values(live)) {
		if !slices.ContainsFunc(declared, func(d string) bool { return sameText(d, item) }) {
			out.NotInTemplate(path, item)
		}
	}
}

// sortedBy returns a sorted copy of a list that AWS gives in no fixed order.
func sortedBy[T any](items []T, key func(T) string) []T {
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return strings.Compare(key(a), key(b)) })
}

// CompareEntries is Compare for a template's list of settings, each with a name under key and a Value.
func (out *output) CompareEntries(path, key string, live map[string]string) {
	for _, item := range out.source.property(path).Items() {
		if name := item.Get(key).Plain(); name != "" {
			out.differs(path+"."+name, item.Get("Value").Plain(), live[name])
		}
	}
}
