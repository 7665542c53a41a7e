package client

import (
	"reflect"
	"strings"
)

// fillLists makes each list that an answer left out an empty one. The hosted
// service may omit them, and our output promises an array, never null.
func fillLists(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		fillLists(value.Elem())
	case reflect.Struct:
		for field, part := range value.Fields() {
			if optional := strings.Contains(field.Tag.Get("json"), ",omit"); !optional || !part.IsZero() {
				fillLists(part)
			}
		}
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 { // Raw JSON.
			return
		}
		if value.IsNil() && value.CanSet() {
			value.Set(reflect.MakeSlice(value.Type(), 0, 0))
		}
		for i := range value.Len() {
			fillLists(value.Index(i))
		}
	}
}
