package cli

import (
	"slices"
	"sync"

	"github.com/ratebench/ratebench/internal/filename"
	"github.com/ratebench/ratebench/scenarios"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// studiesWith returns the user's studies, then the built-in ones that they do not
// hide. Each is built once, when it is first asked for.
func studiesWith(own []sim.Scenario) (studies []scenarios.Study) {
	add := func(s scenarios.Study) {
		if !slices.ContainsFunc(studies, func(o scenarios.Study) bool { return o.Name == s.Name }) {
			s.Scenarios = sync.OnceValue(s.Scenarios)
			studies = append(studies, s)
		}
	}
	for _, s := range own {
		add(scenarios.Study{Name: s.Name, Nightly: true, Scenarios: func() []sim.Scenario {
			return slices.DeleteFunc(slices.Clone(own), func(o sim.Scenario) bool { return o.Name != s.Name })
		}})
	}
	for _, s := range scenarios.Studies() {
		add(s)
	}
	return studies
}

// named returns the scenarios of these studies and groups. In a program with
// scenarios of its own, the groups and the default are those.
func (a *app) named(names []string) (list []sim.Scenario, dirName string, err error) {
	studies := a.studies
	isOwn := func(s scenarios.Study) bool {
		return slices.ContainsFunc(a.own, func(o sim.Scenario) bool { return o.Name == s.Name })
	}
	if len(names) == 0 {
		if names = []string{studies[0].Name}; len(studies) > 1 && isOwn(studies[1]) {
			names = []string{"all"}
		}
	}
	chosen := map[string]bool{}
	for _, name := range names {
		known, found := []string{"all", "nightly"}, false
		for _, s := range studies {
			known = append(known, s.Name)
			inGroup := (name == "all" || name == "nightly" && s.Nightly) && (len(a.own) == 0 || isOwn(s))
			if name != s.Name && !inGroup {
				continue
			}
			if found = true; !chosen[s.Name] {
				chosen[s.Name], list = true, append(list, s.Scenarios()...)
			}
		}
		if !found {
			return nil, "", spec.Unknown("scenario", name, known)
		}
	}
	return list, filename.Slug(names[:min(len(names), 5)]...), nil
}
