package shape

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// plainKernel is a Gaussian kernel estimate, summed directly.
type plainKernel struct {
	x       []float64
	h       float64
	reflect bool
}

// at returns the density at v, and the mass up to v.
func (k plainKernel) at(v float64) (density, mass float64) {
	for _, x := range k.x {
		u := (v - x) / k.h
		density, mass = density+math.Exp(-u*u/2), mass+math.Erfc(-u/math.Sqrt2)/2
		if u = (v + x) / k.h; k.reflect {
			density, mass = density+math.Exp(-u*u/2), mass-math.Erfc(u/math.Sqrt2)/2
		}
	}
	n := float64(len(k.x))
	return density / (n * k.h * math.Sqrt(2*math.Pi)), mass / n
}

// The fit on each side of the mode is optimal if it is monotone, equals the
// kernel estimate off its flats and that estimate's mean on each, and no outer
// part of a flat holds more mass than the kernel estimate has there.
func TestSmoothedIsOptimal(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		x, scale := problem(t, 60, 1, 3e-7, 1e-100, 1e100)
		k := plainKernel{x, scale * rapid.SampledFrom([]float64{0.03, 0.2, 1.3}).Draw(t, "h"), rapid.Bool().Draw(t, "monotone")}
		var family tuning.Tunable = Unimodal{}
		if k.reflect {
			family = Monotone{}
		} else if len(x) < 4 && slices.Max(x) > 1e9*k.h {
			return // the mode may be too far out to resolve
		}
		e := fitted(t, family.With(k.h), x).(*smoothed)
		if err := e.prepare(); err != nil {
			t.Fatal(err)
		}
		l, unit := e.exact, 1/(k.h*float64(len(x)))
		mode := l.mode
		points := slices.Clone(l.edges)
		for _, v := range x {
			for u := -6.0; u < 6; u += 0.37 {
				points = append(points, max(v+u*k.h, l.lo))
			}
		}
		slices.Sort(points)
		g, logs := make([]float64, len(points)), make([]float64, len(points))
		e.Density(g, points)
		e.LogDensity(logs, points)
		for i, v := range points {
			if i > 0 && (v <= mode-k.h/20 && g[i] < g[i-1]-1e-6*unit || points[i-1] >= mode+k.h/20 && g[i] > g[i-1]+1e-6*unit) {
				t.Fatalf("the fit is not monotone at %g", v)
			}
			if !(math.Abs(math.Exp(logs[i])-g[i]) <= 1e-9*unit) {
				t.Fatalf("the density at %g is %g, and its logarithm %g", v, g[i], logs[i])
			}
			j, _ := slices.BinarySearch(l.edges, v)
			if v == l.lo && len(l.edges) > 1 && l.edges[1] == v {
				j = 2 // the origin belongs to a flat that starts there
			}
			density, mass := k.at(v)
			if v > 1e9*k.h {
				continue // a float64 does not resolve the kernel here
			}
			if b := l.bands[j]; b.floor < b.ceiling {
				if !(math.Abs(g[i]-density) <= 1e-6*(unit+density)) {
					t.Fatalf("the density at %g is %g, not the kernel estimate's %g", v, g[i], density)
				}
				continue
			}
			_, before := k.at(l.edges[j-1])
			excess := g[i]*(v-l.edges[j-1]) - (mass - before)
			if v <= mode {
				excess = -excess
			}
			if !(excess >= -1e-7) || v == l.edges[j] && excess > 1e-7 {
				t.Fatalf("the flat from %g has the excess %g at %g", l.edges[j-1], excess, v)
			}
		}
	})
}

// risingScores returns Σ m log m for the increasing fit to each prefix of the masses.
func risingScores(masses []float64) []float64 {
	type block struct{ mass, cells, score float64 }
	blocks, scores := []block{{mass: -1, cells: 1}}, []float64{0}
	for _, m := range masses {
		b := block{mass: m, cells: 1}
		for top := blocks[len(blocks)-1]; top.mass/top.cells >= b.mass/b.cells; top = blocks[len(blocks)-1] {
			b, blocks = block{mass: b.mass + top.mass, cells: b.cells + top.cells}, blocks[:len(blocks)-1]
		}
		b.score = blocks[len(blocks)-1].score + b.mass*math.Log(b.mass/b.cells+1e-300)
		blocks, scores = append(blocks, b), append(scores, b.score)
	}
	return scores
}

func TestUnimodalTakesTheBestMode(t *testing.T) {
	const h, cell, cells = 0.15, 0.002, 6000
	for replicate := 1; replicate <= testenv.Pick(20, 1000); replicate++ {
		s := testenv.Draw(t, truths.MarronWand(5+replicate%5), 25, replicate)
		x, _ := s.Sorted(nil)
		masses, before := make([]float64, cells), 0.0
		for i := range masses {
			_, upTo := plainKernel{x: x, h: h}.at(float64(i+1-cells/2) * cell)
			masses[i], before = max(upTo-before, 0), upTo
		}
		left := risingScores(masses)
		slices.Reverse(masses)
		right := risingScores(masses)
		best := math.Inf(-1)
		for i := range left {
			best = max(best, left[i]+right[cells-i])
		}
		slices.Reverse(masses)
		e := testenv.Fit(t, Unimodal{}.With(h), s)
		for _, form := range []sim.Estimate{e, e.(sim.Approximator).Approximation(false)} {
			score := 0.0
			for i, m := range masses {
				score += m * math.Log(cell*testenv.At(form.Density, (float64(i-cells/2)+0.5)*cell)+1e-30)
			}
			// The cells cost about (cell/h)²/24 = 7e-6.
			if !(math.Abs(score-best) < 3e-5) {
				t.Errorf("replicate %d: the likelihood is %v, and pooling on cells reaches %v", replicate, score, best)
			}
		}
	}
}

// As h grows, a second peak fades into a shoulder. On the way its rise is
// narrower than a step of the binned form.
func TestFadingPeakIsLevelled(t *testing.T) {
	s := testenv.Sample(t, 0, 0, 0, 1)
	x := floats.Span(make([]float64, 400), 0.2, 1.4)
	g := make([]float64, len(x))
	for h := 0.345; h < 0.355; h += 0.00005 {
		testenv.Fit(t, Unimodal{}.With(h), s).Density(g, x)
		for i, least := 1, g[0]; i < len(g); i++ {
			if least = min(least, g[i]); g[i] > least*(1+2e-5) {
				t.Fatalf("with h = %g the fit rises by %g of itself up to %g", h, g[i]/least-1, x[i])
			}
		}
	}
}
