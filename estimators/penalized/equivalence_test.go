package penalized

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/testenv"
)

// The values lie on the nodes of every grid below.
var onGrid = []float64{-1.5, -0.5, -0.5, 0, 0.25, 2}

func kernelEstimate(t *testing.T, k kernel.Kernel, h float64, x []float64) []float64 {
	g := make([]float64, len(x))
	testenv.Fit(t, kernel.KDE{Kernel: k, H: bandwidth.Fixed(h)}, testenv.Sample(t, onGrid...)).Density(g, x)
	return g
}

// (1.23) minimises ∫g² - 2·mean g(X_i) + h²∫g′². Over the functions that are
// linear between the nodes of a grid, that is a tridiagonal system.
func TestPenalisedLeastSquaresIsTheLaplaceKernelEstimate(t *testing.T) {
	const h, reach = 0.4, 12
	miss := func(step float64) float64 {
		x := floats.Span(make([]float64, int(2*reach/step)+1), -reach, reach)
		form, load := mat.NewTridiag(len(x), nil, nil, nil), mat.NewVecDense(len(x), nil)
		for i := range x {
			form.SetBand(i, i, 2*step/3+2*h*h/step)
			if i > 0 {
				form.SetBand(i, i-1, step/6-h*h/step)
				form.SetBand(i-1, i, step/6-h*h/step)
			}
		}
		for _, v := range onGrid {
			load.RawVector().Data[floats.NearestIdx(x, v)] += 1 / float64(len(onGrid))
		}
		var g mat.VecDense
		if err := form.SolveVecTo(&g, false, load); err != nil {
			t.Fatal(err)
		}
		return floats.Distance(g.RawVector().Data, kernelEstimate(t, kernel.Laplace, h, x), math.Inf(1))
	}
	// Only the error of the grid is left, which is of the order of (step/h)².
	if coarse, fine := miss(1.0/128), miss(1.0/512); !(fine < 1e-6 && fine < coarse/15) {
		t.Errorf("the solutions differ by %g, and by %g on a grid four times finer", coarse, fine)
	}
}

// (1.27) maximises the mean of (A_h * log g)(X_i) over densities g. Here it is
// a function of log g on a grid, and is maximised one node at a time, with the
// mass held to 1 by the term ∫g, from values of the objective alone.
func TestSmoothedLikelihoodIsTheKernelEstimate(t *testing.T) {
	const h, step = 0.7, 0.25
	x := floats.Span(make([]float64, 29), -3.25, 3.75)
	for k, smoother := range map[kernel.Kernel]func(float64) float64{
		kernel.Gaussian:     func(z float64) float64 { return math.Exp(-z*z/2) / math.Sqrt(2*math.Pi) },
		kernel.Laplace:      func(z float64) float64 { return math.Exp(-math.Abs(z)) / 2 },
		kernel.Epanechnikov: func(z float64) float64 { return 0.75 * max(1-z*z, 0) },
	} {
		logG := make([]float64, len(x))
		objective := func() (value float64) {
			for j := range x {
				value += step * math.Exp(logG[j])
				for _, v := range onGrid {
					value -= step * smoother((v-x[j])/h) / h * logG[j] / float64(len(onGrid))
				}
			}
			return value
		}
		g := make([]float64, len(x))
		for j := range x {
			logG[j], _ = numeric.Minimize(func(v float64) float64 { logG[j] = v; return objective() }, -30, 5, 1e-9)
			g[j] = math.Exp(logG[j])
		}
		if miss := floats.Distance(g, kernelEstimate(t, k, h, x), math.Inf(1)); !(miss < 1e-6) {
			t.Errorf("%s: the solutions differ by %g", k, miss)
		}
	}
}
