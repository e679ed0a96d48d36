package redact

import "reflect"

// RemoveFromFields applies Remove to every string that pointer leads to, so that a field which is added later is
// covered too. Strings of a named type are enumerations, and stay. Maps of strings are replaced, not changed.
func (s *Secrets) RemoveFromFields(pointer any) {
	// A record repeats a few texts thousands of times.
	done := map[string]string{}
	rewrite(reflect.ValueOf(pointer), func(text string) string {
		if _, seen := done[text]; !seen {
			done[text] = s.Remove(text)
		}
		return done[text]
	})
}

func rewrite(value reflect.Value, change func(string) string) {
	switch kind := value.Kind(); {
	case kind == reflect.Pointer:
		rewrite(value.Elem(), change)
	case !value.CanSet():
	case kind == reflect.Struct:
		for i := range value.NumField() {
			rewrite(value.Field(i), change)
		}
	case kind == reflect.Slice:
		for i := range value.Len() {
			rewrite(value.Index(i), change)
		}
	case value.Type() == reflect.TypeFor[string]():
		if changed := change(value.String()); changed != value.String() {
			value.SetString(changed)
		}
	case value.Type() == reflect.TypeFor[map[string]string]() && value.Len() > 0:
		changed := map[string]string{}
		for key, text := range value.Interface().(map[string]string) {
			changed[change(key)] = change(text)
		}
		value.Set(reflect.ValueOf(changed))
	}
}
