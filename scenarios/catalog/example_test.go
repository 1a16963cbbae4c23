package catalog_test

import (
	"fmt"

	"github.com/ratebench/ratebench/scenarios/catalog"
)

func ExampleEstimator() {
	e, _ := catalog.Estimator("kde:kernel=gaussian,h=1/2")
	fmt.Println(e.Name())
	// Output: kde:h=0.5
}
