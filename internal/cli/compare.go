package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/gate"
	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim/store"
)

type compareFlags struct {
	gate.Options
	markdown, junit string
}

func (a *app) compareCommand() *cobra.Command {
	var f compareFlags
	c := &cobra.Command{
		Use:   "compare BASE NEW",
		Short: "Compare two stored runs, and exit 1 on a regression",
		Long: `Compare two stored runs, replicate by replicate. Give both the same seed, and much
smaller changes show. An estimator whose options change needs the same label= in both.

Exit status: 0 no regression; 1 errors over 1% worse beyond chance, new failures or
infinities, a lost verdict, missing cells, or too few replicates to rule out a doubling;
2 bad usage or input; 3 a run is incomplete.`,
		Example: a.examples(`bench compare results/baseline results/nightly
bench compare before after --markdown summary.md --junit gate.xml --max-slowdown 2`),
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("compare takes two arguments, the directories of the baseline and of the new run")
			}
			if c.Flags().Changed("max-slowdown") && (!(f.MaxSlowdown > 1) || math.IsInf(f.MaxSlowdown, 0)) {
				return fmt.Errorf("--max-slowdown is a ratio of times, and must be above 1, not %g", f.MaxSlowdown)
			}
			if f.markdown != "" && filepath.Clean(f.markdown) == filepath.Clean(f.junit) {
				return errors.New("--markdown and --junit name the same file")
			}
			return a.compare(args, f)
		},
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.markdown, "markdown", "", "also write the comparison to this `file`, as Markdown")
	flags.StringVar(&f.junit, "junit", "", "also write it to this `file`, as JUnit XML")
	flags.Float64Var(&f.MaxSlowdown, "max-slowdown", 0, "fail if an estimator's fits take more than this `ratio` times as long (default never)")
	return c
}

func (a *app) compare(dirs []string, f compareFlags) error {
	var both []store.Scenario
	for _, dir := range dirs {
		m, err := store.ReadManifest(dir)
		if err != nil {
			return err
		}
		both = append(both, m.Request...)
	}
	if err := store.CheckMemory(both); err != nil {
		return err
	}
	var runs [2]*reports.Report
	var problems [2]error
	var group sync.WaitGroup
	for i, dir := range dirs {
		group.Go(func() { runs[i], problems[i] = reports.Read(dir) })
	}
	group.Wait()
	if err := cmp.Or(problems[:]...); err != nil {
		return err
	}
	c := gate.Compare(runs[0], runs[1], f.Options)
	_, err := a.stdout.Write(c.Text())
	if f.markdown != "" {
		err = errors.Join(err, writeComparison(f.markdown, c.Markdown()))
	}
	if f.junit != "" {
		data, encodeErr := c.JUnit()
		err = errors.Join(err, encodeErr, writeComparison(f.junit, data))
	}
	for i, r := range runs {
		if missing := r.Totals().Missing; missing > 0 {
			return errors.Join(err, fmt.Errorf("%w: %s lacks %d errors; running it again resumes it", runners.ErrIncomplete, dirs[i], missing))
		}
	}
	if !c.Passed() {
		return errors.Join(err, findings(c.Headline()))
	}
	return err
}

func writeComparison(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func (a *app) baselineCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "baseline RUN DIR",
		Short: "Keep what compare needs of a run, small enough to commit",
		Long: `Write a run's errors and mean times to DIR, at about 8 bytes an error, without its
command line or messages. An earlier baseline in DIR is replaced, but a run never is.`,
		Example: a.examples(`bench baseline results/nightly results/baseline`),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("baseline takes two arguments, the directory of a run and that of the baseline")
			}
			err := gate.SaveBaseline(args[0], args[1])
			if errors.Is(err, gate.ErrUnfinished) {
				return fmt.Errorf("%w: %w", runners.ErrIncomplete, err)
			}
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "The baseline is in %s\n", tables.Printable(args[1]))
			}
			return err
		},
	}
}
