package rebin

import (
	"fmt"
	"math"
	"sort"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// Pairs gives sums of Gaussian kernels over all pairs of a sample's values, which
// are measured in its Unit.
//
// Each sum is taken from the binned sample's autocorrelation, at a step that
// follows the pilot bandwidth, so an outlier or a narrow peak costs no accuracy.
type Pairs struct {
	Lattices
	Err error // the first error met

	resolution Resolution
	reach      int // of the pilot kernel, in bandwidths
	counts     []pairCounts
	sorted     []float64 // nil until a lattice is thin
}

// A Resolution says that a pilot bandwidth spans from steps to steps·2^octaves
// steps. ahead is that of Lattices.
type Resolution struct{ steps, octaves, ahead int }

var (
	FewPilots  = Resolution{steps: 6, octaves: 2, ahead: 2} // for a rule that stays near one bandwidth
	ManyPilots = Resolution{steps: 4, octaves: 1, ahead: 5} // for a scan, whose finest lattice costs most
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

// NewPairs bins s at origin + k·unit·2^level.
func NewPairs(s *sim.Sample, origin, unit float64, r Resolution) *Pairs {
	reach := pilotReach
	if s.Counted() {
		reach = countsReach
	}
	return &Pairs{Lattices: Lattices{Sample: s, Origin: origin, Unit: unit, Ahead: r.ahead}, resolution: r, reach: reach}
}

// Roughness returns the mean over all pairs i, j of (-1)^k φ_a^(2k)(X_i - X_j),
// which estimates ∫(f^(k))². k is from 0 to 7. After an error it returns NaN.
func (r *Pairs) Roughness(k int, a float64) float64 {
	if pilot := a * r.Unit; r.Err == nil && !(1e-150 <= pilot && pilot <= 1e150) {
		r.Err = fmt.Errorf("h = %g is outside 1e-150 to 1e150", pilot)
	}
	if r.Err != nil {
		return math.NaN()
	}
	pairs := r.pairs(math.Ilogb(a/float64(r.resolution.steps)) &^ (r.resolution.octaves - 1))
	if r.Err != nil {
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

func (r *Pairs) pairs(level int) *pairCounts {
	for i := range r.counts {
		if r.counts[i].level == level {
			return &r.counts[i]
		}
	}
	maxLag, n := r.reach*r.resolution.steps<<r.resolution.octaves, float64(r.Sample.Len())
	p := pairCounts{level: level, step: math.Ldexp(1, level), lags: make([]float64, maxLag)}
	spread := 0.25
	if r.isVast(level) {
		if r.sorted == nil {
			r.sorted, r.Err = r.Sample.Sorted(nil)
		}
		p.countSorted(r.sorted, r.Origin, 1/r.step(level))
	} else {
		var binned sim.Binned
		binned, spread, r.Err = r.At(level, maxLag/2)
		p.count(binned, n)
	}
	if r.Err != nil {
		return nil
	}
	p.spread = 2 * spread * p.step * p.step
	r.counts = append(r.counts, p)
	return &r.counts[len(r.counts)-1]
}

// isVast reports whether the level is better counted from the sorted values than
// built whole.
func (r *Pairs) isVast(level int) bool {
	lo, hi := r.Sample.Range()
	return r.Sample.Len() >= smallSample && !r.Sample.Counted() && r.thin(level) &&
		!order.IsRemote(lo, r.Origin, r.step(level)) && !order.IsRemote(hi, r.Origin, r.step(level))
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

// countSorted is count for the lattice of x, of which it holds one block of nodes
// at a time. Where values are few, it takes their pairs one by one.
func (p *pairCounts) countSorted(x []float64, origin, perStep float64) {
	const blockNodes, fewValues = 2048, 256
	maxLag, n := len(p.lags), float64(len(x))
	sums, within := make([]float64, maxLag+5), make([]float64, maxLag)
	own, all := make([]float64, blockNodes+3), make([]float64, blockNodes+maxLag+6)
	var shares []share
	for len(x) > 0 {
		start := math.Floor((x[0]-origin)*perStep+0.5) - 1
		upTo := func(node int) int {
			return sort.Search(len(x), func(i int) bool { return (x[i]-origin)*perStep-start+0.5 >= float64(node+1) })
		}
		// The block's values pair with themselves, and with those just after them.
		count, reached := upTo(blockNodes), upTo(blockNodes+maxLag+2)
		shares = shares[:0]
		if count < fewValues {
			for _, v := range x[:reached] {
				shares = append(shares, shareAt((v-origin)*perStep-start))
			}
			addPairs(sums, shares, count)
			x = x[count:]
			continue
		}
		clear(all)
		for i, v := range x[:reached] {
			if i == count {
				copy(own, all)
			}
			s := shareAt((v-origin)*perStep - start)
			w := all[s.first : s.first+3]
			w[0], w[1], w[2] = w[0]+s.w[0], w[1]+s.w[1], w[2]+s.w[2]
		}
		if count == reached {
			copy(own, all)
		}
		vec.Correlate(within, all, own)
		for lag, sum := range within {
			sums[lag] += sum
		}
		// The later values have weight on the block's last nodes too.
		for k := blockNodes - 1; k < len(own); k++ {
			for lag, w := range own[k:] {
				sums[lag] += (all[k] - own[k]) * w
			}
		}
		x = x[count:]
	}
	for lag := range p.lags {
		p.lags[lag] = sums[lag] / (n * n)
	}
}

// A share is a value's weights on three nodes, as Sample.Lattice gives them.
type share struct {
	first int
	w     [3]float64
}

// shareAt takes a position of about 1/2 or more.
func shareAt(at float64) share {
	node := max(int(at+0.5), 1)
	return share{node - 1, numeric.Shares(at - float64(node))}
}

// addPairs adds to sums, by lag, the pairs that the first count of the ascending
// shares make with themselves and with later ones. Its last five sums are spare.
func addPairs(sums []float64, shares []share, count int) {
	for i := range count {
		a := &shares[i]
		sums[0] += a.w[0]*a.w[0] + a.w[1]*a.w[1] + a.w[2]*a.w[2]
		sums[1] += a.w[0]*a.w[1] + a.w[1]*a.w[2]
		sums[2] += a.w[0] * a.w[2]
		for j := i + 1; j < len(shares) && shares[j].first-a.first < len(sums)-2; j++ {
			b := &shares[j]
			d := b.first - a.first
			back, before := a.w[2]*b.w[0], a.w[1]*b.w[0]+a.w[2]*b.w[1]
			level := a.w[0]*b.w[0] + a.w[1]*b.w[1] + a.w[2]*b.w[2]
			// A lag of zero counts in both orders, and a negative one in the other.
			switch d {
			case 0:
				sums[0], sums[1], sums[2] = sums[0]+2*level, sums[1]+before, sums[2]+back
			case 1:
				sums[0], sums[1] = sums[0]+2*before, sums[1]+back+level
			case 2:
				sums[0], sums[1], sums[2] = sums[0]+2*back, sums[1]+before, sums[2]+level
			default:
				sums[d-2], sums[d-1], sums[d] = sums[d-2]+back, sums[d-1]+before, sums[d]+level
			}
			sums[d+1] += a.w[0]*b.w[1] + a.w[1]*b.w[2]
			sums[d+2] += a.w[0] * b.w[2]
		}
	}
}
