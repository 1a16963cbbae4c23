package constrained

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// A tally is a law as masses p at the points x; for a density, the midpoint rule.
type tally struct{ x, p []float64 }

func (l tally) moment(order int, about float64) (total float64) {
	for i, x := range l.x {
		term := l.p[i]
		for range order {
			term *= x - about
		}
		total += term
	}
	return total
}

func (l tally) variance() float64 { return l.moment(2, l.moment(1, 0)) }

func (l tally) upTo(x float64) float64 {
	k, found := slices.BinarySearch(l.x, x)
	return numeric.Sum(l.p[:k+int(indicator(found))])
}

func (l tally) distance(d Distance, prior []float64) (total float64) {
	below := 0.0
	for k, p := range l.p {
		switch below += p - prior[k]; {
		case d == KL && prior[k] > 0:
			total += prior[k] * math.Log(prior[k]/p)
		case d == ReverseKL && p > 1e-14:
			total += p * math.Log(p/prior[k])
		case d == Sup:
			total = max(total, math.Abs(p-prior[k]))
		case d == Kolmogorov:
			total = max(total, math.Abs(below))
		}
	}
	return total
}

// against returns how far l goes against the sign, from index lo up to hi, relative to its peak.
func (l tally) against(sign float64, lo, hi int) (worst float64) {
	best := math.Inf(-1)
	for _, p := range l.p[lo:hi] {
		best = max(best, sign*p)
		worst = max(worst, best-sign*p)
	}
	return worst / slices.Max(l.p)
}

func (l tally) offMode(k int) float64 {
	return max(l.against(1, 0, k+1), l.against(-1, k, len(l.p)))
}

func tallyOf(e sim.Estimate, x []float64, width float64) tally {
	l := tally{x, make([]float64, len(x))}
	e.Density(l.p, x)
	floats.Scale(width, l.p)
	return l
}

// A trial is a random problem, with its own checks of the constraints.
type trial struct {
	*rand.Rand
	given  []Constraint
	checks []func(tally) bool
}

func (c *trial) add(given Constraint, check func(tally) bool) {
	c.given, c.checks = append(c.given, given), append(c.checks, check)
}

func (c *trial) logUniform(lo, hi float64) float64 { return lo * math.Pow(hi/lo, c.Float64()) }

func (c *trial) law(size int) []float64 {
	p := make([]float64, size)
	for k := range p {
		p[k] = c.ExpFloat64() + 0.01
	}
	return scaled(p, 1/numeric.Sum(p))
}

// bound adds a constraint on a functional, near its value for the law l.
func (c *trial) bound(l tally, scale, ceiling float64, build func(Bounds) Constraint, of func(tally) float64) {
	near := func() float64 { return min(of(l)*math.Exp(0.2*c.NormFloat64()), ceiling) }
	x, y := near(), near()
	b := []Bounds{AtLeast(x), AtMost(x), AtLeast(x), AtMost(x), Between(min(x, y), max(x, y)), Exactly(x)}[c.IntN(6)]
	c.add(build(b), func(l tally) bool { return b.Min-1e-7*scale <= of(l) && of(l) <= b.Max+1e-7*scale })
}

// common adds a shape or none, and up to two bounds. cut returns a point for the CDF.
func (c *trial) common(l tally, cut func() float64) {
	const rounding = 1e-13
	size, top := len(l.x), l.x[len(l.x)-1]
	switch c.IntN(8) {
	case 0, 1:
		c.add(Decreasing, func(l tally) bool { return l.against(-1, 0, len(l.p)) <= rounding })
	case 2:
		c.add(Increasing, func(l tally) bool { return l.against(1, 0, len(l.p)) <= rounding })
	case 3:
		c.add(Unimodal, func(l tally) bool { return l.offMode(floats.MaxIdx(l.p)) <= rounding })
	case 4:
		k := c.IntN(size)
		c.add(Mode(l.x[k]), func(l tally) bool { return l.offMode(k) <= rounding })
	}
	for range c.IntN(3) {
		switch order, x := 2+c.IntN(3), cut(); c.IntN(4) {
		case 0:
			c.bound(l, top, math.Inf(1), Mean, func(l tally) float64 { return l.moment(1, 0) })
		case 1:
			c.bound(l, math.Pow(top, float64(order)), math.Inf(1), func(b Bounds) Constraint { return Moment(order, b) }, func(l tally) float64 { return l.moment(order, 0) })
		case 2:
			c.bound(l, top*top, math.Inf(1), Variance, tally.variance)
		case 3:
			c.bound(l, 1, 1, func(b Bounds) Constraint { return CDF(x, b) }, func(l tally) float64 { return l.upTo(x) })
		}
	}
}

func (c *trial) nearMasses(size int, among []Distance) {
	prior, d, radius := c.law(size), among[c.IntN(len(among))], c.logUniform(0.01, 0.5)
	if c.IntN(3) == 0 { // very light tails
		prior = tallyOf(truths.Binomial(size-1, 0.1+0.8*c.Float64()), Integers(0, size-1), 1).p
	}
	c.add(NearMasses(prior, d, radius), func(l tally) bool { return l.distance(d, prior) <= radius+1e-7 })
}

func (c *trial) drawFrom(l tally) []float64 {
	x := make([]float64, int(c.logUniform(1, 200)))
	upTo := floats.CumSum(make([]float64, len(l.p)), l.p)
	for i := range x {
		k, _ := slices.BinarySearch(upTo[:len(upTo)-1], c.Float64())
		x[i] = l.x[k]
	}
	return x
}

func (c *trial) pmf() (e sim.Estimator, x, grid []float64, width float64) {
	support := Integers(0, int(c.logUniform(2, 30)))
	if c.IntN(3) == 0 {
		support = floats.CumSum(support, scaled(c.law(len(support)), c.logUniform(0.01, 100)))
	}
	l := tally{support, c.law(len(support))}
	c.common(l, func() float64 { return support[c.IntN(len(support))] })
	if c.IntN(3) == 0 {
		c.nearMasses(len(support), distances)
	}
	return PMF{support, c.given}, c.drawFrom(l), support, 1
}

func (c *trial) table() (e sim.Estimator, x, grid []float64, width float64) {
	size, among := [2]int{2 + c.IntN(6), 2 + c.IntN(6)}, []Distance{KL, ReverseKL, Sup}
	for axis := range size {
		totals := func(l tally) []float64 {
			p := make([]float64, size[axis])
			for cell, v := range l.p {
				p[[]int{cell / size[1], cell % size[1]}[axis]] += v
			}
			return p
		}
		switch law := c.law(size[axis]); c.IntN(5) {
		case 0, 1:
			c.add(knownMarginal(axis, law), func(l tally) bool { return floats.EqualApprox(totals(l), law, 1e-8) })
		case 2, 3:
			among = []Distance{KL}
			c.add([]Constraint{BinomialRows, BinomialColumns}[axis], func(l tally) bool {
				got, trials := tally{Integers(0, size[axis]-1), totals(l)}, size[axis]-1
				return floats.EqualApprox(got.p, tallyOf(truths.Binomial(trials, min(got.moment(1, 0)/float64(trials), 1)), got.x, 1).p, 1e-7)
			})
		}
	}
	cells := Integers(0, size[0]*size[1]-1)
	if c.IntN(4) == 0 {
		c.nearMasses(len(cells), among)
	}
	return Table{size[0], size[1], c.given}, c.drawFrom(tally{cells, c.law(len(cells))}), cells, 1
}

func (c *trial) cosine() (e sim.Estimator, x, grid []float64, width float64) {
	const steps = 100_000
	q, theta := int(c.logUniform(2, testenv.Pick(10.0, 21))), c.logUniform(0.01, 100)
	width = theta / steps
	grid = floats.Span(make([]float64, steps), width/2, theta-width/2)
	truth := truths.Truncate(truths.Normal(theta*c.Float64(), theta*c.logUniform(0.1, 1)), 0, theta)
	x = make([]float64, int(c.logUniform(1, 500)))
	truth.Draw(x, sim.NewStream(sim.Key{Seed: c.Uint64()}))
	if c.IntN(4) == 0 { // ties, and values at the ends
		for i := range x {
			x[i] = min(math.Round(10*x[i]/theta)*theta/10, theta)
		}
	}
	c.common(tallyOf(truth, grid, width), func() float64 { return width * float64(steps/10+c.IntN(steps*8/10)) })
	// These two are imposed by quadrature or on a grid, and so hold less closely.
	if bound := c.logUniform(0.1, 100) / (theta * theta); c.IntN(4) == 0 {
		c.add(Fisher(bound), func(l tally) bool {
			information := 0.0
			for i := 1; i < len(l.p); i++ {
				information += math.Pow(2*(math.Sqrt(l.p[i])-math.Sqrt(l.p[i-1]))/width, 2)
			}
			return information <= 1.0001*bound
		})
	}
	if d, radius := distances[c.IntN(4)], c.logUniform(0.01, 0.5); c.IntN(6) == 0 {
		prior, unit := truths.Normal(theta*c.Float64(), theta*c.logUniform(0.3, 1)), 1.0
		if d == Sup {
			radius, unit = radius/theta, width
		}
		c.add(Near(prior, d, radius), func(l tally) bool {
			return l.distance(d, tallyOf(truths.Truncate(prior, 0, theta), l.x, width).p) <= 1.0001*radius*unit
		})
	}
	return Cosine{Q: q, Upper: theta, Given: c.given}, x, grid, width
}

// Every solve must bring a certificate, every estimate must pass the trial's own
// checks, and the shortcuts must agree with the general solver.
func TestRandomProblems(t *testing.T) {
	problems := testenv.Pick(200, 10_000)
	outcomes := map[error]int{}
	for seed := range problems {
		c := &trial{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
		e, x, grid, width := []func() (sim.Estimator, []float64, []float64, float64){c.cosine, c.pmf, c.cosine, c.pmf, c.table}[seed%5]()
		s := testenv.Sample(t, x...)
		fit, err := fitChecked(t, e, s)
		fits, outcome := []sim.Estimate{fit}, errors.Unwrap(err)
		if errors.Is(err, ErrNotConverged) {
			outcome = ErrNotConverged
			t.Logf("%d: %s, n = %d: %v", seed, e.Name(), len(x), err)
		} else if err != nil && outcome != ErrInfeasible && outcome != ErrNoInterior {
			t.Errorf("%d: %s: %v", seed, e.Name(), err)
		} else if _, continuous := e.(Cosine); !continuous {
			direct, errDirect := e.Fit(s)
			if fits = append(fits, direct); errors.Unwrap(errDirect) != outcome || err == nil && !(math.Abs(loglik(direct, x)-loglik(fit, x)) < 1e-6) {
				t.Errorf("%d: %s: the shortcuts give %v, %v, and the solver %v, %v", seed, e.Name(), direct, errDirect, fit, err)
				continue
			}
		}
		if outcomes[outcome]++; err != nil {
			continue
		}
		for _, fit := range fits {
			l := tallyOf(fit, grid, width)
			if !(slices.Min(l.p) >= 0 && math.Abs(numeric.Sum(l.p)-1) < 1e-10 && math.Abs(loglik(fit, x)-param(fit, "loglik")) < 1e-6) {
				t.Errorf("%d: %s: the least mass is %g, the total %g, and loglik %g, not %g", seed, e.Name(), slices.Min(l.p), numeric.Sum(l.p), loglik(fit, x), param(fit, "loglik"))
			}
			for i, holds := range c.checks {
				if !holds(l) {
					t.Errorf("%d: %s breaks %s", seed, e.Name(), c.given[i])
				}
			}
		}
	}
	t.Logf("%d optimal, %d infeasible, %d with no interior, %d not converged", outcomes[nil], outcomes[ErrInfeasible], outcomes[ErrNoInterior], outcomes[ErrNotConverged])
	if 1000*outcomes[ErrNotConverged] > problems || 2*outcomes[nil] < problems {
		t.Error("too many fail")
	}
}
