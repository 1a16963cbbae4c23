package scenarios

import (
	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/deconv"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/sieve"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func sieveStudies() []Study {
	return []Study{
		study("sieve-rates", false, sieveRates, "the rates of the histogram, logspline and square-root sieves, and the cost of BIC"),
		study("sieve-size", false, sieveSize, "the error of a sieve falls and then rises with its dimension"),
		study("sieve-convolution", false, sieveConvolution, "the convolution sieve beats the kernel estimate when the truth is in the sieve"),
		study("sieve-noise", false, sieveNoise, "deconvolution by the histogram and square-root sieves, beside NEMS"),
		study("nightly-sieves", true, nightlySieves, "for the gate: every sieve, with and without noise"),
	}
}

// sieveTruths are a mixture of two normals, which is as smooth as can be, and a
// gamma law, whose third derivative jumps at zero.
func sieveTruths() []sim.Truth {
	return []sim.Truth{called("mild", truths.MarronWand(6)), called("gamma", truths.Gamma(4, 2))}
}

func sieveRates() []sim.Scenario {
	mild, sizes := sieveTruths()[:1], sim.Doubling(250, 16000)
	return []sim.Scenario{{
		Truths:     mild,
		Estimators: []sim.Estimator{named("histogram, oracle", sieve.Histogram{H: bandwidth.Oracle}), named("histogram, CV", sieve.Histogram{})},
		Sizes:      sim.Doubling(250, 128000), Replicates: 200,
		Claims: []sim.Claim{
			sim.Rate{Exponent: -1.0 / 3, Source: about("(6.3)")},
			sim.Rate{Estimator: "histogram, CV", Exponent: -2.0 / 5, AtMost: true, ExpectFalse: true, Source: "a control; see " + chapter("(6.3)")},
		},
	}, {
		Truths:     sieveTruths(),
		Estimators: []sim.Estimator{named("logspline, AIC", sieve.Logspline{}), named("logspline, BIC", sieve.Logspline{Knots: sieve.BIC})},
		Sizes:      sizes, Replicates: 200,
		Claims: []sim.Claim{
			sim.Rate{Estimator: "logspline, AIC", Exponent: -2.0 / 5, AtMost: true, Source: about("(6.8)")},
			sim.Beats{Truth: "mild", Estimator: "logspline, AIC", Than: "logspline, BIC", N: 16000, Source: "a measurement; see " + chapter("(6.8)")},
		},
	}, {
		Truths:     sieveTruths(),
		Estimators: []sim.Estimator{named("square root, AIC", sieve.Root{}), named("square root, BIC", sieve.Root{Dim: sieve.BIC})},
		Sizes:      sizes, Replicates: 100,
		Claims: []sim.Claim{
			sim.Beats{Estimator: "square root, AIC", Than: "square root, BIC", N: 16000, Source: "a measurement; see " + chapter("(6.6)")},
		},
	}}
}

func sieveSize() []sim.Scenario {
	sweep := &sim.Sweep{
		Parameter: "dimension",
		Values:    []float64{3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 32, 48},
		Estimators: func(size float64) []sim.Estimator {
			return []sim.Estimator{named("logspline", sieve.Logspline{Knots: sieve.Size(size)}), named("square root", sieve.Root{Dim: sieve.Size(size)})}
		},
	}
	var claims []sim.Claim
	for _, series := range []string{"logspline", "square root"} {
		for _, extreme := range []float64{3, 48} {
			claims = append(claims, sim.Beats{Estimator: sweep.Label(series, 16), Than: sweep.Label(series, extreme), Source: about("section 6")})
		}
	}
	return []sim.Scenario{{
		Truths:     sieveTruths(),
		Estimators: []sim.Estimator{named("logspline, AIC", sieve.Logspline{}), named("square root, AIC", sieve.Root{})},
		Sizes:      []int{1000}, Replicates: 100, Sweep: sweep, Claims: claims,
	}}
}

func sieveConvolution() []sim.Scenario {
	const kde, gaussian, laplace = "kernel, oracle", "Gaussian sieve, oracle", "Laplace sieve, oracle"
	source := "a measurement; see " + chapter("(6.17)")
	return []sim.Scenario{{
		Truths: sieveTruths(),
		Estimators: []sim.Estimator{
			named(kde, kernel.KDE{H: bandwidth.Oracle}),
			named(gaussian, sieve.Convolution{H: bandwidth.Oracle}),
			named("Gaussian sieve, CV", sieve.Convolution{}),
			named(laplace, sieve.Convolution{Kernel: kernel.Laplace, H: bandwidth.Oracle}),
			named("Laplace sieve, CV", sieve.Convolution{Kernel: kernel.Laplace}),
		},
		Sizes: []int{250}, Replicates: 100,
		Claims: []sim.Claim{
			sim.Beats{Truth: "mild", Estimator: gaussian, Than: kde, Source: source},
			sim.Bound{Truth: "gamma", Estimator: gaussian, Over: kde, By: 0.85, AtLeast: true, Source: source},
			sim.Beats{Estimator: laplace, Than: kde, ExpectFalse: true, Source: source},
		},
	}}
}

func sieveNoise() []sim.Scenario {
	source := "a measurement; see " + chapter("(6.4)")
	return []sim.Scenario{{
		Truths: unitTruths("bimodal", "gamma"),
		Noise:  normalNoise(0.5),
		Estimators: []sim.Estimator{
			named("histogram, oracle", sieve.Histogram{H: bandwidth.Oracle}),
			named("histogram, AIC", sieve.Histogram{}),
			named("histogram, BIC", sieve.Histogram{H: sieve.WidthBIC}),
			named("square root, AIC", sieve.Root{}),
			named("NEMS, oracle", deconv.NEMS{H: bandwidth.Oracle}),
		},
		Sizes: []int{500}, Replicates: 100,
		Claims: []sim.Claim{
			sim.Bound{Estimator: "histogram, oracle", Over: "NEMS, oracle", By: 1.5, AtLeast: true, Source: source},
			sim.Beats{Estimator: "square root, AIC", Than: "histogram, AIC", Source: source},
		},
	}}
}

// nightlySieves makes no claims: its errors are compared with a baseline's.
func nightlySieves() []sim.Scenario {
	cross := func(on []sim.Truth, noise sim.Truth, sizes []int, estimators ...sim.Estimator) sim.Scenario {
		return sim.Scenario{Truths: on, Noise: noise, Estimators: estimators, Sizes: sizes, Replicates: 400}
	}
	both, mild, fixed := sieveTruths(), sieveTruths()[:1], bandwidth.Fixed(0.5)
	return []sim.Scenario{
		cross(both, nil, []int{50, 1000}, sieve.Logspline{}, sieve.Histogram{}),
		cross(mild, nil, []int{50, 1000}, sieve.Root{}, sieve.Convolution{H: fixed}, sieve.Convolution{Kernel: kernel.Laplace, H: fixed}),
		cross(mild, nil, []int{30}, sieve.Convolution{}),
		cross(both[1:], truths.Normal(0, 0.5), []int{50}, sieve.Histogram{}, sieve.Root{Max: new(6)}),
	}
}
