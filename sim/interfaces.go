package sim

// An Estimate is a fitted density. One goroutine uses it at a time.
type Estimate interface {
	// Density sets dst[i] to the density at x[i]. It leaves x as it is.
	// The slices are equally long and do not overlap.
	Density(dst, x []float64)
}

// A Truth is a known law. Workers share it, so its methods must be safe for
// concurrent use.
type Truth interface {
	// Name is canonical: it keys random streams and stored results, so laws
	// that differ must differ in name.
	Name() string
	Estimate
	CDFer
	Shaper
	// Draw fills dst with independent values, using no randomness but src.
	Draw(dst []float64, src *Stream)
}

// An Estimator fits a density to a sample. Workers share it, so Fit must be
// safe for concurrent use.
type Estimator interface {
	// Name is canonical: it keys stored results.
	Name() string
	// Fit returns the estimate, which may go on reading s. An error is a failed
	// fit, or "does not apply" if it wraps errors.ErrUnsupported.
	Fit(s *Sample) (Estimate, error)
}

// A Metric measures estimates against a truth.
type Metric interface {
	// Name is canonical: it keys stored results.
	Name() string
	// For prepares to measure against t. Each worker calls it for itself, so
	// the Score may cache without locks.
	For(t Truth) (Score, error)
}

// A Score measures one estimate, fitted to s. The sample shows where an
// estimate that is no Shaper has its mass; for a Shaper it may be nil.
// An infinite result is a value. An error is a failed fit, or "does not apply"
// if it wraps errors.ErrUnsupported.
type Score func(e Estimate, s *Sample) (float64, error)

// An Oracle is an estimator that may need to be told the truth: a benchmark, not
// a method. A run fits what Given returns, and stores it under the oracle's name.
type Oracle interface {
	// Given returns the estimator for samples from t, which is the receiver if its
	// options need no truth. Each worker calls it for itself, so the result may
	// cache without locks.
	Given(t Truth) (Estimator, error)
}

// A CDFer is a truth or an estimate that knows its distribution function.
type CDFer interface {
	// CDF sets dst[i] to the probability of (-∞, x[i]].
	CDF(dst, x []float64)
}

// A LogDensitier is a truth or an estimate whose log density stays exact where
// the density underflows. KL and Pearson divergences depend on such tails.
type LogDensitier interface {
	LogDensity(dst, x []float64)
}

// A Shaper is a truth or an estimate that declares where it needs care.
type Shaper interface {
	// Shape returns slices that the caller must not change.
	Shape() Shape
}

// An Approximator is an estimate that may have a cheaper stand-in.
type Approximator interface {
	// Approximation returns an estimate so close that the integrals which do not
	// depend on far tails move by about 0.1% at most; if pointwise is set, so does
	// the largest error. It may return the estimate itself.
	Approximation(pointwise bool) Estimate
}

// A Gridded estimate has its values on a grid so fine that plain sums serve as
// integrals: for a normal bump, four nodes to a standard deviation. The grid
// has no runs if the estimate cannot give one.
type Gridded interface {
	Grid() Grid
}

// A Parametric truth or estimate has named parameters. Those of an estimate
// are stored with each fit.
type Parametric interface {
	Params() map[string]float64
}

// A Validator is a truth, an estimator or a metric that can check its own
// options. A run does so before any work.
type Validator interface {
	Validate() error
}

// Validate checks the options of v if it is a Validator.
func Validate[T any](v T) error {
	if v, ok := any(v).(Validator); ok {
		return v.Validate()
	}
	return nil
}

// A Squarer is a metric that may be on a squared scale, like ISE. Its slopes
// are twice as steep, and so is the margin of claims about them.
type Squarer interface {
	Squared() bool
}

// A Signer is a metric that may be a signed error, summarised as bias,
// variance and root mean square.
type Signer interface {
	Signed() bool
}
