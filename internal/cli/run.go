package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ratebench/ratebench/reports/tables"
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
	var shard string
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
		RunE: func(c *cobra.Command, names []string) (err error) {
			if c.Flags().Changed("shard") {
				if f.Shard, err = parseShard(shard); err != nil {
					return err
				}
			}
			return a.withPlan(names, &f, func(plan *runners.Plan) error { return a.run(c.Context(), plan, f) })
		},
	}
	flags := c.Flags()
	f.define(flags, "all cores")
	flags.StringVar(&shard, "shard", "", "compute only part I of N, as `I/N`, into results/NAME.shard-I-of-N by default; see merge")
	flags.StringVar(&f.PartOf, "part-of", "", "the `directory` that a Slurm task's shard will join")
	flags.Lookup("part-of").Hidden = true
	return c
}

// define adds the flags that run and submit share.
func (f *runFlags) define(flags *pflag.FlagSet, defaultWorkers string) {
	flags.SortFlags = false
	f.changed = flags.Changed
	f.request.define(flags)
	flags.Uint64Var(&f.Seed, "seed", 1, "seed of all random draws")
	flags.IntVar(&f.Workers, "workers", 0, "fits to run at once (default "+defaultWorkers+")")
	flags.StringVar(&f.out, "out", "", "`directory` of the run (default results/NAME, or results/adhoc)")
	flags.BoolVar(&f.Keep, "keep", false, "reuse fits from another build, if a few of each cell come out the same")
	f.output.define(flags)
}

func parseShard(text string) (store.Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if s := (store.Shard{Index: i, Count: n}); indexErr == nil && countErr == nil && n > 0 && s.Validate() == nil {
		return s, nil
	}
	return store.Shard{}, fmt.Errorf("--shard %s: expected I/N with 1 ≤ I ≤ N ≤ %d, such as 3/16", text, store.MaxShards)
}

// withPlan checks the arguments, completes f, and calls do with the plan that
// they ask for, while its scripts are loaded.
func (a *app) withPlan(names []string, f *runFlags, do func(*runners.Plan) error) error {
	if f.changed("workers") && (f.Workers < 1 || f.Workers > maxWorkers) {
		return fmt.Errorf("--workers must be from 1 to %d, not %d", maxWorkers, f.Workers)
	}
	if err := f.output.check(); err != nil {
		return err
	}
	scenarios, name, err := a.scenarios(names, f.request)
	if err != nil {
		return err
	}
	if f.Shard.Count > 0 {
		name += fmt.Sprintf(".shard-%d-of-%d", f.Shard.Index, f.Shard.Count)
	}
	f.out = cmp.Or(f.out, filepath.Join("results", name))
	plan, err := runners.NewPlan(scenarios...)
	if err != nil {
		return err
	}
	if err := f.output.rules().Check(plan.Request()); err != nil {
		return err
	}
	f.Timeout, f.Notice, f.SelfContained = f.timeout.Duration, a.say, len(a.own) == 0
	stop, err := plan.Start(f.Limits())
	if err != nil {
		return err
	}
	defer stop()
	if err := plan.Check(); err != nil {
		return err
	}
	return do(plan)
}

// interruptible returns a context that ends when the process is asked to.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

func (a *app) run(ctx context.Context, plan *runners.Plan, f runFlags) error {
	dir, err := a.lockSettled(ctx, f.out)
	if err != nil {
		return err
	}
	defer dir.Close()

	ctx, stop := interruptible(ctx)
	bar := newBar(a.stderr)
	f.Progress = bar.show
	f.Command = append([]string{a.name}, a.args...)
	start := time.Now()
	fits, err := plan.Run(ctx, dir, f.Options)
	bar.remove()
	stop()
	if err != nil {
		return err
	}
	done := fmt.Sprintf("%d new fits in %.2f s. ", fits, time.Since(start).Seconds())
	if f.Shard.Count > 0 {
		_, err := fmt.Fprintf(a.stdout, "%sShard %s is complete, in %s\nTables and verdicts come from all the shards: %s merge --out DIR SHARD...\n",
			done, f.Shard, tables.Printable(dir.Path), a.name)
		return err
	}
	a.ran = true
	return a.report(dir, f.output, done)
}
