// Package estimators has one subpackage for each family of density estimators,
// and the tests that span them. It exports nothing.
//
// Package bandwidth holds the rules that choose their smoothing, and package
// conformance the checks that each of them passes.
package estimators
