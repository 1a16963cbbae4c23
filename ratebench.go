// Package ratebench is a Monte Carlo harness for density estimators: it measures
// their errors against known truths, fits rates of convergence, and judges
// claims about them.
//
// [Main] gives a program of your own the whole bench command, with your
// scenarios in it. Package sim has the vocabulary to write them in.
package ratebench

import (
	"os"

	"github.com/ratebench/ratebench/internal/cli"
	"github.com/ratebench/ratebench/sim"
)

// Main runs the command line and exits. With no scenario named, `run` runs
// those given here or, if there are none, the headline study. The built-in
// scenarios remain available by name.
func Main(scenarios ...sim.Scenario) {
	os.Exit(cli.Main(os.Args, os.Stdout, os.Stderr, scenarios))
}
