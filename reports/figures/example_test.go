package figures_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/figures"
)

func ExampleOf() {
	r, err := reports.Read("../../sim/store/testdata/format1")
	if err != nil {
		log.Fatal(err)
	}
	f := figures.Of(r)[0]
	svg, err := f.Draw("svg")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Name, bytes.Contains(svg, []byte("<svg")))
	// Output:
	// adhoc_normal_l1 true
}
