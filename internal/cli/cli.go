// Package cli is the bench command line.
package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ratebench/ratebench/internal/memory"
	_ "github.com/ratebench/ratebench/internal/memory/arenas" // for `ulimit -v`
	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/scenarios"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// Exit statuses.
const (
	exitOK         = 0
	exitFindings   = 1
	exitUsage      = 2
	exitIncomplete = 3
)

// A findings error means that the run finished, and something in it is wrong.
type findings string

func (f findings) Error() string { return string(f) }

// An app is one invocation.
type app struct {
	name           string
	stdout, stderr io.Writer
	own            []sim.Scenario
	studies        []scenarios.Study
	args           []string // after the name

	ran bool // whether this invocation computed the run, and so may start its scripts
}

// Main runs the command line args, whose first is the program's name, with the
// user's own scenarios, and returns the exit status.
func Main(args []string, stdout, stderr io.Writer, own []sim.Scenario) int {
	a := &app{name: strings.TrimSuffix(filepath.Base(args[0]), ".exe"), stdout: stdout, stderr: stderr, own: own, studies: studiesWith(own), args: args[1:]}
	root := &cobra.Command{
		Use:   a.name,
		Short: "Measure how fast density estimators converge",
		Long: `Measure how fast density estimators converge, by Monte Carlo.

Exit status: 0 fine; 1 a claim came out opposite to what its scenario expects, too
many fits failed, compare found a regression, or a replay differs; 2 bad usage or
input; 3 the run is incomplete.`,
		Example: a.examples(`bench run
bench run --truth mw10 --estimator kde --estimator histogram --sizes 128..65536
bench list estimators
bench fit data.csv --plot data.png
bench report results/headline --formats pdf`),
		Version:           fmt.Sprintf("%s (%s, %s/%s)", store.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH),
		PersistentPreRun:  func(*cobra.Command, []string) { memory.Confine() },
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
		RunE: func(c *cobra.Command, _ []string) error {
			fmt.Fprintln(stderr, c.UsageString())
			return errors.New("name a command, such as run")
		},
	}
	root.SetVersionTemplate("ratebench {{.Version}}\n")
	root.SetArgs(args[1:])
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.AddCommand(a.runCommand(), a.reportCommand(), a.listCommand(), a.fitCommand(), a.replayCommand())
	root.AddCommand(a.compareCommand(), a.baselineCommand(), a.mergeCommand(), a.submitCommand())

	err := root.Execute()
	if err == nil {
		return exitOK
	}
	a.say(err.Error())
	switch {
	case errors.Is(err, runners.ErrIncomplete), errors.Is(err, store.ErrShard):
		return exitIncomplete
	case errors.As(err, new(findings)):
		return exitFindings
	}
	return exitUsage
}

// say writes a message to standard error.
func (a *app) say(message string) {
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(message), "\n\t", "\n  "), "\n")
	for i, line := range lines {
		lines[i] = tables.Printable(line)
	}
	fmt.Fprintf(a.stderr, "%s: %s\n", a.name, strings.Join(lines, "\n"))
}

// examples indents text, and puts the program's own name in it.
func (a *app) examples(text string) string {
	return "  " + strings.ReplaceAll(strings.ReplaceAll(text, "bench ", a.name+" "), "\n", "\n  ")
}
