package html_test

import (
	"fmt"
	"log"
	"regexp"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/html"
	"github.com/ratebench/ratebench/reports/tables"
)

func ExamplePage() {
	r, err := reports.Read("../../sim/store/testdata/format1")
	if err != nil {
		log.Fatal(err)
	}
	r.Compare(reports.Rules{})
	page, err := html.Page{Report: r, Tables: tables.Of(r, tables.Options{})}.Render()
	if err != nil {
		log.Fatal(err)
	}
	for _, heading := range regexp.MustCompile(`<h2.*?>(.*)</h2>`).FindAllSubmatch(page, -1) {
		fmt.Printf("%s\n", heading[1])
	}
	// Output:
	// Verdicts
	// Plots
	// Tables
	// Truths, with typical estimates
	// Failures
	// Reproduce
}
