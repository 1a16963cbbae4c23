package bandwidth

import (
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth/rebin"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// A roughness estimates the integrals of squared derivatives of the density,
// for the sample measured in units of lattices.Unit.
//
// Each estimate is a sum over all pairs of values. It is taken from the binned
// sample's autocorrelation, at a step that follows the pilot bandwidth, so an
// outlier or a narrow peak costs no accuracy.
type roughness struct {
	resolution
	reach    int // of the pilot kernel, in bandwidths
	lattices rebin.Lattices
	levels   []pairCounts
	err      error // the first error met
}

// A resolution says that a pilot bandwidth spans from steps to steps·2^octaves
// steps. ahead is that of rebin.Lattices.
type resolution struct{ steps, octaves, ahead int }

var (
	fewPilots  = resolution{steps: 6, octaves: 2, ahead: 2} // for a rule that stays near one bandwidth
	manyPilots = resolution{steps: 4, octaves: 1, ahead: 5} // for a scan, whose finest lattice costs most
)

// pairCounts holds the share of all n² pairs that lie each number of steps apart.
type pairCounts struct {
	level  int
	step   float64
	lags   []float64
	spread float64 // the variance that binning has added to each difference
	remote float64 // the share of pairs of equal remote values
}

const (
	// pilotReach is where the pilot kernel is cut, in bandwidths. There its sixth
	// derivative is below 1e-9 of its peak, and its fourteenth below 1e-7.
	pilotReach = 8

	// countsReach replaces it for counts, whose sums cancel to 1/n of their terms.
	countsReach = 11

	sqrt2Pi = math.Sqrt2 * math.SqrtPi
)

func newRoughness(s *sim.Sample, sd float64, r resolution) *roughness {
	origin, unit := frame(s, sd)
	reach := pilotReach
	if s.Counted() {
		reach = countsReach
	}
	return &roughness{resolution: r, reach: reach, lattices: rebin.Lattices{Sample: s, Origin: origin, Unit: unit, Ahead: r.ahead}}
}

// of returns the mean over all pairs i, j of (-1)^k φ_a^(2k)(X_i - X_j), which
// estimates ∫(f^(k))². k is from 0 to 7. After an error it returns NaN.
func (r *roughness) of(k int, a float64) float64 {
	if r.err == nil {
		r.err = check(a * r.lattices.Unit)
	}
	if r.err != nil {
		return math.NaN()
	}
	pairs := r.pairs(math.Ilogb(a/float64(r.steps)) &^ (r.octaves - 1))
	if r.err != nil {
		return math.NaN()
	}
	narrower := math.Sqrt(a*a - pairs.spread)
	du := pairs.step / narrower
	ratio := math.Exp(-du * du / 2)
	decay, weight, sum := ratio*ratio, 1.0, 0.0
	c := &signedHermite[k]
	for i, share := range pairs.lags[1:min(len(pairs.lags), int(float64(r.reach)/du))] {
		weight *= ratio
		ratio *= decay
		u := float64(i+1) * du
		v := u * u
		polynomial := c[0] + v*(c[1]+v*(c[2]+v*c[3]))
		if k > 3 {
			polynomial += v * v * v * v * (c[4] + v*(c[5]+v*(c[6]+v*c[7])))
		}
		sum += share * weight * polynomial
	}
	sum, remote := (2*sum+pairs.lags[0]*c[0])/narrower, pairs.remote*c[0]/a
	for range k {
		sum, remote = sum/(narrower*narrower), remote/(a*a)
	}
	return (sum + remote) / sqrt2Pi
}

// signedHermite[k] holds the coefficients of (-1)^k He_2k(u), in powers of u².
// The first is (2k-1)!!.
var signedHermite = func() (c [8][8]float64) {
	first := 1.0
	for k := range c {
		c[k][0] = first
		for j := range k {
			c[k][j+1] = -c[k][j] * float64(k-j) / float64((2*j+1)*(j+1))
		}
		first *= float64(2*k + 1)
	}
	return c
}()

func (r *roughness) pairs(level int) *pairCounts {
	for i := range r.levels {
		if r.levels[i].level == level {
			return &r.levels[i]
		}
	}
	maxLag := r.reach * r.steps << r.octaves
	binned, spread, err := r.lattices.At(level, maxLag/2)
	if r.err = err; err != nil {
		return nil
	}
	step := math.Ldexp(1, level)
	p := pairCounts{level: level, step: step, lags: make([]float64, maxLag), spread: 2 * spread * step * step}
	p.count(binned, float64(r.lattices.Sample.Len()))
	r.levels = append(r.levels, p)
	return &r.levels[len(r.levels)-1]
}

// count adds the pairs among n binned values, and overwrites their weights.
func (p *pairCounts) count(binned sim.Binned, n float64) {
	maxLag := len(p.lags)
	var room [countsReach * 24]float64
	for _, run := range binned.Runs {
		// Moving the weights to the front leaves maxLag zeros behind them.
		weights := run.Y[:copy(run.Y, run.Y[maxLag/2:])-maxLag/2]
		within := room[:min(len(weights), maxLag)]
		vec.Correlate(within, run.Y, weights)
		for lag, count := range within {
			p.lags[lag] += count * (1 / (n * n))
		}
	}
	for _, spike := range piecewise.Spikes(binned.Remote, 1/n, 0, 0) {
		p.remote += spike.Mass * spike.Mass
	}
}
