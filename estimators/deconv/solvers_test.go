package deconv

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// A trial is a random problem, with its start.
type trial struct {
	setting
	*problem
	h float64
	p []float64
}

func randomTrial(t *testing.T, r *rapid.T, m method, leastH float64) trial {
	sd := rapid.Float64Range(0.15, 1).Draw(r, "sd")
	noise := rapid.SampledFrom([]sim.Truth{truths.Normal(0, sd), truths.Laplace(1, sd), truths.Uniform(0, 3*sd), truths.Exponential(1 / sd)}).Draw(r, "noise")
	truth := rapid.SampledFrom([]sim.Truth{truths.Gamma(4, 3), truths.Exponential(2), truths.Uniform(0, 2)}).Draw(r, "truth")
	s := draw(t, truth, noise, rapid.SampledFrom([]int{1, 5, 100, 5000}).Draw(r, "n"), rapid.IntRange(1, 1000).Draw(r, "replicate"))
	b := supportOf(rapid.SampledFrom([]*float64{nil, new(0.0)}).Draw(r, "from"), nil)
	return newTrial(t, s, b, m, rapid.Float64Range(leastH, 1).Draw(r, "h"))
}

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func newTrial(t *testing.T, s *sim.Sample, b support, m method, h float64) trial {
	c := must(newSetting(s, b))(t)
	grid := must(m.mesh(c, h))(t)
	pr := must(newProblem(grid, c.noise, must(c.bin(grid.axis, grid.margin()))(t)))(t)
	return trial{c, pr, h, c.begin(m, pr, h, nil)}
}

// nearLimit is how far in L1 an iteration may stop from its limit. One value with
// uniform noise comes nearest to it.
const nearLimit = 2e-6

func logs(p []float64) []float64 {
	logs := make([]float64, len(p))
	for i, v := range p {
		logs[i] = math.Log(max(v, floor))
	}
	return logs
}

func TestProductsMatchTheDenseMatrix(t *testing.T) {
	s := noisy(t, truths.Gamma(1.5, 2), 0, 0.3, 0.31, 2, 9, 9.5, 40, 90)
	c := newTrial(t, s, supportOf(new(-0.5), nil), NEMS{}, 0.2)
	const reach = 4000
	taps := c.noise.taps(c.step, -reach, reach, c.sharp)
	each := func(visit func(row, column int, k float64)) {
		for _, rows := range c.rows {
			for _, columns := range c.segments {
				for i := range rows.size {
					for j := range columns.size {
						if d := rows.first + i - columns.first - j; c.w[rows.at+i] != 0 && max(d, -d) <= reach {
							visit(rows.at+i, columns.at+j, taps[reach+d])
						}
					}
				}
			}
		}
	}
	g, r := make([]float64, len(c.w)), make([]float64, c.size)
	each(func(i, j int, k float64) { g[i] += k * c.p[j] })
	each(func(i, j int, k float64) { r[j] += k * c.w[i] / g[i] })
	if len(c.segments) < 3 || !floats.EqualApprox(c.ratios(c.p), r, 1e-10) {
		t.Errorf("on %d segments, r differs by %g", len(c.segments), floats.Distance(c.r, r, math.Inf(1)))
	}
}

// C2: a plain NEMS step never raises the objective. An EMS step may raise (2.4).
func TestNEMSDescendsAndEMSNeedNot(t *testing.T) {
	rises := 0
	testenv.Property(t, func(r *rapid.T) {
		c := randomTrial(t, r, NEMS{}, 0.1)
		largestRise := func(T update, objective func(float64) float64) (rise float64) {
			p, next, last := slices.Clone(c.p), make([]float64, c.size), math.Inf(1)
			for range testenv.Pick(25, 150) {
				value := objective(T(next, p, logs(p)))
				rise, last, p, next = max(rise, value-last), value, next, p
			}
			return rise
		}
		if rise := largestRise(nemsUpdate(c.problem, c.h), func(v float64) float64 { return v }); !(rise < 1e-12) {
			r.Fatalf("the objective rose by %g", rise)
		}
		if largestRise(emsUpdate(c.problem, c.h), func(float64) float64 { return c.loss() }) > 1e-6 {
			rises++
		}
	})
	if t.Logf("EMS raised (2.4) in %d problems", rises); rises == 0 {
		t.Fail()
	}
}

// The gradient of NEMS's objective is -Tp/p, so by convexity no density lowers
// it by more than the largest log Tp/p. Tails with no mass are left out of that.
func TestNEMSAndEMSCertificates(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		c := randomTrial(t, r, NEMS{}, 0.04)
		for m, T := range map[method]update{NEMS{}: nemsUpdate(c.problem, c.h), EMS{}: emsUpdate(c.problem, c.h)} {
			p, next := slices.Clone(c.p), make([]float64, c.size)
			if _, err := m.solve(c.problem, c.h, p, 1e-8); err != nil {
				r.Fatalf("%s: %v", m.Name(), err)
			}
			T(next, p, logs(p))
			for j := range p {
				if p[j] > 1e-6 && math.Abs(math.Log(next[j]/p[j])) > 1e-4 {
					r.Fatalf("%s: a step takes %g to %g", m.Name(), p[j], next[j])
				}
			}
			// The limit does not depend on the start.
			flat := slices.Repeat([]float64{1 / float64(c.size)}, c.size)
			must(m.solve(c.problem, c.h, flat, 1e-11))(t)
			if d := floats.Distance(p, flat, 1); !(d < nearLimit) {
				r.Fatalf("%s: the limit from another start is %g away", m.Name(), d)
			}
		}
	})
}

// Good's objective is within λ - 1 + h²R of its minimum, where λ is the largest
// eigenvalue of diag(r) - h²D. So λ < 1 - h²R + gap proves that bound.
func TestGoodCertificate(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		c := randomTrial(t, r, Good{}, testenv.Pick(0.08, 0.04))
		roughness := must(Good{}.solve(c.problem, c.h, c.p, 1e-8))(t)["roughness"]
		limit := slices.Clone(c.p)
		must(Good{}.solve(c.problem, c.h, limit, 1e-12))(t)
		if d := floats.Distance(limit, c.p, 1); !(d < nearLimit) {
			r.Fatalf("the iteration stopped %g from its limit", d)
		}
		const gap = 1e-6
		ratios, shift, stiffness := c.ratios(c.p), 1-c.h*c.h*roughness+gap, c.h*c.h/(c.step*c.step)
		for _, s := range c.segments {
			// With B = 1 + δ²/12 and D = -B⁻¹δ², B(shift - r + h²D)B is a band, and must be positive definite.
			n := s.size
			bend := func(i, j int) float64 {
				if i != j {
					return float64(max(2-max(i-j, j-i), 0))
				}
				return -float64(min(i, 1) + min(n-1-i, 1))
			}
			b := func(i, j int) float64 { return float64(max(1-max(i-j, j-i), 0)) + bend(i, j)/12 }
			band := mat.NewSymBandDense(n, 2, nil)
			for i := range n {
				for j := i; j < min(i+3, n); j++ {
					v := 0.0
					for k := max(i-1, 0); k < min(i+2, n); k++ {
						v += (b(i, k)*(shift-ratios[s.at+k]) - stiffness*bend(i, k)) * b(k, j)
					}
					band.SetSymBand(i, j, v)
				}
			}
			if _, ok := lapack64.Pbtrf(band.RawSymBand()); !ok {
				r.Fatalf("the objective may be over %g above its minimum", gap)
			}
		}
	})
}

func TestReachingTheCapFails(t *testing.T) {
	c := newTrial(t, draw(t, truths.Normal(0, 1), normalNoise, 100, 1), supportOf(nil, nil), NEMS{}, 0.1)
	if _, err := converge(nemsUpdate(c.problem, c.h), c.p, 1e-8, 5); err == nil {
		t.Error("five steps passed for convergence")
	}
}

// At the minimum of (2.16) among densities, the gradient is least wherever f is
// positive. It is computed here from the unbinned sample, by quadrature.
func TestConstrainedCertificate(t *testing.T) {
	for replicate := 1; replicate <= testenv.Pick(4, 60); replicate++ {
		noise, h := []sim.Truth{normalNoise, truths.Gamma(4, 4)}[replicate%2], 0.03*float64(1+replicate%3)
		s := draw(t, truths.MarronWand(7), noise, 100, replicate)
		x, z := must(s.Values(nil))(t), must(noiseOf(s))(t)
		gap := func(output Output) float64 {
			e := testenv.Fit(t, Fourier{Kernel: Tikhonov, H: fixed(h), Output: output}, s)
			grid := e.(*fourierEstimate).curve.Values
			const margin, spacing = 40, 0.1
			first, f := grid.Runs[0].First-margin, slices.Concat(make([]float64, margin), grid.Runs[0].Y, make([]float64, margin))
			for i, v := range f {
				f[i] = max(v, 0)
			}
			gradient, top := make([]float64, len(f)), math.Pi/grid.Step
			count := math.Ceil(top / spacing)
			for k := 0.5; k < count; k++ {
				w := k * top / count
				var phi, own complex128
				for _, v := range x {
					phi += cmplx.Rect(0.01, w*(v-z.centre))
				}
				for j, v := range f {
					own += cmplx.Rect(v*grid.Step, w*grid.Node(first+j))
				}
				kappa := z.characteristic(w)
				d := times(own, squaredAbs(kappa)+h*h*w*w) - phi*cmplx.Conj(kappa)
				for j := range f {
					gradient[j] += real(d * cmplx.Rect(2*top/count/math.Pi, -w*grid.Node(first+j)))
				}
			}
			return floats.Dot(gradient, f)*grid.Step - slices.Min(gradient)
		}
		constrained, projected := gap(Constrained), gap(Projected)
		if t.Logf("the gap is %.1e, and %.1e for the projection", constrained, projected); !(constrained < 1e-4 && projected > 1e-3) {
			t.Fail()
		}
	}
}
