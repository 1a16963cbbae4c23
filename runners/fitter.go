package runners

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ratebench/ratebench/internal/memory"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A fitter turns samples into rows, reusing its memory. A failure or a panic in
// a truth, an estimator or a metric goes into the rows that it affects.
type fitter struct {
	seed uint64

	job       *job
	replicate int
	sample    sim.Sample
	drawErr   error

	scores map[string]sim.Score     // by metric, for the job's truth
	told   map[string]sim.Estimator // oracles by name, given the job's truth
	keys   []string
	text   []byte
}

// draw turns to one replicate of j.
func (w *fitter) draw(j *job, replicate int) {
	if w.job == nil || w.job.scenario != j.scenario || w.job.truthName != j.truthName {
		w.scores, w.told = map[string]sim.Score{}, map[string]sim.Estimator{}
	}
	w.job, w.replicate = j, replicate
	w.drawErr = guard(func() error {
		return w.sample.Redraw(j.model, sim.Key{Seed: w.seed, Truth: j.truthName, Noise: j.noiseName, N: j.n, Replicate: replicate})
	})
}

// fit appends a row for each measure of f that wants the current replicate.
func (w *fitter) fit(rows []store.Row, f *fit) []store.Row {
	row := store.Row{
		Scenario: w.job.scenario, Truth: w.job.truthName, Noise: w.job.noiseName, Source: store.Source(w.job.model.Counts), Estimator: f.name,
		N: int64(w.job.n), Replicate: int64(w.replicate), Parameters: "{}",
	}
	start := time.Now()
	estimate, fitErr := w.estimate(f, &row.Parameters)
	elapsed := time.Since(start)
	row.Seconds = float32(elapsed.Seconds())
	if timed, ok := estimate.(sim.Timed); ok && fitErr == nil {
		row.Seconds = float32(timed.FitTime().Seconds())
	}
	flags := w.sample.TakeFlags()
	for i := range f.measures {
		m := &f.measures[i]
		if !m.wants(w.replicate) {
			continue
		}
		err := fitErr
		if err == nil {
			row.Value, err = w.score(m, estimate)
		}
		row.Metric, row.Failure = m.name, ""
		if err != nil {
			row.Value, row.Failure = math.NaN(), message(err)
		}
		row.Flags = strings.ToValidUTF8(strings.Join(slices.Concat(flags, w.sample.TakeFlags()), store.FlagSeparator), "?")
		before := elapsed
		elapsed = time.Since(start)
		row.MetricSeconds = float32((elapsed - before).Seconds())
		rows = append(rows, row)
	}
	return rows
}

func (w *fitter) estimate(f *fit, parameters *string) (e sim.Estimate, err error) {
	w.sample.BeginFit(f.name)
	if w.drawErr != nil {
		return nil, fmt.Errorf("drawing the sample: %w", w.drawErr)
	}
	err = guard(func() (err error) {
		estimator, err := w.tell(f)
		if err != nil {
			return err
		}
		if e, err = estimator.Fit(&w.sample); err != nil {
			return err
		}
		if e == nil {
			return errors.New("the fit returned neither an estimate nor an error")
		}
		if p, ok := e.(sim.Parametric); ok {
			*parameters = w.encode(p.Params())
		}
		return nil
	})
	return e, err
}

// tell returns f's estimator, given the job's truth if it is an oracle.
func (w *fitter) tell(f *fit) (e sim.Estimator, err error) {
	oracle, ok := f.estimator.(sim.Oracle)
	if !ok {
		return f.estimator, nil
	}
	if e = w.told[f.name]; e == nil {
		if e, err = oracle.Given(w.job.model.Truth); err == nil {
			w.told[f.name] = e
		}
	}
	return e, err
}

func (w *fitter) score(m *measure, e sim.Estimate) (value float64, err error) {
	err = guard(func() (err error) {
		score, err := w.prepare(m)
		if err != nil {
			return err
		}
		if value, err = score(e, &w.sample); err == nil && math.IsNaN(value) {
			return errors.New("the error is NaN")
		}
		return err
	})
	// Why the estimate gave NaN says more than what the metric made of it.
	if fallible, ok := e.(sim.Fallible); ok {
		err = cmp.Or(fallible.TakeErr(), err)
	}
	return value, err
}

func (w *fitter) prepare(m *measure) (score sim.Score, err error) {
	if score = w.scores[m.name]; score == nil {
		if score, err = m.metric.For(w.job.model.Truth); err == nil {
			w.scores[m.name] = score
		}
	}
	return score, err
}

// admit refuses an oracle, or a metric of it, that does not apply to the job's
// truth. The error calls them by these words.
func (w *fitter) admit(f *fit, estimator, truth string) error {
	if err := guard(func() error { _, err := w.tell(f); return err }); err != nil {
		return fmt.Errorf("estimator %s does not apply to %s: %w", estimator, truth, err)
	}
	for _, m := range f.measures {
		if err := guard(func() error { _, err := w.prepare(&m); return err }); err != nil {
			return fmt.Errorf("metric %s does not apply to %s: %w", m.name, truth, err)
		}
	}
	return nil
}

// guard returns f's error, or its panic as one.
func guard(f func() error) (err error) {
	defer func() {
		r := recover()
		if short, ok := r.(error); ok && errors.Is(short, memory.ErrShort) {
			err = short
		} else if r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return f()
}

// message returns err's text, fit to be stored: valid, short and never empty.
func message(err error) string {
	const longest = 1000
	text := err.Error()
	if text == "" {
		return "failed with no message"
	}
	text = strings.ToValidUTF8(text[:min(len(text), longest)], "?")
	if errors.Is(err, sim.ErrTransient) || errors.Is(err, memory.ErrShort) {
		text += store.TransientNote
	}
	return text
}

// encode returns params as a JSON object, with null for what JSON cannot hold.
// encoding/json would cost a third as much as a small fit.
func (w *fitter) encode(params map[string]float64) string {
	w.keys = w.keys[:0]
	for key := range params {
		w.keys = append(w.keys, key)
	}
	slices.Sort(w.keys)
	b := append(w.text[:0], '{')
	for i, key := range w.keys {
		if i > 0 {
			b = append(b, ',')
		}
		if strings.ContainsFunc(key, func(r rune) bool { return r < 'a' || r > 'z' }) {
			quoted, _ := json.Marshal(key) // a string cannot fail
			b = append(append(b, quoted...), ':')
		} else {
			b = append(append(append(b, '"'), key...), '"', ':')
		}
		if v := params[key]; math.IsNaN(v) || math.IsInf(v, 0) {
			b = append(b, "null"...)
		} else {
			b = strconv.AppendFloat(b, v, 'g', -1, 64)
		}
	}
	w.text = append(b, '}')
	return string(w.text)
}
