// Package catalog names the built-in truths, estimators and metrics for the
// command line. A new estimator needs one entry in Estimators.
package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ratebench/ratebench/estimators/constrained"
	"github.com/ratebench/ratebench/estimators/deconv"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/estimators/penalized"
	"github.com/ratebench/ratebench/estimators/script"
	"github.com/ratebench/ratebench/estimators/shape"
	"github.com/ratebench/ratebench/estimators/sieve"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/truths"
)

// Estimators returns the estimators by name.
func Estimators() []spec.Entry[sim.Estimator] {
	return slices.Concat([]spec.Entry[sim.Estimator]{
		estimator[kernel.KDE]("kernel estimate; also the smoothed likelihood (1.27) and, with kernel=laplace, penalised least squares (1.23)"),
		estimator[histogram.Histogram]("histogram with bins of equal width"),
		estimator[parametric.MLE]("maximum likelihood within a family"),
		estimator[parametric.LeastSquares]("least squares within a family: minimises ∫f² - 2 mean f(X)"),
		estimator[parametric.Moments]("method of moments within a family"),
		estimator[parametric.Spacings]("maximum product of spacings within a continuous family"),
		estimator[parametric.Quantile]("quantile matching within a continuous family"),
		estimator[parametric.ECDF]("empirical distribution function, for the metric ks or a discrete truth"),
		estimator[penalized.Good]("Good's maximum penalised likelihood estimate (1.20)"),
		estimator[shape.Grenander]("maximum likelihood among decreasing densities, for positive data"),
		estimator[shape.Convex]("maximum likelihood among convex decreasing densities, for positive data"),
		estimator[shape.LogConcave]("maximum likelihood among log-concave densities"),
		estimator[shape.Monotone]("smoothed maximum likelihood among densities that decrease from 0"),
		estimator[shape.Unimodal]("smoothed maximum likelihood among unimodal densities"),
		estimator[deconv.EM]("deconvolution by some steps of EM (2.5); needs noise"),
		estimator[deconv.EMS]("deconvolution by EM with a smoothing step (2.6)"),
		estimator[deconv.NEMS]("deconvolution by smoothed likelihood (2.9), also on smoothed data (2.17)"),
		estimator[deconv.Good]("deconvolution with Good's penalty (6.14), or within a roughness ball (6.13)"),
		estimator[deconv.Fourier]("deconvolution by dividing characteristic functions; also least squares (2.16)"),
		estimator[sieve.Logspline]("maximum likelihood among densities whose logarithm is a cubic spline (6.8)"),
		estimator[sieve.Root]("maximum likelihood among squares of Hermite series (6.6); deconvolves noise"),
		estimator[sieve.Convolution]("maximum likelihood among mixtures of kernels of one width (6.17)"),
		estimator[sieve.Histogram]("maximum likelihood among histograms (6.4); deconvolves noise"),
	}, constrained.Entries(), []spec.Entry[sim.Estimator]{
		estimator[script.R]("your own estimator in R, such as fit <- function(x) density(x)"),
		estimator[script.Python]("your own estimator in Python, with NumPy"),
	})
}

// estimator makes the entry of a type whose zero value has the defaults, and
// so the bare name.
func estimator[E sim.Estimator](summary string) spec.Entry[sim.Estimator] {
	var zero E
	return spec.Define(zero.Name(), summary, func(e E) sim.Estimator { return e })
}

// Estimator reads an estimator. Its label is that of label=, or else text.
func Estimator(text string) (sim.Estimator, error) {
	rest, label := spec.CutLabel(text)
	e, err := spec.Parse("estimator", rest, Estimators())
	return sim.LabeledEstimator{Label: cmp.Or(label, text), Estimator: e}, within(text, err)
}

// Truth reads a truth. Its label is that of label=, or else text.
func Truth(text string) (sim.Truth, error) {
	rest, label := spec.CutLabel(text)
	t, err := truths.Parse(rest)
	return sim.LabeledTruth{Label: cmp.Or(label, text), Truth: t}, within(text, err)
}

// Metric reads a metric.
func Metric(text string) (sim.Metric, error) {
	m, err := spec.Parse("metric", text, metrics.Entries())
	return m, within(text, err)
}

func within(text string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", text, err)
	}
	return nil
}
