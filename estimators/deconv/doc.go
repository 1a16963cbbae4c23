// Package deconv estimates the density of Y from observations of X = Y + Z,
// where the law of the noise Z is known. Equation numbers refer to chapter 1 of
// Eggermont and LaRiccia (2001).
//
// The noise is that of the sample, [sim.Sample.Noise]: any law with a density,
// centred or not, symmetric or not. [EM], [EMS], [NEMS] and [Good] raise a
// likelihood by iteration, and [Fourier] divides characteristic functions.
//
// All of them read the sample through binned views, so the cost of a fit barely
// depends on n, and drawn counts serve as well as values.
package deconv
