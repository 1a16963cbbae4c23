package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/runners/slurm"
	"github.com/ratebench/ratebench/sim/store"
)

type submitFlags struct {
	runFlags
	slurm.Request
	wait, dryRun bool
}

func (a *app) submitCommand() *cobra.Command {
	var f submitFlags
	c := &cobra.Command{
		Use:   "submit [SCENARIO|GROUP...] --tasks N [-- SBATCH_OPTION...]",
		Short: "Run on a Slurm cluster, as a job array",
		Long: `Take the arguments of run, and submit to Slurm an array of shards and a job that
merges and reports them. Options after -- go to sbatch. Submitting again runs only
what is missing. The nodes must see the run's directory and the current one.`,
		Example: a.examples(`bench submit all --tasks 64 -- --time=1:00:00 --cpus-per-task=4 --partition=short
bench submit --truth mw10 --estimator kde --replicates 10000 --tasks 16 --wait
bench submit headline --tasks 8 --dry-run`),
		RunE: func(c *cobra.Command, names []string) error {
			if dash := c.ArgsLenAtDash(); dash >= 0 {
				names, f.Sbatch = names[:dash], names[dash:]
			}
			if f.Tasks < 1 || f.Tasks > store.MaxShards {
				return fmt.Errorf("submit needs --tasks N, from 1 to %d", store.MaxShards)
			}
			if f.changed("max-running") && f.MaxRunning < 1 {
				return fmt.Errorf("--max-running must be at least 1, not %d", f.MaxRunning)
			}
			own := []string{"tasks", "max-running", "wait", "dry-run"}
			f.Run = slices.Concat(given(c.Flags(), func(name string) bool { return !slices.Contains(own, name) && name != "out" }), names)
			var reporting pflag.FlagSet
			new(output).define(&reporting)
			f.Report = given(c.Flags(), func(name string) bool { return reporting.Lookup(name) != nil })
			return a.submit(c.Context(), names, f)
		},
	}
	flags := c.Flags()
	flags.IntVar(&f.Tasks, "tasks", 0, "shards to split the run into, each a task of the array")
	flags.IntVar(&f.MaxRunning, "max-running", 0, "tasks of an array that may run at once (default no limit)")
	flags.BoolVar(&f.wait, "wait", false, "wait for the jobs, print the report and exit with its status")
	flags.BoolVar(&f.dryRun, "dry-run", false, "only print the scripts and the sbatch commands")
	f.runFlags.define(flags, "the cores that Slurm gives the task")
	c.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if errors.As(err, new(*pflag.NotExistError)) {
			return fmt.Errorf("%w; options for sbatch go after --", err)
		}
		return err
	})
	return c
}

// given returns the chosen flags that were set, as arguments that set them again.
func given(flags *pflag.FlagSet, chosen func(name string) bool) (args []string) {
	flags.Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			if values = list.GetSlice(); len(values) == 0 {
				values = []string{""}
			}
		}
		for _, value := range values {
			if chosen(f.Name) {
				args = append(args, "--"+f.Name+"="+value)
			}
		}
	})
	return args
}

func (a *app) submit(ctx context.Context, names []string, f submitFlags) error {
	if err := f.Request.Validate(); err != nil {
		return err
	}
	var s *slurm.Submission
	err := a.withPlan(names, &f.runFlags, func(plan *runners.Plan) (err error) {
		f.Dir, f.Program = f.out, a.name
		f.Command = slices.Concat([]string{a.name, "run"}, f.Run, []string{"--out", f.out})
		if f.dryRun {
			return a.printSubmission(ctx, plan, f)
		}
		if err := slurm.Installed(); err != nil {
			return fmt.Errorf("%w; submit from a cluster's login node, or see the scripts with --dry-run", err)
		}
		if err := f.Rehearse(ctx); err != nil {
			return err
		}
		s, err = a.enqueue(ctx, plan, f)
		return err
	})
	if s == nil || err != nil || !f.wait {
		return err
	}

	waiting, stop := interruptible(ctx)
	err = s.Wait(waiting)
	stop()
	if err != nil {
		return fmt.Errorf("%w: no longer waiting (%w); jobs %s carry on", runners.ErrIncomplete, err, s.JobList())
	}
	if !s.Reported() {
		a.say("the merge job did not finish, so its work is done here")
		return a.mergeSubmission(ctx, f.out, s.Number(), f.output)
	}
	m, err := store.ReadManifest(f.out)
	if err != nil {
		return err
	}
	f.formats = nil // the merge job has written them
	return a.explainGaps(&store.Dir{Path: f.out, Manifest: m}, s, f.output, "")
}

// enqueue submits the shards that lack fits. If there are none it reports the
// run, and returns no submission.
func (a *app) enqueue(ctx context.Context, plan *runners.Plan, f submitFlags) (*slurm.Submission, error) {
	dir, err := a.lockSettled(ctx, f.out)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	missing, err := plan.Begin(ctx, dir, f.Options)
	if err != nil {
		return nil, err
	}
	if f.Shards = runners.NewSplit(plan.Request(), f.Tasks).Shards(missing); len(f.Shards) == 0 {
		a.ran = true
		return nil, a.report(dir, f.output, "No fit is missing, so nothing was submitted. ")
	}
	// A signal between two calls of sbatch would leave an array that nothing merges.
	_, stop := interruptible(ctx)
	defer stop()
	s, err := slurm.Submit(ctx, f.Request)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(a.stdout, "Submitted tasks %s of %d as jobs %s; the last merges and reports.\nLogs are in %s, and results will be in %s\n",
		slurm.Ranges(f.Shards), f.Tasks, s.JobList(), tables.Printable(s.Logs()), tables.Printable(f.out))
	return s, err
}

// printSubmission prints what enqueue would submit, and writes nothing.
func (a *app) printSubmission(ctx context.Context, plan *runners.Plan, f submitFlags) error {
	m, err := plan.Manifest(f.Options)
	if err != nil {
		return err
	}
	runs := []string{f.out}
	if s, err := slurm.Latest(f.out); err != nil {
		return err
	} else if s != nil && !s.Merged() {
		runs = append(runs, s.Shards()...)
	}
	missing, err := runners.Missing(m, mixable(m, runs, func(error) {})...)
	if err != nil {
		return err
	}
	if f.Shards = runners.NewSplit(m.Request, f.Tasks).Shards(missing); len(f.Shards) == 0 {
		_, err := fmt.Fprintln(a.stdout, "# No fit is missing, so nothing would be submitted.")
		return err
	}
	return slurm.Print(ctx, a.stdout, f.Request)
}
