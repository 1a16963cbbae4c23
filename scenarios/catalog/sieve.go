package catalog

import (
	"github.com/ratebench/ratebench/estimators/sieve"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

func sieveEntries() []spec.Entry[sim.Estimator] {
	return []spec.Entry[sim.Estimator]{
		estimator[sieve.Logspline]("maximum likelihood among densities whose logarithm is a cubic spline (6.8)"),
		estimator[sieve.Root]("maximum likelihood among squares of Hermite series (6.6); deconvolves noise"),
		estimator[sieve.Convolution]("maximum likelihood among mixtures of kernels of one width (6.17)"),
		estimator[sieve.Histogram]("maximum likelihood among histograms (6.4); deconvolves noise"),
	}
}
