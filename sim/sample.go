package sim

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/counts"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/vec"
)

// A Sample is a set of finite observations. It never lends its memory, so no
// fit can harm another, and each view depends on its arguments alone, not on
// who asked before. One goroutine uses it at a time.
//
// Only Values, Batches and Sorted need the observations themselves. For a sample
// of counts they fail with errors.ErrUnsupported, so an estimator should prefer
// the other views. A view that cannot fit in memory panics, with an error that a
// run stores as the fit's failure.
type Sample struct {
	x        []float64
	tree     *counts.Tree // in place of x, for a sample of counts
	noise    Truth
	mean, sd float64
	ranks    order.Statistics
	cells    []vec.Cell // scratch for Lattice
	batch    []float64  // scratch for Batches

	key       Key
	estimator string
	stream    Stream
	streaming bool // whether stream is that of estimator
	flags     []string
}

// NewSample returns a sample that holds a copy of x.
func NewSample(x []float64) (*Sample, error) { return NewNoisySample(x, nil) }

// NewNoisySample is NewSample for values that were observed with an additive
// error of known law.
func NewNoisySample(x []float64, noise Truth) (*Sample, error) {
	s := &Sample{x: slices.Clone(x), noise: noise, key: Key{N: len(x)}}
	if err := s.describe(); err != nil {
		return nil, err
	}
	return s, nil
}

// Redraw makes s the sample with this key, reusing its memory. It is for
// runners: estimates fitted to s before must not be used afterwards.
func (s *Sample) Redraw(m Model, key Key) error {
	if key.N < 1 {
		return errEmpty
	}
	s.key, s.noise = key, m.Noise
	s.BeginFit("")
	if m.Counts {
		return s.drawCounts(m, key)
	}
	s.x, s.tree = slices.Grow(s.x[:0], key.N)[:key.N], nil
	s.stream.reset(key, "")
	m.Truth.Draw(s.x, &s.stream)
	if m.Noise != nil {
		for part := range slices.Chunk(s.x, 1024) {
			s.batch = slices.Grow(s.batch[:0], len(part))[:len(part)]
			m.Noise.Draw(s.batch, &s.stream)
			for i, z := range s.batch {
				part[i] += z
			}
		}
	}
	return s.describe()
}

// Noise returns the law of the error that was added to each value, or nil.
func (s *Sample) Noise() Truth { return s.noise }

var errEmpty = errors.New("the sample is empty")

// describe checks the values and takes their moments, nearly always in one pass.
func (s *Sample) describe() error {
	if len(s.x) == 0 {
		return errEmpty
	}
	n, shift, scale := float64(len(s.x)), s.x[0], 1.0
	sums := vec.Summarize(s.x, shift, scale)
	span := sums.Max - sums.Min
	extreme := span != 0 && !(1e-100 < span && span < 1e100)
	if extreme || math.IsNaN(sums.Sum) {
		if i := slices.IndexFunc(s.x, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }); i >= 0 {
			return fmt.Errorf("value %d of the sample is %v", i+1, s.x[i])
		}
		if math.IsInf(span, 0) {
			return fmt.Errorf("the sample's range, %g to %g, overflows", sums.Min, sums.Max)
		}
		// Squares would overflow or underflow.
		scale = math.Ldexp(1, min(-math.Ilogb(span), 1000))
		sums = vec.Summarize(s.x, shift, scale)
	}
	if sums.Sum*sums.Sum/n > 0.99*sums.Squares {
		// The first value is an outlier, and the variance would cancel.
		shift += sums.Sum / n / scale
		sums = vec.Summarize(s.x, shift, scale)
	}
	s.mean, s.sd = shift+sums.Sum/n/scale, 0
	if n > 1 {
		s.sd = math.Sqrt((sums.Squares-sums.Sum*sums.Sum/n)/(n-1)) / scale
	}
	s.ranks.Reset(s.x, sums.Min, sums.Max)
	return nil
}

// Len returns the number of observations.
func (s *Sample) Len() int {
	if s.Counted() {
		return s.tree.Len()
	}
	return len(s.x)
}

// Moments returns the mean and the standard deviation, with divisor n-1.
// The standard deviation of one value is 0.
func (s *Sample) Moments() (mean, sd float64) {
	if s.sd == unknown {
		s.mean, s.sd = s.tree.Moments()
	}
	return s.mean, s.sd
}

// Range returns the least and the greatest value.
func (s *Sample) Range() (lo, hi float64) {
	if s.Counted() {
		return s.tree.Range()
	}
	return s.ranks.Range()
}

// Quantile returns the p-quantile as R and NumPy define it by default (type 7).
// It panics unless 0 ≤ p ≤ 1.
func (s *Sample) Quantile(p float64) float64 {
	if s.Counted() {
		return s.countedQuantile(p)
	}
	return s.ranks.Quantile(p)
}

// Values appends the observations to dst[:0], in the order drawn.
func (s *Sample) Values(dst []float64) ([]float64, error) {
	if s.Counted() {
		return nil, errNoValues
	}
	return append(dst[:0], s.x...), nil
}

// Batches passes the observations to visit in the order drawn, a few at a time,
// in a copy that visit may change but not keep. For a pass or two over a large
// sample it is faster than Values.
func (s *Sample) Batches(visit func(x []float64)) error {
	if s.Counted() {
		return errNoValues
	}
	for part := range slices.Chunk(s.x, 1024) {
		s.batch = append(s.batch[:0], part...)
		visit(s.batch)
	}
	return nil
}

// Sorted appends the observations to dst[:0], in ascending order.
func (s *Sample) Sorted(dst []float64) ([]float64, error) {
	if s.Counted() {
		return nil, errNoValues
	}
	return append(dst[:0], s.ranks.Sorted()...), nil
}

// BeginFit is for runners: it makes Rand the stream of the named estimator,
// and drops the flags.
func (s *Sample) BeginFit(estimator string) {
	s.estimator, s.streaming, s.flags = estimator, false, nil
}

// Flag notes something unusual about the fit in progress, such as a fallback,
// in a few words. Runs store flags with the fit, and reports count them.
func (s *Sample) Flag(flag string) {
	if !slices.Contains(s.flags, flag) {
		s.flags = append(s.flags, flag)
	}
}

// TakeFlags returns the flags raised since BeginFit or the last TakeFlags.
func (s *Sample) TakeFlags() []string {
	flags := s.flags
	s.flags = nil
	return flags
}

// Rand returns the stream that an estimator should use for its own randomness.
// It depends on the sample's key and the estimator's name alone.
func (s *Sample) Rand() *Stream {
	if !s.streaming {
		s.stream.reset(s.key, "fit "+s.estimator)
		s.streaming = true
	}
	return &s.stream
}
