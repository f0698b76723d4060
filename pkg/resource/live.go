package resource

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	ecs "github.com/aws/aws-sdk-go-v2/service/ecs/types"
)

// encodeLive stores live state without the fields that are not set, so that a field which a later SDK
// adds does not change it. A pointer to false, zero or "" is set, and stays.
func encodeLive(live any) (json.RawMessage, error) { return encoder{}.encode(live) }

// apiJSON writes an SDK struct as the JSON of a service whose API starts its keys in lower case.
func apiJSON(v any) (json.RawMessage, error) { return encoder{lowerKeys: true}.encode(v) }

// wholeDocuments are the structs that the provider compares as a whole. In one, an empty list or map is a value.
var wholeDocuments = []reflect.Type{reflect.TypeFor[ecs.ContainerDefinition]()}

type encoder struct {
	// tags go beside the fields of the outermost struct.
	tags                  map[string]string
	lowerKeys, inDocument bool
}

func (e encoder) encode(v any) (json.RawMessage, error) {
	pruned, err := e.prune(reflect.ValueOf(v))
	if err != nil {
		return nil, err
	}
	if fields, ok := pruned.(map[string]any); ok && len(e.tags) > 0 {
		fields["Tags"] = e.tags
	}
	return json.Marshal(pruned)
}

func (e encoder) prune(v reflect.Value) (any, error) {
	if _, encodesItself := v.Interface().(json.Marshaler); encodesItself {
		return v.Interface(), nil
	}
	switch v.Kind() {
	case reflect.Interface:
		// A union or a document would not survive being stored.
		return nil, unwritable("a setting of the kind " + v.Type().Name())
	case reflect.Pointer:
		if v.IsNil() {
			return nil, nil
		}
		return e.prune(v.Elem())
	case reflect.Struct:
		e.inDocument = e.inDocument || slices.Contains(wholeDocuments, v.Type())
		fields := givenFields(v)
		if !e.inDocument {
			maps.DeleteFunc(fields, func(_ string, field reflect.Value) bool { return isEmptyCollection(field) })
		}
		return e.pruneAll(fields, e.lowerKeys)
	case reflect.Map:
		entries := map[string]reflect.Value{}
		for name, entry := range v.Seq2() {
			entries[name.String()] = entry
		}
		return e.pruneAll(entries, false)
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return v.Interface(), nil
		}
		items := make([]any, v.Len())
		for i := range items {
			var err error
			if items[i], err = e.prune(v.Index(i)); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return v.Interface(), nil
	}
}

func (e encoder) pruneAll(values map[string]reflect.Value, lowerKeys bool) (map[string]any, error) {
	pruned := map[string]any{}
	for name, v := range values {
		if lowerKeys {
			name = strings.ToLower(name[:1]) + name[1:]
		}
		var err error
		if pruned[name], err = e.prune(v); err != nil {
			return nil, err
		}
	}
	return pruned, nil
}

// givenFields returns the exported fields of a struct that AWS gave, those of embedded structs included.
func givenFields(v reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(v.Type()) {
		if !field.IsExported() || field.Anonymous || field.Name == "ResultMetadata" {
			continue
		}
		if value, err := v.FieldByIndexErr(field.Index); err == nil && !value.IsZero() {
			fields[field.Name] = value
		}
	}
	return fields
}

func isEmptyCollection(v reflect.Value) bool {
	return (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

// isBlank recognises the ways in which AWS says that a feature is not used: false, zero, nothing, or a struct of those.
func isBlank(v reflect.Value) bool {
	switch v = reflect.Indirect(v); {
	case !v.IsValid(), v.IsZero(), isEmptyCollection(v):
		return true
	case v.Kind() != reflect.Struct, v.Type() == reflect.TypeFor[time.Time]():
		return false
	}
	return !slices.ContainsFunc(slices.Collect(maps.Values(givenFields(v))), func(field reflect.Value) bool { return !isBlank(field) })
}

// fieldsBesides returns the names of a struct's fields that are not among known, and that leftOut does not accept.
func fieldsBesides(v any, known []string, leftOut func(reflect.Value) bool) []string {
	value := reflect.Indirect(reflect.ValueOf(v))
	if !value.IsValid() {
		return nil
	}
	fields := givenFields(value)
	maps.DeleteFunc(fields, func(name string, field reflect.Value) bool { return slices.Contains(known, name) || leftOut(field) })
	return slices.Sorted(maps.Keys(fields))
}

// setFields returns the names of a struct's fields that have a value, be it false or zero.
func setFields(v any) []string { return fieldsBesides(v, nil, isEmptyCollection) }

// orZero lets a mapping read the fields of a struct that AWS may leave out.
func orZero[T any](pointer *T) T {
	if pointer == nil {
		var zero T
		return zero
	}
	return *pointer
}

// fieldNames returns the names of a struct's exported fields.
func fieldNames[T any]() []string {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if field.IsExported() {
			names = append(names, field.Name)
		}
	}
	return names
}
