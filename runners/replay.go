package runners

import (
	"errors"
	"maps"
	"math"

	"github.com/ratebench/ratebench/sim"
)

// A Trial is one sample, to be fitted and measured exactly as a run would do it.
type Trial struct{ w fitter }

// Replay returns the sample that a run with this seed draws as this replicate.
func Replay(m sim.Model, seed uint64, n, replicate int) *Trial {
	m.Truth, _ = sim.UnlabelTruth(m.Truth)
	m.Noise, _ = sim.UnlabelTruth(m.Noise)
	key, t := m.Key(seed, n, replicate), &Trial{fitter{seed: seed}}
	t.w.draw(&job{model: m, truthName: key.Truth, noiseName: key.Noise, n: n}, replicate)
	return t
}

// NewTrial returns the trial of a copy of x. If truth is nil, nothing can be
// measured, and oracles are told nothing. noise may be nil too.
func NewTrial(x []float64, truth, noise sim.Truth) (*Trial, error) {
	noise, _ = sim.UnlabelTruth(noise)
	s, err := sim.NewNoisySample(x, noise)
	if err != nil {
		return nil, err
	}
	truth, _ = sim.UnlabelTruth(truth)
	return &Trial{fitter{
		job: &job{model: sim.Model{Truth: truth}, n: len(x)}, sample: *s,
		scores: map[string]sim.Score{}, told: map[string]sim.Estimator{},
	}}, nil
}

// Sample returns the sample, or why it could not be drawn.
func (t *Trial) Sample() (*sim.Sample, error) { return &t.w.sample, t.w.drawErr }

// An Outcome is one estimator's fit in a trial.
type Outcome struct {
	Estimate sim.Estimate // nil if the fit failed
	Err      error        // why it failed
	Params   map[string]float64
	Encoded  string // Params, as a run stores them
	Flags    []string
	Scores   []Measurement // one for each metric
}

// A Measurement is the value of a metric, or NaN and why there is none.
type Measurement struct {
	Metric string
	Value  float64
	Err    error
}

// Failure returns the message that a run stores, which is empty if there is a value.
func (m Measurement) Failure() string {
	if m.Err == nil {
		return ""
	}
	return message(m.Err)
}

// Check refuses an oracle or a metric that does not apply to the truth.
func (t *Trial) Check(e sim.Estimator, metrics []sim.Metric) error {
	if len(metrics) > 0 && t.w.job.model.Truth == nil {
		return errors.New("a metric needs a truth")
	}
	f := t.fitOf(e)
	for _, m := range metrics {
		f.measures = append(f.measures, measure{name: m.Name(), metric: m})
	}
	return t.w.admit(f, e.Name(), "the truth")
}

func (t *Trial) fitOf(e sim.Estimator) *fit {
	e, _ = sim.UnlabelEstimator(e)
	if t.w.job.model.Truth == nil {
		e = struct{ sim.Estimator }{e} // no longer an oracle
	}
	return &fit{name: e.Name(), estimator: e}
}

// Fit fits e and measures the estimate. A panic in either becomes an error.
func (t *Trial) Fit(e sim.Estimator, metrics []sim.Metric) Outcome {
	o := Outcome{Encoded: "{}"}
	if o.Estimate, o.Err = t.w.estimate(t.fitOf(e), &o.Encoded); o.Err != nil {
		o.Estimate = nil
	}
	if p, ok := o.Estimate.(sim.Parametric); ok {
		o.Params = maps.Clone(p.Params())
	}
	for _, m := range metrics {
		s := Measurement{Metric: m.Name(), Err: o.Err}
		if s.Err == nil {
			s.Value, s.Err = t.w.score(&measure{name: s.Metric, metric: m}, o.Estimate)
		}
		if s.Err != nil {
			s.Value = math.NaN()
		}
		o.Scores = append(o.Scores, s)
	}
	o.Flags = t.w.sample.TakeFlags()
	return o
}
