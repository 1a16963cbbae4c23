package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// An Arg is one key=value.
type Arg struct{ Key, Value string }

// Split reads name:key=value,key=value.
func Split(text string) (name string, args []Arg, err error) {
	name, rest, hasArgs := strings.Cut(text, ":")
	if hasArgs {
		for part := range strings.SplitSeq(rest, ",") {
			key, value, _ := strings.Cut(part, "=")
			a := Arg{strings.TrimSpace(key), strings.TrimSpace(value)}
			if a.Key == "" || a.Value == "" {
				return "", nil, fmt.Errorf("expected key=value, found %q", part)
			}
			args = append(args, a)
		}
	}
	return strings.TrimSpace(name), args, nil
}

var (
	labelKey = regexp.MustCompile(`[:,]\s*label=`)
	nextKey  = regexp.MustCompile(`,[a-zA-Z][\w.]*=`)
)

// CutLabel removes label=TEXT from an entry. The label may hold any character,
// and runs to the end or to the next ",key=". It is empty if there is none.
func CutLabel(text string) (rest, label string) {
	at := labelKey.FindStringIndex(text)
	if at == nil || at[1] == len(text) {
		return text, ""
	}
	rest, label = text[:at[0]], text[at[1]:]
	if end := nextKey.FindStringIndex(label); end != nil {
		return text[:at[0]+1] + label[end[0]+1:], label[:end[0]]
	}
	return rest, label
}

// An Entry is a named way to make a T.
type Entry[T any] struct {
	Name    string
	Summary string
	Options []Option
	Make    func(args []Arg) (T, error)
}

// Define returns the entry whose keys are those of the struct C.
func Define[C, T any](name, summary string, build func(C) T) Entry[T] {
	return Entry[T]{name, summary, Options[C](), func(args []Arg) (t T, err error) {
		config, err := Decode[C](args)
		if err != nil {
			return t, err
		}
		return build(config), nil
	}}
}

// Parse makes the T that text names. kind, such as "estimator", is for errors.
func Parse[T any](kind, text string, entries []Entry[T]) (t T, err error) {
	name, args, err := Split(text)
	if err != nil {
		return t, err
	}
	names := make([]string, len(entries))
	for i, e := range entries {
		if e.Name == name {
			return e.Make(args)
		}
		names[i] = e.Name
	}
	return t, Unknown(kind, name, names)
}

// Unknown returns the error for a name that is not among known. It suggests
// the nearest one, and lists them all if they are few.
func Unknown(kind, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q", kind, name)
	}
	distance := func(k string) int { return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(k)) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if len(known) == 1 || len(known) > 14 {
		return fmt.Errorf("unknown %s %q; did you mean %q?", kind, name, nearest)
	}
	return fmt.Errorf("unknown %s %q; did you mean %q? (known: %s)", kind, name, nearest, strings.Join(known, ", "))
}
