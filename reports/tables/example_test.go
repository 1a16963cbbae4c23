package tables_test

import (
	"os"

	"github.com/ratebench/ratebench/reports/tables"
)

func ExampleMarkdown() {
	os.Stdout.Write(tables.Markdown(tables.Table{
		Title:   "Errors",
		Columns: []tables.Column{{Name: "estimator"}, {Name: "mean", Right: true}},
		Rows:    [][]string{{"a|b", "0.25"}},
	}))
	// Output:
	// ## Errors
	//
	// | estimator | mean |
	// |:----------|-----:|
	// | a\|b      | 0.25 |
}
