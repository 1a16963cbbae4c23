package script

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// A fit is one call of a script's fit, which can be made again with the same result.
type fit struct {
	pool   *pool
	sample *sim.Sample
	args   []string
	seed   uint32
	spent  time.Duration // waiting for the script
}

func newFit(p *pool, s script, sample *sim.Sample) *fit {
	// R takes a seed of 31 bits.
	return &fit{pool: p, sample: sample, args: arguments(s.args, sample.Noise()), seed: uint32(sample.Rand().Uint64() >> 33)}
}

// first returns the estimate.
func (f *fit) first() (sim.Estimate, error) {
	s, _, err := f.pool.take(f)
	if err != nil {
		return nil, err
	}
	defer f.pool.leave(s)
	reply, err := f.send(s)
	if err != nil {
		return nil, err
	}
	return f.estimate(reply)
}

// probes is the number of observations at which a function is tried at once.
const probes = 3

// send has the process in s do the fit.
func (f *fit) send(s *seat) (message, error) {
	x, err := f.sample.Values(s.process.values)
	if err != nil {
		return message{}, err
	}
	s.process.values = slices.Insert(x, 0, float64(f.seed), x[0], x[len(x)/2], x[len(x)-1])
	return f.pool.call(s, f, message{kindFit, s.process.values, f.args})
}

// estimate reads the reply to a fit.
func (f *fit) estimate(reply message) (sim.Estimate, error) {
	if len(reply.numbers) < len(reply.fields) {
		return nil, errGarbled
	}
	o, rest := outcome{map[string]float64{}, f.spent}, reply.numbers[len(reply.fields):]
	for i, name := range reply.fields {
		o.params[name] = reply.numbers[i]
	}
	switch {
	case reply.kind == kindGrid && len(rest)%2 == 0:
		rest = slices.Clone(rest)
		g, err := newGrid(rest[:len(rest)/2], rest[len(rest)/2:], o)
		if err != nil {
			return nil, err
		}
		if math.Abs(g.mass()-1) > 0.01 {
			f.sample.Flag("mass is not 1")
		}
		return g, nil
	case reply.kind != kindFunction || len(rest) != probes+1:
		return nil, errGarbled
	case math.Abs(rest[1]-rest[probes]) > 0.05*max(slices.Max(rest), -slices.Min(rest)):
		// It may, say, spread its own grid over the points, or scale by their sum.
		return nil, fmt.Errorf("the density function gives %g or %g at one point, depending on the others that it is given; it must be vectorised (see %s)",
			rest[1], rest[probes], f.pool.source.language.vectorise)
	}
	return &function{fit: f, outcome: o}, nil
}

// An outcome is what both kinds of estimate know of their fit.
type outcome struct {
	params map[string]float64
	took   time.Duration
}

func (o outcome) Params() map[string]float64 { return o.params }
func (o outcome) FitTime() time.Duration     { return o.took }

// A function is an estimate that a process evaluates.
type function struct {
	*fit
	outcome
	err error
}

var _ sim.Fallible = (*function)(nil)

func (f *function) Density(dst, x []float64) {
	// Scripts often make a matrix of points by observations, which this keeps
	// near 32 MB as long as it can.
	batch := min(max(1<<22/f.sample.Len(), 16), 1<<16)
	for len(x) > 0 && f.err == nil {
		n := min(batch, len(x))
		if f.err = f.evaluate(dst[:n], x[:n]); f.err == nil {
			dst, x = dst[n:], x[n:]
		}
	}
	numeric.FillNaN(dst)
}

func (f *function) TakeErr() (err error) {
	err, f.err = f.err, nil
	return err
}

func (f *fit) evaluate(dst, x []float64) error {
	if f.spent >= f.pool.limits.Timeout {
		return f.pool.timedOut()
	}
	s, fitted, err := f.pool.take(f)
	if err != nil {
		return err
	}
	defer f.pool.leave(s)
	if !fitted {
		spent := f.spent
		if reply, err := f.send(s); err != nil || reply.kind != kindFunction {
			s.process.end(0) // it does not hold the estimate
			return cmp.Or(err, errors.New("fitting the same sample again gives another result"))
		}
		f.spent = spent
	}
	reply, err := f.pool.call(s, f, message{kind: kindEvaluate, numbers: x})
	if err != nil {
		return err
	}
	if reply.kind != kindValues || len(reply.numbers) != len(x) {
		return s.process.broken(errGarbled)
	}
	copy(dst, reply.numbers)
	return nil
}
