package junit_test

import (
	"fmt"

	"github.com/ratebench/ratebench/reports/junit"
)

func ExampleEncode() {
	file, err := junit.Encode("ratebench", []junit.Case{
		{Suite: "mine", Name: "kde"},
		{Suite: "mine", Name: "a & <b>\x1b", Outcome: junit.Failed, Lines: []string{"3% worse"}},
	})
	fmt.Print(string(file), err)
	// Output:
	// <?xml version="1.0" encoding="UTF-8"?>
	// <testsuites name="ratebench" tests="2" failures="1" errors="0" skipped="0">
	//   <testsuite name="mine" tests="2" failures="1" errors="0" skipped="0">
	//     <testcase classname="mine" name="kde"></testcase>
	//     <testcase classname="mine" name="a &amp; &lt;b&gt;\x1b">
	//       <failure message="3% worse">3% worse</failure>
	//     </testcase>
	//   </testsuite>
	// </testsuites>
	// <nil>
}
