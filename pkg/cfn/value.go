package cfn

import (
	"fmt"
	"slices"
	"strings"
)

type valueKind int

const (
	absentValue valueKind = iota
	textValue
	listValue
	mapValue
	unknownValue
)

// Value is a resolved piece of a template: text, a list, a map, unknown, or absent. The zero Value
// is absent. Every method accepts every kind, so calls can be chained.
type Value struct {
	kind valueKind
	// text is the reason when the value is unknown.
	text   string
	keys   []string
	items  []Value
	secret bool
}

const dynamicReference = "{{resolve:"

// Text makes a known value.
func Text(text string) Value {
	return Value{kind: textValue, text: text, secret: namesSecret(text)}
}

// namesSecret reports whether text holds a dynamic reference to anything but a String parameter.
func namesSecret(text string) bool {
	return strings.Count(text, dynamicReference) > strings.Count(text, dynamicReference+"ssm:")
}

// Unknown makes a value that cannot be worked out.
func Unknown(format string, args ...any) Value {
	return Value{kind: unknownValue, text: fmt.Sprintf(format, args...)}
}

// Secret makes a value that is unknown and must not be read from anywhere else either.
func Secret(format string, args ...any) Value {
	v := Unknown(format, args...)
	v.secret = true
	return v
}

func listOf(items []Value) Value {
	return Value{kind: listValue, items: items, secret: slices.ContainsFunc(items, Value.Secret)}
}

// mapOf makes a map in which keys[i] has items[i].
func mapOf(keys []string, items []Value) Value {
	v := listOf(items)
	v.kind, v.keys = mapValue, keys
	return v
}

// Get returns a map's value for key. Any part of an unknown value is unknown too.
func (v Value) Get(key string) Value {
	if v.kind == unknownValue {
		return v
	}
	if i := slices.Index(v.keys, key); i >= 0 {
		return v.items[i]
	}
	return Value{}
}

// At is Get for each key of a dotted path.
func (v Value) At(path string) Value {
	for key := range strings.SplitSeq(path, ".") {
		v = v.Get(key)
	}
	return v
}

// Keys returns a map's keys in the order of the text. An unknown value has none: ask Unknown first.
func (v Value) Keys() []string { return slices.Clone(v.keys) }

// Items returns a list's items. An unknown value has none: ask Unknown first.
func (v Value) Items() []Value {
	if v.kind != listValue {
		return nil
	}
	return slices.Clone(v.items)
}

// Text returns a known scalar. Numbers keep their spelling; booleans are "true" or "false".
func (v Value) Text() (string, bool) {
	if v.kind != textValue {
		return "", false
	}
	return v.text, true
}

// Plain returns a known scalar that is no secret, or else "".
func (v Value) Plain() string {
	if v.kind != textValue || v.secret {
		return ""
	}
	return v.text
}

// Leaves returns all that is neither a list nor a map in the value, at any depth and in order.
func (v Value) Leaves() (leaves []Value) {
	if v.kind != listValue && v.kind != mapValue {
		return []Value{v}
	}
	for _, item := range v.items {
		leaves = append(leaves, item.Leaves()...)
	}
	return leaves
}

// Absent reports whether the value is missing, null or AWS::NoValue.
func (v Value) Absent() bool { return v.kind == absentValue }

// Unknown says why the value cannot be worked out. A known list or map may hold unknown values.
func (v Value) Unknown() (reason string, ok bool) {
	if v.kind != unknownValue {
		return "", false
	}
	return v.text, true
}

// Secret reports whether any part is built from a secret dynamic reference or a NoEcho parameter.
func (v Value) Secret() bool { return v.secret }

// builtFrom makes v secret if any of its inputs is.
func (v Value) builtFrom(inputs ...Value) Value {
	v.secret = v.secret || slices.ContainsFunc(inputs, Value.Secret)
	return v
}

// settled turns dynamic references into unknown values. It comes last, as in CloudFormation,
// because functions may assemble a reference from pieces.
func (v Value) settled() Value {
	switch v.kind {
	case textValue:
		if v.secret {
			return Secret("it is built from a secret")
		}
		if strings.Contains(v.text, dynamicReference) {
			return Unknown("it was read from Parameter Store when the stack was deployed")
		}
	case listValue, mapValue:
		items := make([]Value, len(v.items))
		for i, item := range v.items {
			items[i] = item.settled()
		}
		v.items = items
	}
	return v
}
