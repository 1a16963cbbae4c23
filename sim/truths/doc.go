// Package truths provides the known laws from which samples are drawn: the
// common families, the benchmark densities of Marron and Wand and of Berlinet
// and Devroye, mixtures and truncations of any of them, and, through [From],
// the laws of gonum's distuv.
//
// No constructor panics. Given bad arguments it returns a truth whose Validate
// method names the cause and whose every value is NaN.
//
// Every truth is a [sim.LogDensitier] and a [sim.Validator]. The families but
// [Categorical] are also [sim.Parametric], with the keys that [Parse] takes. Log densities stay
// exact where densities underflow, and a CDF keeps its relative accuracy in the
// lower tail. At an end of the support the density is its limit from inside.
//
// A discrete truth has the Kind [sim.Atoms], and its Density gives masses. Its
// Breaks leave out far tails that hold about 1e-20 of the mass, but its methods
// are exact there too.
//
// A truth's name keys its random streams, and stored runs depend on the values
// drawn from them. Neither names nor samplers may change.
package truths
