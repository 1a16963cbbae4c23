package runners

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ratebench/ratebench/internal/memory"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/store"
)

const trialSize = 256

// Check refuses a size that cannot fit in memory, and a pairing that cannot
// apply, such as the L1 error of an ECDF. It tries each pairing once, on a
// small sample. Counts are tried at their largest size too, since that decides
// whether they can keep the accuracy. Run calls it unless it has passed.
func (p *Plan) Check() error {
	if p.checked {
		return nil
	}
	if _, err := p.workersInMemory(); err != nil {
		return err
	}
	if err := p.CheckNames(); err != nil {
		return err
	}
	small, large := FitSet{}, FitSet{}
	add := func(trials FitSet, s store.Scenario, n int) {
		s.Sizes = []int{n}
		for cell := range store.Replicates([]store.Scenario{s}) {
			trials[cell] = []bool{true}
		}
	}
	for _, s := range p.request {
		add(small, s, min(s.Sizes[0], trialSize))
		if s.Counts {
			add(large, s, slices.Max(s.Sizes))
		}
	}
	var w fitter
	scripts := map[scriptTrial]bool{}
	for _, j := range slices.Concat(p.jobs(small), p.jobs(large)) {
		if err := p.try(&w, j, scripts); err != nil {
			return fmt.Errorf("scenario %s: %w", j.scenario, err)
		}
	}
	p.checked = true
	return nil
}

// A scriptTrial is all that decides whether an external estimator applies. Each
// is tried once, not on every truth, since a script may take its whole timeout.
type scriptTrial struct {
	scenario, estimator string
	counts, discrete    bool
}

var errTried = errors.New("it was tried on another truth")

func (p *Plan) try(w *fitter, j *job, scripts map[scriptTrial]bool) error {
	st := p.studies[j.scenario]
	truth := st.truths.labels[j.truthName]
	if w.draw(j, 1); errors.Is(w.drawErr, errors.ErrUnsupported) {
		return w.drawErr
	}
	at := ""
	if j.model.Counts && j.n > trialSize {
		at = fmt.Sprintf(" at n = %d", j.n)
	}
	for _, f := range j.fits {
		estimator := st.estimators.labels[f.name]
		if err := w.admit(&f, estimator, "truth "+truth); err != nil {
			return err
		}
		trial := scriptTrial{j.scenario, f.name, j.model.Counts, j.model.Truth.Shape().Kind == sim.Atoms}
		estimate, fitErr := sim.Estimate(nil), errTried
		if !scripts[trial] {
			estimate, fitErr = w.estimate(&f, new(string))
			_, scripts[trial] = f.estimator.(sim.External)
		}
		if errors.Is(fitErr, memory.ErrShort) {
			return fmt.Errorf("estimator %s on truth %s%s: %w", estimator, truth, at, fitErr)
		}
		if errors.Is(fitErr, errors.ErrUnsupported) {
			return fmt.Errorf("estimator %s does not apply to truth %s%s: %w", estimator, truth, at, fitErr)
		}
		for _, m := range f.measures {
			// Every distance applies to an opaque density, and trying one may be slow.
			_, isDistance := m.metric.(metrics.Distance)
			if _, declared := estimate.(sim.Shaper); fitErr != nil || isDistance && !declared && !trial.counts && !trial.discrete {
				continue
			}
			if _, err := w.score(&m, estimate); errors.Is(err, errors.ErrUnsupported) {
				return fmt.Errorf("metric %s does not apply to estimator %s%s: %w", m.name, estimator, at, err)
			}
		}
	}
	return nil
}
