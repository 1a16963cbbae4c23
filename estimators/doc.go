// Package estimators has one subpackage for each family of density estimators,
// and the tests that span them. It exports nothing. Each family's documentation
// has its definitions, numerical methods and limits.
//
// Three subpackages serve all the families: bandwidth has the rules that choose
// their smoothing, tuning the searches that need the estimator itself, and
// conformance the checks that each of them passes.
package estimators
