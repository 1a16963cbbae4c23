package bandwidth

import (
	"math"

	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// A roughness estimates the integrals of squared derivatives of the density,
// for the sample measured in units of unit.
//
// Each estimate is a sum over all pairs of values. It is taken from the binned
// sample's autocorrelation, at a step that follows the pilot bandwidth, so an
// outlier or a narrow peak costs no accuracy.
type roughness struct {
	sample *sim.Sample
	unit   float64
	origin float64             // a node; nodes that move with the data keep the rules equivariant
	levels map[int]*pairCounts // by the base-4 logarithm of the step
	err    error               // the first error met
}

// pairCounts holds the share of all n² pairs that lie each number of steps apart.
type pairCounts struct {
	lags   [maxLag]float64
	remote float64 // the share of pairs of equal remote values
}

const (
	// A pilot bandwidth spans from minSteps to 4·minSteps steps.
	minSteps = 6
	maxLag   = 4 * minSteps * pilotReach

	// pilotReach is where the pilot kernel is cut, in bandwidths. Its sixth
	// derivative is below 1e-9 of its peak there.
	pilotReach = 8
)

func newRoughness(s *sim.Sample, unit float64) *roughness {
	return &roughness{sample: s, unit: unit, origin: s.Quantile(0.25), levels: map[int]*pairCounts{}}
}

// of returns the mean over all pairs i, j of (-1)^k φ_a^(2k)(X_i - X_j), which
// estimates ∫(f^(k))². k is 1, 2 or 3. After an error it returns NaN.
func (r *roughness) of(k int, a float64) float64 {
	if r.err == nil {
		r.err = check(a * r.unit)
	}
	if r.err != nil {
		return math.NaN()
	}
	level := math.Ilogb(a/minSteps) >> 1
	step := math.Ldexp(1, 2*level)
	pairs := r.pairs(level, step)

	// Binning has already spread each difference by a variance of step²/2.
	narrower := math.Sqrt(a*a - step*step/2)
	du := step / narrower
	ratio := math.Exp(-du * du / 2)
	decay, weight := ratio*ratio, 1.0
	sum := pairs.lags[0] * signedHermite(k, 0)
	for lag := 1; lag < min(maxLag, int(pilotReach/du)); lag++ {
		weight *= ratio
		ratio *= decay
		u := float64(lag) * du
		sum += 2 * pairs.lags[lag] * weight * signedHermite(k, u*u)
	}
	order := float64(2*k + 1)
	return (sum/math.Pow(narrower, order) + pairs.remote*signedHermite(k, 0)/math.Pow(a, order)) / (math.Sqrt2 * math.SqrtPi)
}

// signedHermite returns (-1)^k He_2k(u), given v = u².
func signedHermite(k int, v float64) float64 {
	switch k {
	case 1:
		return 1 - v
	case 2:
		return 3 + v*(v-6)
	}
	return 15 - v*(45+v*(v-15))
}

func (r *roughness) pairs(level int, step float64) *pairCounts {
	if p, ok := r.levels[level]; ok {
		return p
	}
	p := new(pairCounts)
	r.levels[level] = p
	binned, err := r.sample.Lattice(r.origin, step*r.unit, maxLag/2)
	if r.err = err; err != nil {
		return p
	}
	n := float64(r.sample.Len())
	var lags [maxLag]float64
	var padded []float64
	for _, run := range binned.Runs {
		weights := run.Y[maxLag/2 : len(run.Y)-maxLag/2]
		padded = append(append(padded[:0], weights...), make([]float64, maxLag)...)
		within := lags[:min(len(weights), maxLag)]
		vec.Correlate(within, padded, weights)
		for lag, count := range within {
			p.lags[lag] += count / (n * n)
		}
	}
	for _, spike := range piecewise.Spikes(binned.Remote, 1/n, 0, 0) {
		p.remote += spike.Mass * spike.Mass
	}
	return p
}
