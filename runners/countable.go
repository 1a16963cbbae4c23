package runners

import (
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
	"github.com/ratebench/ratebench/sim/truths"
)

// noteCountable records which estimators could work from counts, in each scenario
// of values that makes claims. Reports read only the store, and suggest counts
// for an open claim. Each estimator is tried on one small sample.
func (p *Plan) noteCountable() {
	var w fitter
	for i := range p.request {
		s := &p.request[i]
		if s.Counts || s.Countable != nil || !slices.ContainsFunc(s.Claims, store.Claim.Asymptotic) {
			continue
		}
		st := p.studies[s.Name]
		model := sim.Model{Truth: st.truths.byName[s.Truths[0].Name], Noise: st.noises.byName[s.Noise.Name], Counts: true}
		if model.Noise != nil {
			model.Truth = truths.Normal(0, 1) // another may take a second to convolve
		}
		w.draw(&job{scenario: s.Name, model: model, truthName: model.Truth.Name(), noiseName: s.Noise.Name, n: trialSize}, 1)
		for _, e := range s.Estimators {
			f := &fit{name: e.Name, estimator: st.estimators.byName[e.Name]}
			if _, isScript := f.estimator.(sim.External); isScript {
				continue
			}
			estimate, err := w.estimate(f, new(string))
			for _, m := range s.Metrics {
				if err == nil && !m.InProfile {
					_, err = w.score(&measure{name: m.Name, metric: st.metrics.byName[m.Name]}, estimate)
				}
			}
			if err == nil {
				s.Countable = append(s.Countable, e.Name)
			}
		}
	}
}
