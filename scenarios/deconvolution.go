package scenarios

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/deconv"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func deconvolutionStudies() []Study {
	return []Study{
		study("em-steps", false, emSteps, "EM improves for a few steps, and then degrades"),
		study("smoothed-em", false, smoothedEM, "EMS, NEMS, NEMS on smoothed data and Good's penalty give nearly the same errors"),
		study("nems-fourier", false, nemsAgainstFourier, "NEMS beats Fourier deconvolution, but not for every truth and kernel"),
		study("noise-level", false, noiseLevel, "the lead of NEMS grows with the noise, and nearly vanishes when that is weak"),
		study("deconvolution-rates", false, deconvolutionRates, "powers of n with Laplace noise, and logarithms with normal noise"),
		study("nightly-deconv", true, nightlyDeconv, "every deconvolution estimator, for the regression gate"),
	}
}

func normalNoise(sd float64) sim.Truth {
	return called(fmt.Sprint("normal:sd=", sd), truths.Normal(0, sd))
}

func laplaceNoise(sd float64) sim.Truth {
	return called(fmt.Sprint("laplace:sd=", sd), truths.Laplace(0, sd/math.Sqrt2))
}

// The oracles of the comparisons, by their labels.
const (
	bestNEMS     = "nems"
	bestGood     = "good"
	rawSC        = "raw sc"
	rawTikhonov  = "raw tikhonov"
	bestSC       = "projected sc"
	bestSinc     = "projected sinc"
	bestTikhonov = "projected tikhonov"
)

func deconvOracles(labels ...string) (list []sim.Estimator) {
	h := bandwidth.Oracle
	byLabel := map[string]sim.Estimator{
		bestNEMS: deconv.NEMS{H: h}, bestGood: deconv.Good{H: h}, "ems": deconv.EMS{H: h}, "kde": kernel.KDE{H: h},
		rawSC: deconv.Fourier{H: h, Output: deconv.Raw}, rawTikhonov: deconv.Fourier{H: h, Kernel: deconv.Tikhonov, Output: deconv.Raw},
		bestSC: deconv.Fourier{H: h}, bestSinc: deconv.Fourier{H: h, Kernel: deconv.Sinc}, bestTikhonov: deconv.Fourier{H: h, Kernel: deconv.Tikhonov},
	}
	for _, label := range labels {
		list = append(list, named(label, byLabel[label]))
	}
	return list
}

func emSteps() (list []sim.Scenario) {
	sweep := &sim.Sweep{
		Parameter: "steps", Values: []float64{1, 2, 3, 4, 6, 10, 20, 50, 200},
		Estimators: func(steps float64) []sim.Estimator { return []sim.Estimator{deconv.EM{Steps: bandwidth.Fixed(steps)}} },
	}
	source, at := chapter("after (2.5)"), func(steps float64) string { return sweep.Label("em", steps) }
	for _, noise := range []sim.Truth{normalNoise(0.5), laplaceNoise(0.5)} {
		list = append(list, sim.Scenario{
			Truths: unitTruths("gamma"), Noise: noise, Sweep: sweep, Sizes: []int{500}, Replicates: 60,
			Claims: []sim.Claim{
				sim.Beats{Estimator: at(3), Than: at(1), Source: source},
				sim.Beats{Estimator: at(3), Than: at(200), Source: source},
				sim.Beats{Estimator: at(200), Than: at(20), ExpectFalse: true, Source: "a control: a higher likelihood is no smaller error; see " + source},
			},
		})
	}
	return list
}

func smoothedEM() (list []sim.Scenario) {
	sweep := &sim.Sweep{
		Parameter: "h", Values: []float64{0.04, 0.057, 0.08, 0.113, 0.16, 0.226, 0.32, 0.45},
		Estimators: func(h float64) []sim.Estimator {
			return []sim.Estimator{
				deconv.NEMS{H: bandwidth.Fixed(h)}, deconv.EMS{H: bandwidth.Fixed(h)},
				named("smoothed data", deconv.NEMS{H: bandwidth.Fixed(h), Data: deconv.Smoothed}),
				named("good at √2 h", deconv.Good{H: bandwidth.Fixed(math.Sqrt2 * h)}),
			}
		},
	}
	// The source says only "close". Here that is within a tenth.
	near := func(estimator, over, place string) sim.Claim {
		return sim.Value{Estimator: estimator, Over: over, Want: 1, Margin: 0.1, Source: chapter(place)}
	}
	at := func(series string) string { return sweep.Label(series, 0.16) }
	list = append(list, sim.Scenario{
		Truths: unitTruths("gamma"), Noise: normalNoise(0.5), Sweep: sweep, Sizes: []int{500}, Replicates: 250,
		Claims: []sim.Claim{
			near(at("ems"), at("nems"), "(2.6), (2.7)"), near(at("smoothed data"), at("nems"), "(2.17)"),
			near(at("good at √2 h"), at("nems"), "(2.20), corrected; (6.14)"),
		},
	})
	for _, noise := range []sim.Truth{normalNoise(0.5), laplaceNoise(0.5)} {
		list = append(list, sim.Scenario{
			Truths: unitTruths("mild", "laplace"), Noise: noise, Estimators: deconvOracles(bestNEMS, "ems", bestGood), Sizes: []int{500}, Replicates: 60,
			Claims: []sim.Claim{near("ems", bestNEMS, "(2.6), (2.7)"), near(bestGood, bestNEMS, "(2.20), (6.14)")},
		})
	}
	return list
}

func nemsAgainstFourier() (list []sim.Scenario) {
	labels := []string{"normal", "mild", "bimodal", "gamma", "laplace", "exponential", "uniform", "claw", "biweight"}
	source := chapter("section 2")
	for k, noise := range []sim.Truth{normalNoise(0.5), laplaceNoise(0.5)} {
		claims := []sim.Claim{sim.Beats{Estimator: bestNEMS, Than: rawSC, Source: source}}
		for _, truth := range labels {
			switch {
			case truth == "biweight":
				claims = append(claims, sim.Beats{Truth: truth, Estimator: bestNEMS, Than: bestSinc, ExpectFalse: true, Source: misprint("section 2")})
			case truth == "uniform" && k == 1: // a tie
				claims = append(claims, sim.Value{Truth: truth, Estimator: bestNEMS, Over: bestTikhonov, Want: 1, Margin: 0.05, Source: "an exception to " + source})
			default:
				for _, rival := range []string{bestSC, bestSinc, bestTikhonov} {
					claims = append(claims, sim.Beats{Truth: truth, Estimator: bestNEMS, Than: rival, Source: source})
				}
			}
		}
		list = append(list, sim.Scenario{
			Truths: unitTruths(labels...), Noise: noise, Estimators: deconvOracles(bestNEMS, rawSC, bestSC, bestSinc, bestTikhonov),
			Sizes: []int{500}, Replicates: 200, Claims: claims,
		})
	}
	return list
}

func noiseLevel() []sim.Scenario {
	return []sim.Scenario{{
		Truths: unitTruths("bimodal"), Estimators: deconvOracles(bestNEMS, rawSC, "kde"), Sizes: []int{500}, Replicates: 40,
		Sweep:  &sim.Sweep{Parameter: "noise sd", Values: []float64{0.1, 0.2, 0.35, 0.5, 0.75, 1}, Noise: laplaceNoise},
		Claims: []sim.Claim{sim.Beats{Estimator: bestNEMS, Than: rawSC, Source: chapter("section 2")}},
	}, {
		Truths: unitTruths("normal", "biweight"), Noise: laplaceNoise(0.1), Estimators: deconvOracles(bestNEMS, rawSC), Sizes: []int{500}, Replicates: 60,
		Claims: []sim.Claim{sim.Value{Estimator: bestNEMS, Over: rawSC, Want: 1, Source: "an exception to " + chapter("section 2")}},
	}}
}

func deconvolutionRates() []sim.Scenario {
	// These slopes settle slowly, so the samples are counts, of up to 2^40 values.
	rate := func(noise sim.Truth, truth, estimator string, replicates int, claim sim.Rate) sim.Scenario {
		claim.Source = "a balance of bias and variance; see " + chapter("section 2")
		s := one(unitTruths(truth)[0], deconvOracles(estimator)[0], fourfold(20, 40), replicates, claim)
		s.Noise, s.Counts = noise, true
		return s
	}
	laplace, normal := laplaceNoise(0.5), normalNoise(0.5)
	// Over these sizes log log n grows by 0.7, a twentieth of what log n does.
	const logMargin = 0.15
	list := []sim.Scenario{
		rate(laplace, "bimodal", rawSC, 8, sim.Rate{Exponent: -2.0 / 9}),
		rate(laplace, "normal", rawSC, 10, sim.Rate{Exponent: -2.0 / 9}),
		rate(laplace, "exponential", rawSC, 5, sim.Rate{Exponent: -1.0 / 7}),
		rate(laplace, "normal", rawTikhonov, 25, sim.Rate{Exponent: -6.0 / 17}),
		rate(laplace, "normal", bestSinc, 40, sim.Rate{Exponent: -1.0 / 2, Log: 5.0 / 4, AtMost: true}),
		rate(normal, "normal", rawSC, 60, sim.Rate{Exponent: -1, OfLog: true, Margin: logMargin}),
		rate(normal, "exponential", rawSC, 24, sim.Rate{Exponent: -1.0 / 2, OfLog: true, Margin: logMargin}),
		rate(normal, "normal", bestSinc, 100, sim.Rate{Exponent: -2.0 / 5, Log: -1.0 / 4}),
	}
	list[5].Claims = append(list[5].Claims, sim.Rate{Exponent: -2.0 / 9, ExpectFalse: true, Source: "a control: normal noise allows this kernel no power of n; see " + chapter("section 2")})
	// No rate is known for the likelihood methods, so theirs are only measured.
	for _, noise := range []sim.Truth{laplace, normal} {
		for truth, estimators := range [][]string{{bestNEMS, bestGood}, {bestGood}} {
			list = append(list, sim.Scenario{
				Truths: unitTruths("normal", "bimodal")[truth : truth+1], Noise: noise, Estimators: deconvOracles(estimators...),
				Sizes: sevenSizes(250, 4), Replicates: 10,
			})
		}
	}
	return list
}

func nightlyDeconv() []sim.Scenario {
	h := power(0.6, -0.2)
	return []sim.Scenario{{
		Truths: unitTruths("gamma"), Noise: normalNoise(0.5), Sizes: []int{100, 1600}, Replicates: 400,
		Estimators: []sim.Estimator{
			deconv.EM{Steps: bandwidth.Fixed(6)}, deconv.EMS{H: h}, deconv.NEMS{H: h}, deconv.NEMS{H: h, Data: deconv.Smoothed},
			deconv.Good{H: h}, deconv.Fourier{}, deconv.Fourier{Output: deconv.Raw}, deconv.Fourier{Kernel: deconv.Sinc},
			deconv.Fourier{Kernel: deconv.Tikhonov, Output: deconv.Clipped},
			deconv.Fourier{Kernel: deconv.Tikhonov, Output: deconv.Constrained, H: bandwidth.Fixed(0.2)},
		},
	}, {
		Truths: unitTruths("gamma"), Noise: laplaceNoise(0.5), Sizes: []int{100}, Replicates: 400,
		Estimators: []sim.Estimator{
			deconv.NEMS{}, deconv.NEMS{H: h, From: new(0.0)}, deconv.Good{Roughness: new(0.4)},
		},
	}}
}
