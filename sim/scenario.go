package sim

import "fmt"

// A Scenario crosses its lists: every estimator is fitted to Replicates samples
// of each size from each truth, and measured by each metric. Scenarios that
// share a name form one study.
type Scenario struct {
	Name       string
	Summary    string // one line for `bench list`
	Truths     []Truth
	Estimators []Estimator
	Metrics    []Metric
	Sizes      []int // ascending
	Replicates int
	Claims     []Claim

	Noise  Truth  // as in a Model
	Counts bool   // as in a Model
	Sweep  *Sweep // nil for none

	// AllowFailures is the fraction of each cell's fits that may fail without
	// failing the run or making its claims inconclusive.
	AllowFailures float64
}

// A Sweep varies one parameter of a scenario, and gives a plot of the error
// against it. Exactly one of Estimators and Noise is set.
type Sweep struct {
	Parameter string    // its name on the axis
	Values    []float64 // ascending

	// Estimators returns those at a value, which run beside the scenario's own.
	// Each makes a series, called by its label or else by its name without keys.
	Estimators func(value float64) []Estimator

	// Noise returns the noise at a value. The scenario's claims are judged at each.
	Noise func(value float64) Truth
}

// Label returns what tables and claims call a series' estimator at a value,
// such as "kde, h=0.1".
func (s Sweep) Label(series string, value float64) string {
	return fmt.Sprintf("%s, %s=%.6g", series, s.Parameter, value)
}

// Doubling returns lo, 2·lo, 4·lo and so on, up to hi.
func Doubling(lo, hi int) []int {
	if lo < 1 {
		return []int{lo} // for the run to refuse by name
	}
	var sizes []int
	for n := lo; 0 < n && n <= hi; n *= 2 {
		sizes = append(sizes, n)
	}
	return sizes
}

// A LabeledTruth is an entry of Scenario.Truths that goes by Label in tables,
// legends and claims. The label changes no number.
type LabeledTruth struct {
	Label string
	Truth
}

// A LabeledEstimator is an entry of Scenario.Estimators that goes by Label in
// tables, legends and claims. The label changes no number.
type LabeledEstimator struct {
	Label string
	Estimator
}

// UnlabelTruth returns the truth itself, with the optional abilities that a
// LabeledTruth hides, and its outermost label or "".
func UnlabelTruth(t Truth) (Truth, string) {
	if l, ok := t.(LabeledTruth); ok {
		t, _ = UnlabelTruth(l.Truth)
		return t, l.Label
	}
	return t, ""
}

// UnlabelEstimator is UnlabelTruth for an estimator.
func UnlabelEstimator(e Estimator) (Estimator, string) {
	if l, ok := e.(LabeledEstimator); ok {
		e, _ = UnlabelEstimator(l.Estimator)
		return e, l.Label
	}
	return e, ""
}
