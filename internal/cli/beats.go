package cli

import (
	"errors"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

const beatsHelp = "claim a smaller error at every size, as `WINNER[,LOSER]`; without a loser, than every other estimator (repeats)"

// addBeats gives s a claim for each WINNER[,LOSER]. Names may hold commas too, so
// the text is cut at the one that leaves an estimator on each side.
func addBeats(s *sim.Scenario, texts []string) error {
	var known []store.Named
	for _, e := range s.Estimators {
		if l, ok := e.(sim.LabeledEstimator); ok && l.Estimator != nil {
			known = append(known, store.Named{Name: l.Name(), Label: l.Label})
		} else if e != nil && !ok {
			known = append(known, store.Named{Name: e.Name(), Label: e.Name()})
		}
	}
	is := func(name string) bool { return name != "" && store.Matching(name, known) != nil }
	for _, text := range texts {
		if text == "" {
			return errors.New("--claim-beats needs the name of an estimator")
		}
		// If no cut has both, the plan names the side that is unknown.
		claim := sim.Beats{Estimator: text}
		for i, r := range text {
			if r == ',' && i+1 < len(text) && !is(text) && is(text[:i]) && !is(claim.Than) {
				claim.Estimator, claim.Than = text[:i], text[i+1:]
			}
		}
		s.Claims = append(s.Claims[:len(s.Claims):len(s.Claims)], claim)
	}
	return nil
}
