// Package scenarios holds the built-in studies, in plain Go.
package scenarios

import "github.com/ratebench/ratebench/sim"

// A Study is a named set of scenarios, which are built only when asked for.
type Study struct {
	Name      string
	Nightly   bool // part of the group "nightly"
	Scenarios func() []sim.Scenario
}

// Studies returns the built-in studies. The first is the default.
func Studies() []Study {
	return []Study{
		{"headline", true, Headline},
	}
}

// chapter cites an equation of the source that most claims come from.
func chapter(place string) string { return "Eggermont and LaRiccia (2001), chapter 1, " + place }
