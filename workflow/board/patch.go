package board

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"osf/settings"
)

// An Edit changes a task's input or the options in place.
type Edit[T any] func(*T) error

// Patch returns the edit that sets the fields which a JSON object names. Those that the board
// keeps are skipped, so a task that was read can be sent back whole.
func Patch(object []byte) Edit[Input] { return overlay[Input](object, reflect.TypeFor[Task]()) }

// PatchOptions is Patch for the options.
func PatchOptions(object []byte) Edit[Options] {
	return overlay[Options](object, reflect.TypeFor[Options]())
}

// Decode reads the JSON object of any other request as strictly as Patch does.
func Decode[T any](object []byte, into *T) error {
	return overlay[T](object, reflect.TypeFor[T]())(into)
}

func overlay[T any](object []byte, readAs reflect.Type) Edit[T] {
	return func(target *T) error {
		var members map[string]json.RawMessage
		if err := json.Unmarshal(bytes.TrimPrefix(object, []byte("\uFEFF")), &members); err != nil || members == nil {
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				return invalid("this is not JSON: %v, at byte %d", syntax, syntax.Offset)
			}
			return invalid("this must be a JSON object")
		}
		writable, readable := jsonFields(reflect.TypeFor[T]()), jsonFields(readAs)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if index, ok := writable[name]; ok {
				if err := setField(reflect.ValueOf(target).Elem().FieldByIndex(index), name, members[name]); err != nil {
					return err
				}
			} else if readable[name] == nil {
				return invalid("there is no field %q; %s", name, settings.Suggest(name, slices.Collect(maps.Keys(writable))))
			}
		}
		return nil
	}
}

func setField(field reflect.Value, name string, value json.RawMessage) error {
	if string(value) == "null" && field.Kind() == reflect.Bool {
		return invalid("%s must be true or false", name)
	}
	field.SetZero()
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(field.Addr().Interface())
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid("%s must be %s, not %s", strings.TrimSuffix(name+"."+wrong.Field, "."), describe(wrong.Type), wrong.Value)
	}
	if err != nil {
		return invalid("%s: %s", name, strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "text"
	default:
		return "an object"
	}
}

// jsonFields returns the index of each field of a struct by its JSON name.
func jsonFields(t reflect.Type) map[string][]int {
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field.Index
		}
	}
	return fields
}
