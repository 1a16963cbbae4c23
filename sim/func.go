package sim

import "errors"

// Func makes an Estimator of fit, which returns the estimated density. fit gets
// its own copy of the sample, which it may change and keep. Several workers
// call it at once.
func Func(name string, fit func(x []float64) (func(float64) float64, error)) Estimator {
	return funcEstimator{name, fit}
}

type funcEstimator struct {
	name string
	fit  func([]float64) (func(float64) float64, error)
}

func (f funcEstimator) Name() string { return f.name }

func (f funcEstimator) Validate() error {
	if f.fit == nil {
		return errors.New("the fit function is nil")
	}
	return nil
}

func (f funcEstimator) Fit(s *Sample) (Estimate, error) {
	x, err := s.Values(nil)
	if err != nil {
		return nil, err
	}
	density, err := f.fit(x)
	if err != nil {
		return nil, err
	}
	if density == nil {
		return nil, errors.New("the fit returned neither a density nor an error")
	}
	return DensityFunc(density), nil
}

// A DensityFunc is an Estimate given by a plain function.
type DensityFunc func(x float64) float64

// Density sets dst[i] to f(x[i]).
func (f DensityFunc) Density(dst, x []float64) {
	for i, v := range x {
		dst[i] = f(v)
	}
}
