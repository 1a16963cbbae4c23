package sim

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

	// AllowFailures is the fraction of each cell's fits that may fail without
	// failing the run or making its claims inconclusive.
	AllowFailures float64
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
