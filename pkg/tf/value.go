package tf

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// binding says which parts of a string may become references.
type binding struct {
	mode         mode
	resourceType string
	// attribute stands for the whole string, if it is set.
	attribute Attribute
}

type mode int

const (
	never mode = iota
	whole
	anywhere
)

var (
	literal  = &binding{mode: never}
	entire   = &binding{mode: whole}
	embedded = &binding{mode: anywhere}
)

// Text returns a string, enum, boolean or number, or a pointer to one, as text. Nil gives "".
func Text(v any) string {
	rv := reflect.Indirect(reflect.ValueOf(v))
	switch {
	case !rv.IsValid():
		return ""
	case rv.CanFloat():
		return strconv.FormatFloat(rv.Float(), 'f', -1, rv.Type().Bits())
	default:
		return fmt.Sprint(rv.Interface())
	}
}

// convert returns nil for a nil pointer, and for what it cannot write, which it also records.
func (r *Resource) convert(argument string, v any, how *binding) *Node {
	rv := reflect.Indirect(reflect.ValueOf(v))
	attribute, isAttribute := v.(Attribute)
	switch {
	case !rv.IsValid(), isAttribute && attribute.value == "":
		return nil
	case isAttribute:
		return textNode(r.writable(argument, attribute.value), &binding{mode: whole, attribute: attribute})
	case rv.Kind() == reflect.String:
		return textNode(r.writable(argument, rv.String()), how)
	case rv.Kind() == reflect.Bool, rv.CanInt(), rv.CanUint(), rv.CanFloat():
		return Code(Text(v))
	case rv.Kind() == reflect.Slice:
		list := &Node{Kind: ListNode}
		for i := range rv.Len() {
			if element := r.convert(argument, rv.Index(i).Interface(), how); element != nil {
				list.Items = append(list.Items, element)
			}
		}
		return list
	case rv.Kind() == reflect.Map && rv.Type().Key().Kind() == reflect.String:
		object := &Node{Kind: ObjectNode}
		for key, element := range rv.Seq2() {
			if member := r.convert(argument, element.Interface(), how); member != nil {
				object.Items = append(object.Items, member.named(r.writable(argument, key.String())))
			}
		}
		slices.SortFunc(object.Items, byName)
		return object
	default:
		r.fail(argument, fmt.Errorf("a %s cannot be written as HCL", rv.Type()))
		return nil
	}
}

func byName(a, b *Node) int { return cmp.Compare(a.Name, b.Name) }

// writable records a string that Terraform would change: it normalises all text to Unicode NFC.
func (r *Resource) writable(argument, s string) string {
	if !utf8.ValidString(s) || !norm.NFC.IsNormalString(s) {
		r.fail(argument, errors.New("its text is not in Unicode normal form C, so Terraform would alter it"))
	}
	return s
}

// DecodeJSON keeps numbers as they are spelled.
func DecodeJSON(source string) (any, error) {
	if !json.Valid([]byte(source)) {
		return nil, errors.New("it is not a JSON document")
	}
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	var decoded any
	err := decoder.Decode(&decoded)
	return decoded, err
}

// leadingKeys come first in an object, in this order: it is how people write policies and container
// definitions. The rest follow alphabetically. jsonencode sorts keys, so the order is only for readers.
var leadingKeys = []string{
	"Version", "Id", "Statement", "Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource",
	"name", "image", "essential",
}

// rank is a name's place in an order, after which come those that it lacks.
func rank(order []string, name string) int {
	if i := slices.Index(order, name); i >= 0 {
		return i
	}
	return len(order)
}

// inOrder compares nodes by their names' ranks, and then alphabetically.
func inOrder(order []string) func(a, b *Node) int {
	return func(a, b *Node) int {
		return cmp.Or(cmp.Compare(rank(order, a.Name), rank(order, b.Name)), byName(a, b))
	}
}

func fromJSON(decoded any) *Node {
	switch v := decoded.(type) {
	case string:
		return textNode(v, embedded)
	case []any:
		list := &Node{Kind: ListNode}
		for _, element := range v {
			list.Items = append(list.Items, fromJSON(element))
		}
		return list
	case map[string]any:
		object := &Node{Kind: ObjectNode}
		for key, member := range v {
			object.Items = append(object.Items, fromJSON(member).named(key))
		}
		slices.SortFunc(object.Items, inOrder(leadingKeys))
		return object
	default:
		return Code(cmp.Or(Text(v), "null"))
	}
}

func isZero(n *Node) bool {
	return n == nil || n.value == "" && len(n.Items) == 0 && slices.Contains([]string{"", "false", "0"}, n.Code)
}
