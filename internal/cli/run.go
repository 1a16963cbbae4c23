package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim/store"
)

type runFlags struct {
	request
	output
	runners.Options
	out string
}

const maxWorkers = 4096

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "run [SCENARIO|GROUP...]",
		Short: "Run scenarios, store the fits and report them",
		Long: `Run scenarios by name, or one made of --truth and --estimator. The groups are
all and nightly. Running again into the same directory computes only what is missing.`,
		Example: a.examples(`bench run
bench run headline --seed 2 --replicates 3000
bench run --truth mw10 --estimator kde:h=sj --estimator histogram:h=fd --metric l1 --metric ise
bench run --truth exponential --estimator kde:from=0,h=0.9*n^-0.2 --sizes 2^8..2^18 --claim-rate -2/5
bench run --truth '0.7*normal+0.3*gamma:shape=2,label=skewed' --estimator kde --sizes 100,400,1600`),
		RunE: func(c *cobra.Command, names []string) error {
			f.changed = c.Flags().Changed
			if f.changed("workers") && (f.Workers < 1 || f.Workers > maxWorkers) {
				return fmt.Errorf("--workers must be from 1 to %d, not %d", maxWorkers, f.Workers)
			}
			return a.run(c.Context(), names, f)
		},
	}
	flags := c.Flags()
	flags.SortFlags = false
	f.request.define(flags)
	flags.Uint64Var(&f.Seed, "seed", 1, "seed of all random draws")
	flags.IntVar(&f.Workers, "workers", 0, "fits to run at once (default all cores)")
	flags.StringVar(&f.out, "out", "", "`directory` of the run (default results/NAME, or results/adhoc)")
	flags.BoolVar(&f.Keep, "keep", false, "reuse fits from another build, if a few of each cell come out the same")
	f.output.define(flags)
	return c
}

func (a *app) run(ctx context.Context, names []string, f runFlags) error {
	if err := f.output.check(); err != nil {
		return err
	}
	scenarios, name, err := a.scenarios(names, f.request)
	if err != nil {
		return err
	}
	plan, err := runners.NewPlan(scenarios...)
	if err != nil {
		return err
	}
	if err := plan.Check(); err != nil {
		return err
	}
	dir, err := store.Lock(cmp.Or(f.out, filepath.Join("results", name)), derivedNames())
	if err != nil {
		return err
	}
	defer dir.Close()

	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	bar := newBar(a.stderr)
	f.Progress, f.Notice = bar.show, a.say
	f.Command = append([]string{a.name}, a.args...)
	start := time.Now()
	fits, err := plan.Run(ctx, dir, f.Options)
	bar.remove()
	if err == nil {
		err = a.portray(ctx, plan, dir, f.output)
	}
	stop()
	if err != nil {
		return err
	}
	return a.report(dir, f.output, fmt.Sprintf("%d new fits in %.2f s. ", fits, time.Since(start).Seconds()))
}
