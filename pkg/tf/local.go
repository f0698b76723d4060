package tf

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Foreign is resources that a root may refer to and does not own. Each value that it takes from
// them is named once, as a local.
type Foreign struct {
	// Name starts the names of those locals.
	Name string
	// Owner says who has the resources, as in "the root app".
	Owner string
	// InTerraform says that the owner is a root, where the resources have their addresses.
	InTerraform bool
	Resources   []*Resource
}

// Local is a local value, under a heading that it shares with its neighbours.
type Local struct {
	Heading string `json:"heading"`
	Comment string `json:"comment,omitempty"`
	// Value has the local's name.
	Value *Node `json:"value"`
}

func (b *binder) indexForeign(foreign []Foreign) {
	for i := range foreign {
		for _, r := range foreign[i].Resources {
			for _, o := range r.Offers {
				b.index(supplier{r, o, &foreign[i]})
				// Route 53 stores the target of an alias in lower case.
				if lower := strings.ToLower(o.Value); o.Attributes[0] == "dns_name" && lower != o.Value {
					o.Value = lower
					b.index(supplier{r, o, &foreign[i]})
				}
			}
		}
	}
}

var nameWord = regexp.MustCompile(`[A-Za-z0-9]+`)

// localFor returns the reference to the local that holds a foreign value.
func (b *binder) localFor(s supplier) string {
	l := Local{Heading: "From " + s.foreign.Owner + ".", Value: Literal(s.Value)}
	if len(s.Members) > 0 {
		l.Value = s.resource.convert(s.Attributes[0], s.Members, literal)
		l.Value.unordered = true
		sortSet(l.Value)
	}
	if s.foreign.InTerraform && s.Prefix == "" {
		l.Comment = s.resource.Address() + "." + strings.Join(s.Attributes, " and .")
	}
	var words []string
	for _, word := range nameWord.FindAllString(strings.Join(append([]string{s.foreign.Name, s.resource.Name, s.resource.Type}, s.Attributes...), " "), -1) {
		if word = strings.ToLower(word); word != "aws" && word != "main" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	name := strings.Join(words, "_")
	if !identifier.MatchString(name) {
		name = "from_" + name
	}
	return b.declare(name, l)
}

// declare adds a local, unless it is there already, and returns the reference to it.
func (b *binder) declare(name string, l Local) string {
	for base, n := name, 2; ; n++ {
		i := slices.IndexFunc(b.locals, func(other Local) bool { return other.Value.Name == name })
		if i < 0 {
			l.Value.Name, b.locals = name, append(b.locals, l)
		}
		if i < 0 || sameValue(b.locals[i].Value, l.Value) {
			return "local." + name
		}
		name = fmt.Sprint(base, "_", n)
	}
}

// sortedLocals leaves the tags in the order in which they build on each other.
func (b *binder) sortedLocals() []Local {
	return slices.SortedStableFunc(slices.Values(b.locals), func(x, y Local) int {
		if x.Heading == tagsHeading && y.Heading == tagsHeading {
			return 0
		}
		return cmp.Or(cmp.Compare(x.Heading, y.Heading), byName(x.Value, y.Value))
	})
}
