package script_test

import (
	"fmt"

	"github.com/ratebench/ratebench/estimators/script"
)

// A script goes in a scenario's list like any other estimator.
func ExampleR() {
	estimator := script.R{File: "density.R", Args: map[string]string{"bw": "SJ", "n": "2048"}}
	fmt.Println(estimator.Name())
	// Output: r:bw=SJ,file=density.R,n=2048
}
