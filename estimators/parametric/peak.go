package parametric

import (
	"math"
	"sort"

	"github.com/ratebench/ratebench/internal/vec"
)

// A peakSearch solves least squares for the normal and exponential families.
// It finds the centre and the sharpness tau that maximise the gain
//
//	tau^power·(K - share),  where K is the mean of exp(-(tau·(y - centre))²/2).
type peakSearch struct {
	y              []float64 // ascending
	before         []float64 // the share of the sample before each of y, and 1; nil if all count the same
	power, share   float64   // power is 1 or 2
	fixedCentre    bool
	minTau, maxTau float64

	best    peak
	heights map[[2]float64]float64 // K, by centre and tau
	blocks  []block                // of a large sample
	bumps   [256]float64           // scratch
}

type peak struct{ centre, tau, gain float64 }

// sharpest returns a tau above which the gain is negative or negligible, given
// that at most the share of the values lie within radius of any centre allowed.
func (p *peakSearch) sharpest(radius float64) float64 {
	n := float64(len(p.y))
	margin := max(p.share-math.Floor(p.share*n)/n, 1e-30)
	return math.Sqrt(-2*math.Log(margin)) / radius
}

// solve climbs from a first guess, and then rules out everything else.
func (p *peakSearch) solve(centre, tau float64) (peak, error) {
	p.heights = make(map[[2]float64]float64, 64)
	if p.before == nil {
		p.blocks = newBlocks(p.y)
	}
	tau = min(max(tau, p.minTau, 1e-120), p.maxTau)
	for p.height(centre, tau) <= p.share && tau > p.minTau {
		tau = max(tau/2, p.minTau)
	}
	if err := p.climb(centre, tau); err != nil {
		return peak{}, err
	}
	all := box{centre, centre, p.minTau, p.maxTau}
	if !p.fixedCentre {
		all.left, all.right = p.y[0], p.y[len(p.y)-1]
	}
	if p.best.gain > 0 { // K is at most 1
		all.low = min(max(all.low, math.Pow(p.best.gain/(1-p.share), 1/p.power)), all.high)
	}
	err := p.exclude(all)
	return p.best, err
}

func (p *peakSearch) gain(tau, height float64) float64 {
	if p.power == 2 {
		return tau * tau * (height - p.share)
	}
	return tau * (height - p.share)
}

// within returns the indices of the values from lo to hi.
func (p *peakSearch) within(lo, hi float64) (from, to int) {
	from = sort.SearchFloat64s(p.y, lo)
	y := p.y[from:]
	return from, from + sort.Search(len(y), func(i int) bool { return y[i] > hi })
}

// shareOf returns the share of the sample that y[from:to] stands for.
func (p *peakSearch) shareOf(from, to int) float64 {
	if p.before == nil {
		return float64(to-from) / float64(len(p.y))
	}
	return p.before[to] - p.before[from]
}

// near returns the indices of the values whose terms in K are not negligible.
func (p *peakSearch) near(centre, tau float64) (from, to int) {
	const reach = 9
	return p.within(centre-reach/tau, centre+reach/tau)
}

// eachBump passes use the terms of K for y[from:to], a few at a time.
func (p *peakSearch) eachBump(from, to int, centre, tau float64, use func(y, bumps []float64)) {
	n := float64(len(p.y))
	for ; from < to; from += len(p.bumps) {
		y := p.y[from:min(to, from+len(p.bumps))]
		bumps := p.bumps[:len(y)]
		clear(bumps)
		vec.AddNormal(bumps, y, centre, tau, 1/n)
		for i := 0; p.before != nil && i < len(y); i++ {
			bumps[i] *= n * p.shareOf(from+i, from+i+1)
		}
		use(y, bumps)
	}
}

// height returns K, and no less than the most that eachBump leaves out.
func (p *peakSearch) height(centre, tau float64) float64 {
	key := [2]float64{centre, tau}
	sum, known := p.heights[key]
	if !known {
		sum = 3e-18
		from, to := p.near(centre, tau)
		for from < to {
			end, series := p.blockFrom(from, to, tau)
			if series != nil {
				sum += series.at(centre, tau) / float64(len(p.y))
			} else {
				p.eachBump(from, end, centre, tau, func(_, bumps []float64) { sum += vec.Summarize(bumps, 0, 1).Sum })
			}
			from = end
		}
		p.heights[key] = sum
	}
	return sum
}

// moments returns the means of z^k·exp(-z²/2), where z is tau·(y - centre).
func (p *peakSearch) moments(centre, tau float64) (m [5]float64) {
	from, to := p.near(centre, tau)
	p.eachBump(from, to, centre, tau, func(y, bumps []float64) {
		var m0, m1, m2, m3, m4 float64
		for i, w := range bumps {
			z := (y[i] - centre) * tau
			wzz := w * z * z
			m0, m1, m2, m3, m4 = m0+w, m1+w*z, m2+wzz, m3+wzz*z, m4+wzz*z*z
		}
		m = [5]float64{m[0] + m0, m[1] + m1, m[2] + m2, m[3] + m3, m[4] + m4}
	})
	return m
}

// climb makes p.best the local maximum uphill from a point.
func (p *peakSearch) climb(centre, tau float64) error {
	m := p.moments(centre, tau)
	for range 500 {
		du, dt, rise := p.step(m, tau)
		length := max(math.Abs(du), math.Abs(dt))
		move := func(part float64) (float64, float64) {
			return centre + part*du/tau, min(max(tau*math.Exp(part*dt), p.minTau), p.maxTau)
		}
		p.best = peak{centre, tau, p.gain(tau, m[0])}
		if rise <= 1e-12*m[0] { // too little for the gain to confirm
			if length < 1e-4 {
				p.best.centre, p.best.tau = move(1)
			}
			return nil
		}
		for part := min(1, 0.5/length); ; part /= 2 {
			if !(part*length > 1e-12) {
				return nil
			}
			c, t := move(part)
			if next := p.moments(c, t); p.gain(t, next[0]) > p.best.gain {
				centre, tau, m = c, t, next
				break
			}
		}
	}
	return errNoConvergence
}

// step returns Newton's step in u = tau·centre and t = log tau, made to point
// uphill, and the rise in gain/tau^power that the slope predicts for it.
func (p *peakSearch) step(m [5]float64, tau float64) (du, dt, rise float64) {
	a, excess := p.power, m[0]-p.share
	u, t := m[1], a*excess-m[2]
	uu, ut, tt := m[2]-m[0], (a+2)*m[1]-m[3], a*a*excess-(2*a+2)*m[2]+m[4]
	if p.fixedCentre {
		u, uu, ut = 0, -1, 0
	}
	du, dt = uphill(u, t, uu, ut, tt)
	if tau == p.minTau && min(t, dt) < 0 || tau == p.maxTau && max(t, dt) > 0 {
		du, dt = uphill(u, 0, uu, 0, -1)
	}
	return du, dt, u*du + t*dt
}

// uphill solves for Newton's step from a gradient and a Hessian, whose larger
// eigenvalue it first makes negative.
func uphill(u, t, uu, ut, tt float64) (du, dt float64) {
	if largest := (uu+tt)/2 + math.Hypot((uu-tt)/2, ut); largest > -1e-14 {
		shift := 2*math.Abs(largest) + 1e-14
		uu, tt = uu-shift, tt-shift
	}
	det := uu*tt - ut*ut
	return (ut*t - tt*u) / det, (ut*u - uu*t) / det
}

// A box holds the centres from left to right, with tau from low to high.
type box struct{ left, right, low, high float64 }

// exclude splits b until no part can beat p.best, and climbs from any corner that does.
func (p *peakSearch) exclude(b box) error {
	if len(p.heights) > 100_000+100*len(p.y) {
		return errNoConvergence
	}
	for _, tau := range [...]float64{b.low, b.high} {
		for _, centre := range [...]float64{b.left, b.right} {
			if p.beats(p.gain(tau, p.height(centre, tau)), 1e-10) {
				if err := p.climb(centre, tau); err != nil {
					return err
				}
			}
		}
	}
	tolerance, top := 1e-9, p.best
	if max(top.centre-b.left, b.right-top.centre)*top.tau < 0.35 && b.low > top.tau/1.35 && b.high < top.tau*1.35 {
		tolerance = 1e-3
	}
	if !p.beats(p.ceiling(b), tolerance) {
		return nil
	}
	first, second := b, b
	middle, between := b.left/2+b.right/2, math.Sqrt(b.low)*math.Sqrt(b.high)
	switch wide := (b.right-b.left)*b.low > 1.5*(1-b.low/b.high); {
	case wide && b.left < middle && middle < b.right:
		first.right, second.left = middle, middle
	case wide: // no float lies between its sides
		first.right, second.left = b.left, b.right
	case b.low < between && between < b.high:
		first.high, second.low = between, between
	default:
		return nil // it holds no floats but its corners
	}
	if err := p.exclude(first); err != nil {
		return err
	}
	return p.exclude(second)
}

func (p *peakSearch) beats(gain, tolerance float64) bool {
	return gain > p.best.gain+tolerance*math.Abs(p.best.gain)+p.gain(p.best.tau, p.share+1e-15)
}

// ceiling bounds the gain in b. The greatest K over its centres is convex in
// v = tau², and so lies below the line that joins its bounds at both ends.
func (p *peakSearch) ceiling(b box) float64 {
	atLow, atHigh := p.tallest(b, b.low), p.tallest(b, b.high)
	most := max(p.gain(b.low, atLow), p.gain(b.high, atHigh))
	if atLow > atHigh && b.low < b.high {
		fall := (atLow - atHigh) / (b.high*b.high - b.low*b.low)
		atZero := atLow + fall*b.low*b.low
		if v := (atZero - p.share) / fall * p.power / (p.power + 2); b.low*b.low < v && v < b.high*b.high {
			most = max(most, p.gain(math.Sqrt(v), atZero-fall*v))
		}
	}
	return most
}

// tallest bounds K over the centres of b, at one tau.
func (p *peakSearch) tallest(b box, tau float64) float64 {
	left, right := p.height(b.left, tau), p.height(b.right, tau)
	width := (b.right - b.left) * tau
	most := max(left, right)
	// log K + (tau·centre)²/2 is convex in the centre.
	if bulge, tilt := width*width/2, math.Abs(math.Log(right/left)); tilt < bulge {
		most *= math.Exp((bulge - tilt) * (1 - tilt/bulge) / 4)
	}
	if width > 2 {
		for _, reach := range [...]float64{2.5, 7} {
			near := p.shareOf(p.within(b.left-reach/tau, b.right+reach/tau))
			most = min(most, near+(1-near)*math.Exp(-reach*reach/2))
		}
	}
	return most
}
