package kernel

import (
	"math"

	"github.com/ratebench/ratebench/sim"
)

// A Kernel is the shape of the bump put on each observation.
type Kernel string

const (
	Gaussian     Kernel = "gaussian"     // the standard normal density
	Laplace      Kernel = "laplace"      // exp(-|u|)/2
	Uniform      Kernel = "uniform"      // 1 on [-1/2, 1/2]
	Epanechnikov Kernel = "epanechnikov" // 3(1-u²)/4 on [-1, 1]
	FlatTop      Kernel = "flattop"      // (cos u - cos 2u)/(πu²), which takes negative values
)

// A profile holds what differs between kernels. Lengths are in bandwidths.
type profile struct {
	roughness   float64 // ∫K²
	perGaussian float64 // the bandwidth that smooths as much as a Gaussian one of 1
	reach       float64 // beyond it the kernel is zero, or negligible in an integral
	compact     bool    // zero beyond its reach
	peak        float64 // K(0)

	// lobes, for a kernel that changes sign, are masses with the kernel's ∫|K|,
	// whose running sum has the extremes of the kernel's own.
	lobes []float64

	// exact prepares the unbinned sum over sorted values. Only the smooth kernels
	// take weights, which are nil if all are 1.
	exact func(sorted, weights []float64, h float64) sum

	// smooth turns weights on a lattice with at least nodes steps to the
	// bandwidth into the estimate there, for n observations.
	smooth func(b weights, p *profile, h, n float64) sim.Estimate
	nodes  float64

	// A kernel with kinks or jumps needs a fine lattice, which pays only from
	// this many observations for each node, and keeps integrals but not maxima.
	// It is 0 for smooth kernels, which always use their lattice.
	crowded float64

	// moments returns the integrals of K, uK and u²K from 0 to u, and tilted
	// prepares the unbinned sum of uK(u) near the bounds. Second-order kernels
	// have them.
	moments func(u float64) [3]float64
	tilted  func(e *estimate, b bounds) func(x float64) float64
}

// A sum adds K((x - X_i)/h)/h over the observations.
type sum interface {
	// scaled gives the sum at x[i] as factors[i]·e^exponents[i].
	scaled(factors, exponents, x []float64)

	// upTo returns its integral.
	upTo(x float64) float64
}

const (
	gaussianRoughness = 1 / (2 * math.SqrtPi)

	// Of the flat-top kernel: √3/π - 1/3, and how far its integral rises above 1.
	negativeMass = 0.2179956
	overshoot    = 0.0713641
)

func perGaussian(roughness, variance float64) float64 {
	return math.Pow(roughness/(variance*variance*gaussianRoughness), 0.2)
}

var profiles = map[Kernel]*profile{
	Gaussian: {
		roughness: gaussianRoughness, perGaussian: 1, reach: 5, peak: 1 / (math.Sqrt2 * math.SqrtPi),
		exact: newGaussianSum, smooth: smoothGaussian, nodes: 4,
		moments: gaussianMoments, tilted: tiltedGaussian,
	},
	Laplace: {
		roughness: 0.25, perGaussian: perGaussian(0.25, 2), reach: 16, peak: 0.5,
		exact: newLaplaceSum, smooth: smoothKinked, nodes: 32, crowded: 4,
		moments: laplaceMoments, tilted: tiltedLaplace,
	},
	Uniform: {
		roughness: 1, perGaussian: perGaussian(1, 1.0/12), reach: 0.5, peak: 1, compact: true,
		exact: newUniformSum, smooth: smoothUniform, nodes: 1024, crowded: 0.125,
		moments: parabola{0.5, 1, 0}.moments, tilted: parabola{0.5, 1, 0}.tilted,
	},
	Epanechnikov: {
		roughness: 0.6, perGaussian: perGaussian(0.6, 0.2), reach: 1, peak: 0.75, compact: true,
		exact: newEpanechnikovSum, smooth: smoothKinked, nodes: 64, crowded: 0.25,
		moments: parabola{1, 0.75, -0.75}.moments, tilted: parabola{1, 0.75, -0.75}.tilted,
	},
	// Its tails fall only like 1/u²: 0.07% of ∫|K| lies beyond its reach, which
	// lengthen extends where that is too much.
	// No Gaussian bandwidth matches it, so its perGaussian only places searches.
	FlatTop: {
		roughness: 4 / (3 * math.Pi), perGaussian: 2, reach: 512, peak: 1.5 / math.Pi,
		lobes: []float64{-overshoot, 1 + 2*overshoot, 2*overshoot - negativeMass, negativeMass - 2*overshoot, -overshoot},
		exact: newFlatTopSum, smooth: smoothFlatTop, nodes: 4,
	},
}
