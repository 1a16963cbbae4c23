package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/scenarios/catalog"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/store"
)

// parseRate reads [ESTIMATOR=]EXPONENT.
func parseRate(text string, estimators []sim.Estimator) (claim sim.Rate, err error) {
	cut := strings.LastIndex(text, "=")
	if claim.Exponent, err = spec.ParseNumber(text[cut+1:]); err != nil {
		return claim, fmt.Errorf("--claim-rate %s: the exponent %w", text, err)
	}
	claim.Estimator = text[:max(cut, 0)]
	// The estimator may be spelt otherwise than in --estimator.
	if e, err := catalog.Estimator(claim.Estimator); err == nil && strings.Contains(claim.Estimator, ":") {
		isLabel := func(o sim.Estimator) bool { _, label := sim.UnlabelEstimator(o); return label == claim.Estimator }
		if !slices.ContainsFunc(estimators, isLabel) && slices.ContainsFunc(estimators, func(o sim.Estimator) bool { return o.Name() == e.Name() }) {
			claim.Estimator = e.Name()
		}
	}
	return claim, nil
}

const beatsHelp = "claim a smaller error at every size, as `WINNER[,LOSER]`; without a loser, than every other estimator (repeats)"

// addBeats gives s a claim for each WINNER[,LOSER]. Names may hold commas too, so
// the text is cut at the one that leaves an estimator on each side.
func addBeats(s *sim.Scenario, texts []string) error {
	var known []store.Named
	for _, e := range s.Estimators {
		if e, label := sim.UnlabelEstimator(e); e != nil {
			known = append(known, store.Named{Name: e.Name(), Label: cmp.Or(label, e.Name())})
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
		s.Claims = append(slices.Clip(s.Claims), claim)
	}
	return nil
}
