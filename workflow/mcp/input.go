package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"
)

const maxInputBytes = 1 << 20

// decode reads a tool's input, refusing unknown keys and empty strings.
func decode[T any](input json.RawMessage) (value T, err error) {
	if len(input) == 0 {
		return value, nil
	}
	if len(input) > maxInputBytes {
		return value, fmt.Errorf("it is larger than %d bytes", maxInputBytes)
	}
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return value, fmt.Errorf("%s must be of type %s, not %s", wrong.Field, jsonType(wrong.Type), wrong.Value)
		}
		return value, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	if path, found := emptyString(gjson.ParseBytes(input)); found {
		return value, fmt.Errorf("%s is empty; give it a value or leave it out", strings.TrimPrefix(path, "."))
	}
	return value, nil
}

func jsonType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "object"
	case reflect.Slice:
		return "array"
	default:
		return t.Kind().String()
	}
}

func emptyString(value gjson.Result) (path string, found bool) {
	if value.Type != gjson.JSON {
		return "", value.Type == gjson.String && strings.TrimSpace(value.Str) == ""
	}
	value.ForEach(func(key, member gjson.Result) bool {
		if path, found = emptyString(member); found {
			path = "." + key.String() + path
		}
		return !found
	})
	return path, found
}
