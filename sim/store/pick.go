package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/sim/spec"
)

// Matching returns the entries that have name as their label; or else as their
// canonical name; or else as that name without its keys, as "kde" is of "kde:h=1".
func Matching(name string, list []Named) []Named {
	for _, fits := range []func(Named) bool{
		func(n Named) bool { return n.Label == name },
		func(n Named) bool { return n.Name == name },
		func(n Named) bool { return strings.HasPrefix(n.Name, name+":") },
	} {
		if found := slices.DeleteFunc(slices.Clone(list), func(n Named) bool { return !fits(n) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// Pick returns the one entry that is Matching. kind, such as "truth", is for the error.
func Pick(kind, name string, list []Named) (Named, error) {
	switch found := Matching(name, list); len(found) {
	case 0:
		return Named{}, Unknown(kind, name, list)
	case 1:
		return found[0], nil
	default:
		return Named{}, fmt.Errorf("the %s %q could be %q or %q", kind, name, found[0].Label, found[1].Label)
	}
}

// Unknown returns the error for a name that matches nothing in the list.
func Unknown(kind, name string, list []Named) error {
	labels := make([]string, len(list))
	for i, n := range list {
		labels[i] = n.Label
	}
	return spec.Unknown(kind, name, labels)
}
