package reports_test

import (
	"fmt"
	"log"

	"github.com/ratebench/ratebench/reports"
)

func ExampleRead() {
	r, err := reports.Read("../sim/store/testdata/format1")
	if err != nil {
		log.Fatal(err)
	}
	curve := r.Panels[0].Curves[0]
	for _, cell := range curve.Cells {
		fmt.Printf("%s on %s, n = %d: %.3f, %d failed\n", curve.Estimator.Label, curve.Setting(), cell.N, cell.Mean.Value, cell.Failures)
	}
	// Output:
	// kde:h=silverman on normal, n = 1: NaN, 4 failed
	// kde:h=silverman on normal, n = 10: 0.433, 0 failed
	// kde:h=silverman on normal, n = 20: 0.293, 0 failed
}
