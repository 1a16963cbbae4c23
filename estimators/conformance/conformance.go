// Package conformance checks that an estimator behaves as one should. Every
// estimator in the catalogue passes it; call it from a test of your own.
package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// Claims says what an estimator promises beyond, or short of, the usual.
type Claims struct {
	Shift  bool // shifting the data shifts the estimate
	Scale  bool // scaling the data about zero scales the estimate
	Signed bool // the estimate may be negative

	// Mass, if positive, says that the estimate's mass is not exactly 1, and by
	// how much it may differ on ordinary samples. On awkward ones it need only
	// be finite.
	Mass float64

	// Truth draws the test samples. The default is a gamma law, whose values
	// are positive.
	Truth sim.Truth

	// Noise, if not nil, is added to the test samples, which then declare it. It
	// is scaled with the data.
	Noise sim.Truth

	// Tolerance is the error allowed in the mass and, relative to the peak, in
	// equivariance. The default is 0.001.
	Tolerance float64
}

// Check returns an error that lists each way in which e falls short, or nil.
//
// On ordinary samples the fit must succeed, be finite and not negative, have
// mass 1, give the same bits when repeated and when run concurrently, and be
// equivariant where claimed. On awkward ones (one value, two, ties, a far
// outlier) it may instead fail with an error, but it may not panic.
//
// A sim.Oracle is given the truth before each fit, moved as the data are.
func Check(e sim.Estimator, claims Claims) error {
	if claims.Truth == nil {
		claims.Truth = truths.Gamma(3, 1)
	}
	if claims.Tolerance == 0 {
		claims.Tolerance = 1e-3
	}
	e, _ = sim.UnlabelEstimator(e)
	c := checker{e, claims}
	var errs []error
	note := func(sample string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s, %s: %w", e.Name(), sample, err))
		}
	}
	var x []float64
	for _, n := range []int{5000, 400, 30} {
		x = make([]float64, n)
		claims.Truth.Draw(x, sim.NewStream(sim.Key{Truth: claims.Truth.Name(), N: n}))
		if claims.Noise != nil {
			z := make([]float64, n)
			claims.Noise.Draw(z, sim.NewStream(sim.Key{Noise: claims.Noise.Name(), N: n}))
			floats.Add(x, z)
		}
		note(fmt.Sprintf("n = %d", n), c.ordinary(x))
	}
	if c.Mass > 0 {
		c.Mass = math.MaxFloat64
	}
	tied := slices.Repeat(x[:1], 6)
	for _, awkward := range []struct {
		name string
		x    []float64
	}{
		{"one value", x[:1]},
		{"two values", x[:2]},
		{"all values tied", tied},
		{"most values tied", append(slices.Clone(tied), x[1])},
		{"an outlier at 1e12", append(slices.Clone(x), 1e12)},
	} {
		if _, err := c.sound(awkward.x); !errors.As(err, new(failure)) {
			note(awkward.name, err)
		}
	}
	return errors.Join(errs...)
}

type checker struct {
	estimator sim.Estimator
	Claims
}

// A failure is an error that the estimator itself returned.
type failure struct{ error }

func (c checker) ordinary(x []float64) error {
	want, err := c.sound(x)
	if err != nil {
		return err
	}
	var again [3][]float64
	var errs [3]error
	var wg sync.WaitGroup
	for i := range again {
		wg.Go(func() { again[i], errs[i] = c.values(x, nil) })
	}
	wg.Wait()
	for i := range again {
		if errs[i] != nil || !slices.Equal(again[i], want) {
			return errors.Join(errors.New("fitting the same sample again gives another result"), errs[i])
		}
	}
	for _, move := range []struct {
		claimed      bool
		shift, scale float64
	}{{c.Shift, 1000.25, 1}, {c.Shift, -7.375, 1}, {c.Scale, 0, 0x1p-20}, {c.Scale, 0, 3e6}} {
		if move.claimed {
			if err := c.equivariant(x, want, move.shift, move.scale); err != nil {
				return fmt.Errorf("with the data times %g plus %g: %w", move.scale, move.shift, err)
			}
		}
	}
	return nil
}

func (c checker) equivariant(x, want []float64, shift, scale float64) error {
	truth := moved{c.Truth, shift, scale}
	c.Truth = truth
	if c.Noise != nil && scale != 1 {
		c.Noise = moved{c.Noise, 0, scale}
	}
	got, err := c.values(truth.forward(x), func(e sim.Estimate, _ *sim.Sample) error {
		if s, ok := e.(sim.Shaper); ok && s.Shape().Kind == sim.Atoms {
			scale = 1 // masses do not scale
		}
		return nil
	})
	if err != nil {
		return err
	}
	// A point may fall on either side of a jump, so the mean change counts.
	change := 0.0
	for i := range got {
		change += math.Abs(got[i]*scale-want[i]) / float64(len(got))
	}
	if peak := slices.Max(want); !(change <= c.Tolerance*peak) {
		return fmt.Errorf("the estimate changes by %.3g of its peak", change/peak)
	}
	return nil
}

// sound checks one fit's sign and mass, and returns its values.
func (c checker) sound(x []float64) ([]float64, error) {
	values, err := c.values(x, func(e sim.Estimate, s *sim.Sample) error {
		mass, err := metrics.Mass(e, s, c.Truth)
		if err == nil && !(math.Abs(mass-1) <= max(c.Mass, c.Tolerance)) {
			return fmt.Errorf("the mass is %.6g, not 1", mass)
		}
		return err
	})
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) || v < 0 && !c.Signed {
			return nil, fmt.Errorf("the density takes the value %g", v)
		}
	}
	return values, err
}

// values fits x, lets inspect (if not nil) see the fit, and returns its density
// on a grid that moves with the data, and at the middle observation.
func (c checker) values(x []float64, inspect func(sim.Estimate, *sim.Sample) error) (density []float64, err error) {
	defer func() {
		if r := recover(); r != nil {
			density, err = nil, fmt.Errorf("panic: %v", r)
		}
	}()
	s, err := sim.NewNoisySample(x, c.Noise)
	if err != nil {
		return nil, err
	}
	estimator := c.estimator
	if oracle, ok := estimator.(sim.Oracle); ok {
		if estimator, err = oracle.Given(c.Truth); err != nil {
			return nil, failure{err}
		}
	}
	e, err := estimator.Fit(s)
	if err != nil {
		return nil, failure{err}
	}
	if e == nil {
		return nil, errors.New("the fit returned neither an estimate nor an error")
	}
	lo, hi := s.Range()
	points := []float64{slices.Sorted(slices.Values(x))[len(x)/2]}
	for k := -500.0; k < 1500; k++ {
		points = append(points, lo+(hi-lo)*(k+0.382)/1000)
	}
	density = make([]float64, len(points))
	e.Density(density, points)
	if inspect != nil {
		err = inspect(e, s)
	}
	return density, err
}
