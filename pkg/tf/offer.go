package tf

import (
	"slices"
	"strings"
)

// Offer is a value that other resources may refer to: a resource's attributes, after a prefix. It is stored, since a
// root that is written later does not read the resource again.
type Offer struct {
	Attributes []string `json:"attributes"`
	// Value starts with Prefix, which is fixed text and no part of the attributes. A set has Members instead.
	Value   string   `json:"value,omitempty"`
	Prefix  string   `json:"prefix,omitempty"`
	Members []string `json:"members,omitempty"`
	// Generated says that AWS or CloudFormation made the value up, so nothing else is called that.
	Generated bool `json:"generated,omitempty"`
	// Separator stands between two attributes. Another root takes the value whole.
	Separator string `json:"-"`
}

// key is what the offer is found by. No provided string is like that of a set.
func (o Offer) key() string {
	if len(o.Members) == 0 {
		return o.Value
	}
	return "\x00" + strings.Join(slices.Sorted(slices.Values(o.Members)), "\x00")
}

// Recall returns a resource that provides stored values and has no arguments. It serves only in a Foreign.
func Recall(address string, offers []Offer) *Resource {
	resourceType, name, _ := strings.Cut(address, ".")
	r := New(resourceType, name, "")
	r.Offers = slices.DeleteFunc(slices.Clone(offers), func(o Offer) bool { return len(o.Attributes) == 0 || o.key() == "" })
	return r
}
