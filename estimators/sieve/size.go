package sieve

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode"

	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// A Size is a number of knots or of basis functions, if positive, or else a rule
// that chooses one.
type Size int

const (
	AIC    Size = 0  // each parameter costs 1 in log-likelihood
	BIC    Size = -1 // each costs log(n)/2
	Oracle Size = -2 // the size whose estimate is nearest to the truth
)

var sizeRules = map[Size]string{AIC: "aic", BIC: "bic", Oracle: "oracle"}

// The flags that a search for a size may raise.
const (
	flagLargest = "the size is the largest searched"
	flagFailed  = "a trial size failed"
)

// maxSize limits knots and basis functions alike.
const maxSize = 100

func (z Size) String() string { return cmp.Or(sizeRules[z], strconv.Itoa(int(z))) }

func init() {
	spec.Register(func(text string, choices []string) (Size, error) {
		for z, name := range sizeRules {
			if text == name {
				return z, nil
			}
		}
		if k, err := strconv.Atoi(text); err == nil && k > 0 {
			return Size(k), nil
		}
		if unicode.IsLetter(rune(text[0])) {
			return 0, spec.Unknown("rule", text, choices)
		}
		return 0, fmt.Errorf("%q is not a positive whole number", text)
	})
}

// isCriterion reports whether z judges sizes by the data.
func (z Size) isCriterion() bool { return z == AIC || z == BIC }

// price returns what one parameter adds to minus the mean log-likelihood.
func (z Size) price(n int) float64 {
	if z == BIC {
		return math.Log(float64(n)) / float64(2*n)
	}
	return 1 / float64(n)
}

// A sizing holds the options that bear on a size.
type sizing struct {
	key    string
	size   Size
	least  int
	most   *int // the option, or nil
	metric tuning.Metric
	score  sim.Score // the oracle's, once it has been given the truth
}

func (z sizing) validate() error {
	_, isRule := sizeRules[z.size]
	switch {
	case !isRule && (int(z.size) < z.least || z.size > maxSize):
		return fmt.Errorf("%s must be from %d to %d, not %d", z.key, z.least, maxSize, z.size)
	case z.most != nil && !isRule:
		return fmt.Errorf("max limits a search, but %s is fixed", z.key)
	case z.most != nil && (*z.most < z.least || *z.most > maxSize):
		return fmt.Errorf("max must be from %d to %d, not %d", z.least, maxSize, *z.most)
	case z.metric == "" || z.metric == "l1":
		return nil
	case z.size != Oracle:
		return fmt.Errorf("metric=%s applies only to %s=oracle", z.metric, z.key)
	}
	_, err := z.metric.Parse()
	return err
}

// given returns the oracle's score for t, or nil for any other size.
func (z sizing) given(t sim.Truth) (sim.Score, error) {
	if z.size != Oracle {
		return nil, nil
	}
	metric, err := z.metric.Parse()
	if err != nil {
		return nil, err
	}
	return metric.For(t)
}

// A sized is the fit at one size.
type sized struct {
	sim.Estimate
	objective  float64 // minus the mean log-likelihood, but for a constant
	parameters int
}

// A search runs through the sizes in ascending order. Past surely it goes on
// only while the best is in the last third of those tried.
type search struct {
	surely, most int
	few          bool // it tries only 5, 6, 7 and 8 eighths of most
}

// failuresInARow end a search, since larger sizes are mostly harder to fit.
const failuresInARow = 6

// choose returns the estimate at the fixed size, or at the best one with its score.
func (z sizing) choose(s *sim.Sample, within search, fit func(size int) (sized, error)) (_ sim.Estimate, score float64, _ error) {
	if z.size > 0 {
		f, err := fit(int(z.size))
		return f.Estimate, 0, err
	}
	if z.size == Oracle && z.score == nil {
		return nil, 0, sim.Unsupported("%s=oracle needs to be given the truth", z.key)
	}
	if z.most != nil {
		within.most = *z.most
	}
	var best sim.Estimate
	var failure error
	least, bestSize, lastFitted := math.Inf(1), within.most, z.least-1
	stride := 1
	if within.few {
		stride = max(within.most/8, 1)
		lastFitted = max(within.most-3*stride, z.least) - stride
	}
	for k := lastFitted + stride; k <= within.most && k <= lastFitted+failuresInARow*stride && (k <= within.surely || 2*k <= 3*bestSize); k += stride {
		f, err := fit(k)
		value := f.objective + float64(f.parameters)*z.size.price(s.Len())
		if err == nil && z.size == Oracle {
			value, err = z.score(f.Estimate, s)
			value = math.Abs(value)
		}
		if errors.Is(err, errors.ErrUnsupported) {
			return nil, 0, err
		} else if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		// Rounding must not decide between two equal fits.
		if lastFitted = k; best == nil || value < least-1e-9*z.size.price(s.Len()) {
			best, least, bestSize = f.Estimate, value, k
		}
	}
	if best == nil {
		return nil, 0, failure
	}
	if failure != nil {
		s.Flag(flagFailed)
	}
	if bestSize == within.most {
		s.Flag(flagLargest)
	}
	return best, least, nil
}
