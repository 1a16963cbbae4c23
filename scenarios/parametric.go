package scenarios

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// A method is one row of the efficiency table: n times its mean squared error
// in one parameter tends to variance.
type method struct {
	label     string
	estimator sim.Estimator
	variance  float64

	// cramerRao, if positive, is the bound (1.10), which holds at every n since
	// the estimator is unbiased.
	cramerRao float64
}

func efficiency() []sim.Scenario {
	ln2, root3 := math.Ln2, math.Sqrt(3)
	exponential := parametric.Exponential
	one, zero := new(1.0), new(0.0)
	list := slices.Concat(
		variances(truths.Poisson(3), "lambda",
			method{"poisson mle", parametric.MLE{Family: parametric.Poisson}, 3, 3},
			method{"poisson least squares", parametric.LeastSquares{Family: parametric.Poisson}, 4.418757, 0}),
		variances(truths.Binomial(10, 0.3), "p",
			method{"binomial mle", parametric.MLE{Family: parametric.Binomial, Trials: 10}, 0.021, 0.021},
			method{"binomial least squares", parametric.LeastSquares{Family: parametric.Binomial, Trials: 10}, 0.0305908, 0}),
		variances(truths.Bernoulli(0.3), "p",
			method{"bernoulli mle", parametric.MLE{Family: parametric.Bernoulli}, 0.21, 0.21},
			method{"bernoulli least squares", parametric.LeastSquares{Family: parametric.Bernoulli}, 0.21, 0.21}),
		variances(truths.Geometric(0.3), "p",
			method{"geometric mle", parametric.MLE{Family: parametric.Geometric}, 0.063, 0},
			method{"geometric least squares", parametric.LeastSquares{Family: parametric.Geometric}, 0.1206007, 0}),
		variances(truths.Exponential(1), "rate",
			method{"exponential mle", parametric.MLE{Family: exponential}, 1, 0},
			method{"exponential spacings", parametric.Spacings{Family: exponential}, 1, 0},
			method{"exponential least squares", parametric.LeastSquares{Family: exponential}, 53.0 / 27, 0},
			method{"exponential median", parametric.Quantile{Family: exponential}, 1 / (ln2 * ln2), 0},
			method{"exponential best quantile", parametric.Quantile{Family: exponential, Level: 0.796812}, 1.544139, 0},
			method{"exponential second moment", parametric.Moments{Family: exponential, Order: 2}, 5.0 / 4, 0}),
		variances(truths.Normal(0, 1), "mu",
			method{"normal mle", parametric.MLE{}, 1, 1},
			method{"spacings, sigma known", parametric.Spacings{Sigma: one}, 1, 1},
			method{"least squares, sigma known", parametric.LeastSquares{Sigma: one}, 8 / (3 * root3), 1},
			method{"normal quantiles", parametric.Quantile{}, math.Pi / 2, 1}),
		variances(truths.Normal(0, 1), "sigma",
			method{"normal mle", parametric.MLE{}, 0.5, 0},
			method{"spacings, mu known", parametric.Spacings{Mu: zero}, 0.5, 0},
			method{"least squares, mu known", parametric.LeastSquares{Mu: zero}, 64/(27*root3) - 4.0/9, 0},
			method{"normal quantiles", parametric.Quantile{}, 1.360459, 0},
			method{"mle, sigma ≤ 2", parametric.MLE{MaxSigma: new(2.0)}, 0.5, 0}),
	)
	return append(list, sim.Scenario{
		// On the bound, half of the errors are cut to zero.
		Truths:     normal(),
		Estimators: []sim.Estimator{named("mle, sigma ≤ 1", parametric.MLE{MaxSigma: one})},
		Metrics:    []sim.Metric{metrics.Param{Key: "sigma"}},
		Sizes:      []int{128, 1024, 8192}, Replicates: 40000,
		Claims: []sim.Claim{
			sim.Value{Statistic: sim.MSE, Power: 1, Want: 0.25, Limit: true, Source: "standard theory; see Wets (1998), section 4"},
			sim.Law{Limit: sim.NormalLaw, ExpectFalse: true, Source: "a control: (1.9) on the boundary of the parameters"},
		},
	}, sim.Scenario{
		Truths:     []sim.Truth{truths.Exponential(1)},
		Estimators: []sim.Estimator{named("exponential mle", parametric.MLE{Family: exponential})},
		Sizes:      twoTo(5, 11), Replicates: 16000,
		Claims: []sim.Claim{
			sim.Rate{Exponent: -1.0 / 2, Source: chapter("section 5")},
			sim.Value{Power: 0.5, Want: math.Sqrt(2/math.Pi) * 2 / math.E, Limit: true, Source: about("section 5")},
		},
	})
}

// variances checks each method's limit. Only the largest size needs many
// replicates: the others show where the error is heading.
func variances(t sim.Truth, parameter string, methods ...method) []sim.Scenario {
	const largest = 2048
	s := sim.Scenario{Truths: []sim.Truth{t}, Metrics: []sim.Metric{metrics.Param{Key: parameter}}, Sizes: []int{128, 512}, Replicates: 4000}
	var claims []sim.Claim
	for _, m := range methods {
		s.Estimators = append(s.Estimators, named(m.label, m.estimator))
		source := about("(1.9)")
		switch m.estimator.(type) {
		case parametric.MLE:
			source = chapter("(1.9), (1.10)")
		case parametric.LeastSquares:
			source = chapter("(1.14)")
		}
		claims = append(claims,
			sim.Value{Estimator: m.label, Statistic: sim.MSE, Power: 1, Want: m.variance, Limit: true, Source: source},
			sim.Law{Estimator: m.label, Limit: sim.NormalLaw, Source: source})
		if m.cramerRao > 0 {
			bound := sim.Bound{Estimator: m.label, Statistic: sim.Variance, Power: 1, By: m.cramerRao, AtLeast: true, N: largest, Source: chapter("(1.10), corrected")}
			if m.variance == m.cramerRao {
				bound.Margin = 0.06 // attained, so it takes the margin of a value
			}
			claims = append(claims, bound)
		}
	}
	last := s
	last.Sizes, last.Replicates, last.Claims = []int{largest}, 16000, claims
	return []sim.Scenario{s, last}
}

func uniformFamily() []sim.Scenario {
	const n = 128
	family, theta := parametric.Uniform, []sim.Metric{metrics.Param{Key: "theta"}}
	source := about("section 5, on exceptional problems")
	mle, spacings, moments := named("mle", parametric.MLE{Family: family}), named("spacings", parametric.Spacings{Family: family}), named("moments", parametric.Moments{Family: family})
	uniform := []sim.Truth{truths.Uniform(0, 1)}
	return []sim.Scenario{{
		Truths: uniform,
		Estimators: []sim.Estimator{
			mle, spacings, named("least squares", parametric.LeastSquares{Family: family}), moments, named("median", parametric.Quantile{Family: family}),
		},
		Metrics: theta, Sizes: twoTo(7, 13), Replicates: 40000,
		Claims: []sim.Claim{
			sim.Rate{Estimator: "mle", Exponent: -1, Source: source},
			sim.Rate{Estimator: "spacings", Exponent: -1, Source: source},
			sim.Rate{Estimator: "least squares", Exponent: -1, Source: source},
			sim.Rate{Estimator: "moments", Exponent: -1.0 / 2, Source: source},
			sim.Rate{Estimator: "median", Exponent: -1.0 / 2, Source: source},
			sim.Value{Estimator: "mle", Statistic: sim.MSE, N: n, Want: 2.0 / ((n + 1) * (n + 2)), Source: source},
			sim.Value{Estimator: "spacings", Statistic: sim.MSE, N: n, Want: 1.0 / (n * (n + 2)), Source: source},
			sim.Value{Estimator: "moments", Statistic: sim.MSE, N: n, Want: 1.0 / (3 * n), Source: source},
			sim.Value{Estimator: "median", Statistic: sim.MSE, Power: 1, Want: 1, Limit: true, Source: source},
			sim.Law{Estimator: "moments", Limit: sim.NormalLaw, Source: about("(1.9)")},
			sim.Law{Estimator: "mle", Limit: sim.NormalLaw, ExpectFalse: true, Source: "a control: (1.9) in an irregular family"},
			sim.Law{Estimator: "mle", Limit: sim.ExponentialLaw, Power: 1, Scale: -1, Source: source},
			sim.Bound{Estimator: "spacings", Statistic: sim.Variance, Power: 1, By: 1, AtLeast: true, ExpectFalse: true, Source: "a control: (1.10) in an irregular family"},
		},
	}, {
		// The exact errors are skewed, and need more replicates.
		Truths: uniform, Estimators: []sim.Estimator{mle, spacings, moments},
		Metrics: theta, Sizes: []int{n}, Replicates: 80000,
	}}
}

func ecdf() []sim.Scenario {
	source := about("(1.2)")
	return []sim.Scenario{{
		Truths:     normal(),
		Estimators: []sim.Estimator{parametric.ECDF{}},
		Metrics:    []sim.Metric{metrics.KS},
		Sizes:      twoTo(5, 12), Replicates: 20000,
		Claims: []sim.Claim{
			sim.Rate{Exponent: -1.0 / 2, Source: source},
			sim.Law{Limit: sim.KolmogorovLaw, Power: 0.5, Scale: 1, Source: source + ", (3.2d)"},
			sim.Value{Power: 0.5, Want: math.Sqrt(math.Pi/2) * math.Ln2, Limit: true, Source: source},
		},
	}}
}
