// Package spec maps between Go values and their names on the command line,
// name:key=value,key=value.
//
// Keys, defaults and help come from the tags of a struct's fields:
//
//	type normal struct {
//		Mu    float64 `key:"mu,mean" default:"0" help:"mean"`
//		Sigma float64 `key:"sigma,sd" default:"1" help:"standard deviation"`
//	}
//
// The first key is canonical and the rest are aliases. A field is a float64, an
// int, a pointer to either (nil means absent), a [List], a string type (a choices
// tag, such as "a|b", limits it), or a fmt.Stringer whose type was given to
// [Register]. The tag unset:"0", in place of a default, says that 0 means absent.
// The fields of an embedded struct count as the struct's own. A field of type
// map[string]string with the tag rest takes all other keys.
package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// An Option describes one key.
type Option struct {
	Key     string
	Aliases []string
	Default string // empty if the key is absent by default
	Choices []string
	Help    string

	index []int
	unset string
}

// Options returns the keys of the struct type C, in the order of its fields.
// The caller must not change them.
func Options[C any]() []Option {
	t := reflect.TypeFor[C]()
	if options, ok := knownOptions.Load(t); ok {
		return options.([]Option)
	}
	var options []Option
	for _, f := range reflect.VisibleFields(t) {
		tag, ok := f.Tag.Lookup("key")
		if !ok {
			continue
		}
		keys := strings.Split(tag, ",")
		o := Option{Key: keys[0], Aliases: keys[1:], Default: f.Tag.Get("default"), Help: f.Tag.Get("help"), index: f.Index, unset: f.Tag.Get("unset")}
		if choices := f.Tag.Get("choices"); choices != "" {
			o.Choices = strings.Split(choices, "|")
		}
		options = append(options, o)
	}
	knownOptions.Store(t, options)
	return options
}

var knownOptions sync.Map // by type, since a fitted law is named for each fit

// Name returns the canonical name of config: keys sorted, and defaults and
// empty values left out.
func Name[C any](base string, config C) string {
	var args []Arg
	for _, o := range Options[C]() {
		if text := format(reflect.ValueOf(config).FieldByIndex(o.index)); text != "" && text != o.Default && text != o.unset {
			args = append(args, Arg{o.Key, text})
		}
	}
	if rest := restOf(&config); rest != nil {
		for key, value := range *rest {
			args = append(args, Arg{key, value})
		}
	}
	return Join(base, args)
}

// restOf returns the field that takes all other keys, or nil.
func restOf[C any](config *C) *map[string]string {
	t := reflect.TypeFor[C]()
	for i := range t.NumField() {
		if v := reflect.ValueOf(config).Elem().Field(i); v.Kind() == reflect.Map {
			if _, ok := t.Field(i).Tag.Lookup("rest"); ok {
				return v.Addr().Interface().(*map[string]string)
			}
		}
	}
	return nil
}

// Join returns base:key=value,key=value with the keys sorted.
func Join(base string, args []Arg) string {
	separator := ":"
	for _, a := range slices.SortedFunc(slices.Values(args), func(a, b Arg) int { return strings.Compare(a.Key, b.Key) }) {
		base += separator + a.Key + "=" + a.Value
		separator = ","
	}
	return base
}

func format(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Float64:
		return FormatNumber(v.Float())
	case reflect.Pointer:
		if v.IsNil() {
			return ""
		}
		return format(v.Elem())
	case reflect.Interface:
		if v.IsNil() {
			return ""
		}
	}
	return fmt.Sprint(v.Interface())
}

// CheckChoices returns an error if a string field of config is neither empty
// nor one of its choices.
func CheckChoices[C any](config C) error {
	for _, o := range Options[C]() {
		v := reflect.ValueOf(config).FieldByIndex(o.index)
		if v.Kind() == reflect.String && v.String() != "" && o.Choices != nil && !slices.Contains(o.Choices, v.String()) {
			return Unknown(o.Key, v.String(), o.Choices)
		}
	}
	return nil
}

// Decode returns the C that has these arguments, and defaults elsewhere.
func Decode[C any](args []Arg) (C, error) {
	var config C
	options := Options[C]()
	texts := make([]string, len(options))
	for _, a := range args {
		i := slices.IndexFunc(options, func(o Option) bool { return o.Key == a.Key || slices.Contains(o.Aliases, a.Key) })
		if rest := restOf(&config); i < 0 && rest != nil {
			if _, given := (*rest)[a.Key]; given {
				return config, fmt.Errorf("key %q is given twice", a.Key)
			}
			if *rest == nil {
				*rest = map[string]string{}
			}
			(*rest)[a.Key] = a.Value
			continue
		}
		switch {
		case len(options) == 0:
			return config, fmt.Errorf("unknown key %q: it has no keys of its own", a.Key)
		case i < 0:
			keys := make([]string, len(options))
			for i, o := range options {
				keys[i] = o.Key
			}
			return config, Unknown("key", a.Key, keys)
		case texts[i] != "":
			return config, fmt.Errorf("key %q is given twice", options[i].Key)
		}
		texts[i] = a.Value
	}
	for i, o := range options {
		if texts[i] == "" {
			texts[i] = o.Default
		}
		if texts[i] == "" {
			continue
		}
		if err := set(reflect.ValueOf(&config).Elem().FieldByIndex(o.index), texts[i], o); err != nil {
			return config, fmt.Errorf("%s: %w", o.Key, err)
		}
	}
	return config, CheckChoices(config)
}

var parsers = map[reflect.Type]func(text string, choices []string) (reflect.Value, error){}

// Register makes T usable as the type of a field. parse gets the field's
// choices too. Call Register from an init function.
func Register[T fmt.Stringer](parse func(text string, choices []string) (T, error)) {
	parsers[reflect.TypeFor[T]()] = func(text string, choices []string) (reflect.Value, error) {
		v, err := parse(text, choices)
		return reflect.ValueOf(&v).Elem(), err
	}
}

func set(field reflect.Value, text string, o Option) error {
	if parse, ok := parsers[field.Type()]; ok {
		v, err := parse(text, o.Choices)
		field.Set(v)
		return err
	}
	switch field.Kind() {
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return set(field.Elem(), text, o)
	case reflect.Float64:
		x, err := ParseNumber(text)
		field.SetFloat(x)
		return err
	case reflect.Int:
		k, err := strconv.Atoi(text)
		if err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
		field.SetInt(int64(k))
	default:
		field.SetString(text)
	}
	return nil
}
