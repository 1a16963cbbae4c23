package sim

import (
	"fmt"

	"github.com/ratebench/ratebench/internal/memory"
)

// Memory is reckoned in bytes for each value, with the sample's own, and on a
// heavy tail, where it is greatest.
const (
	// LeanBytes is for a fit that reads only moments, quantiles and binned views.
	LeanBytes = 32

	// DefaultBytes is for a fit that sorts the values and keeps a dozen numbers for each.
	DefaultBytes = 128

	// NodeBytes is for each node of a binned view, with an estimate made from it.
	NodeBytes = 64
)

// A Footprinter is an estimator or a metric that knows its need of memory. By
// that a run refuses a size that cannot fit, and limits its workers.
type Footprinter interface {
	// Footprint returns the most bytes in use at once, for a sample of n values.
	Footprint(n int) float64
}

// Footprint returns that of e, which by default is DefaultBytes a value.
func Footprint(e Estimator, n int) float64 {
	e, _ = UnlabelEstimator(e)
	if f, ok := e.(Footprinter); ok {
		return f.Footprint(n)
	}
	return DefaultBytes * float64(n)
}

// mustHold panics with an error, which a run makes the fit's failure, if so many
// nodes do not fit in memory. Were the error returned, a search might pass over
// that step, and its result would depend on the machine.
func mustHold(nodes, step float64) {
	if err := memory.Check(nodes * NodeBytes); err != nil {
		panic(fmt.Errorf("a view of %.2g nodes, at a step of %.3g, %w", nodes, step, err))
	}
}
