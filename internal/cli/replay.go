package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ratebench/ratebench/internal/filename"
	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

type replayFlags struct {
	scenario, truth, estimator string
	noise, sampling            string
	n, replicate               int
	plot, sample               string
	timeout                    timeout
}

func (a *app) replayCommand() *cobra.Command {
	var f replayFlags
	var size string
	c := &cobra.Command{
		Use:   "replay DIR",
		Short: "Compute one stored fit again, compare it and draw it",
		Long: `Draw one sample of a stored run again, fit it, and compare the result with the stored
one, bit for bit. Exits 1 if they differ, or if the fit fails. The scenario, truth,
estimator and size may be left out where the run has only one.`,
		Example: a.examples(`bench replay results/adhoc --truth mw10 --estimator kde --n 1024 --replicate 17
bench replay results/adhoc --n 1024 --replicate 17 --sample sample.csv --plot fit.pdf`),
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("replay takes one argument, the directory of a run")
			}
			if c.Flags().Changed("n") {
				sizes, err := parseSizes(size)
				if err != nil || len(sizes) != 1 || sizes[0] < 1 {
					return fmt.Errorf("--n %s is not one sample size, such as 1024 or 2^10", size)
				}
				f.n = sizes[0]
			}
			if f.replicate < 1 {
				return errors.New("replay needs --replicate, a number from 1")
			}
			if f.sample != "" && !strings.EqualFold(filepath.Ext(f.sample), ".csv") {
				return fmt.Errorf("--sample %s must end in .csv", f.sample)
			}
			if _, err := plotFormat(f.plot); err != nil {
				return err
			}
			return a.replay(args[0], f)
		},
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.truth, "truth", "", "the truth's `label` or name")
	flags.StringVar(&f.estimator, "estimator", "", "the estimator's `label` or name")
	flags.StringVar(&size, "n", "", "the sample `size`")
	flags.IntVar(&f.replicate, "replicate", 0, "the replicate, from 1")
	flags.StringVar(&f.scenario, "scenario", "", "the scenario's `name`")
	flags.StringVar(&f.noise, "noise", "", "the noise's `label` or name, or none")
	flags.StringVar(&f.sampling, "sampling", "", "values or counts")
	flags.StringVar(&f.sample, "sample", "", "save the sample in this .csv `file`")
	flags.StringVar(&f.plot, "plot", "", "draw in this .png, .svg or .pdf `file` (default a PNG in DIR/plots)")
	f.timeout.define(flags)
	return c
}

func (a *app) replay(dir string, f replayFlags) (err error) {
	defer recoverAs(&err)
	manifest, err := store.ReadManifest(dir)
	if err != nil {
		return err
	}
	fit, err := findStored(dir, manifest, f)
	if err != nil {
		return err
	}
	model, estimator, metrics, err := a.resolve(fit)
	if err != nil {
		return err
	}
	if model.Counts && f.sample != "" {
		return errors.New("--sample saves values, and this fit is from counts, which have none")
	}
	if err := runners.CheckTrial(fit.n, estimator); err != nil && !model.Counts {
		return fmt.Errorf("a replay at n = %d %w", fit.n, err)
	}
	stop, err := runners.Start(sim.Limits{Timeout: f.timeout.Duration, Notice: a.say}, estimator)
	if err != nil {
		return err
	}
	defer stop()
	trial := runners.Replay(model, manifest.Seed, fit.n, fit.replicate)
	outcome := trial.Fit(estimator, metrics)
	table, differs := fit.compare(outcome)
	title := fmt.Sprintf("%s on %s, replicate %d", fit.estimator.Label, fit.truth.Label, fit.replicate)
	if model.Counts {
		title += ", from counts"
	}
	lines := []string{fmt.Sprintf("%s: %s, seed %d", fit.scenario, title, manifest.Seed)}

	// A sample that could not be drawn has only its failure to show.
	var s *scene
	if sample, err := trial.Sample(); err == nil {
		values, _ := sample.Values(nil) // counts have none
		var fits []*fitted
		if curve, err := newFitted(fit.estimator.Label, 0, estimator, outcome); err == nil {
			fits = append(fits, curve)
		}
		s = newScene(sample, values, fits, model.Truth, fit.truth.Label)
		lines = append(lines, "Sample: "+s.summary())
	}
	if len(outcome.Params) > 0 {
		lines = append(lines, "Parameters: "+parameterText(outcome.Params, exact))
	}
	if len(outcome.Flags) > 0 {
		lines = append(lines, "Flags: "+strings.Join(outcome.Flags, "; "))
	}
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintln(&text, tables.Printable(line))
	}
	fmt.Fprintf(&text, "\n%s\n", tables.Text(table))
	if !differs {
		fmt.Fprintln(&text, "The replay is the same as the stored fit, bit for bit.")
	}
	if _, err := fmt.Fprint(a.stdout, text.String()); err != nil {
		return err
	}
	if s != nil {
		err = a.saveReplay(s, dir, title, fit, f)
	}
	return errors.Join(fit.judge(differs, scriptChange(estimator, manifest)), err)
}

// saveReplay writes the sample, if it is asked for, and the plot.
func (a *app) saveReplay(s *scene, dir, title string, fit *storedFit, f replayFlags) (err error) {
	if f.sample != "" {
		if err := os.WriteFile(f.sample, csvOf(s.values, nil), 0o666); err != nil {
			return err
		}
		fmt.Fprintln(a.stdout, "The sample is in", tables.Printable(f.sample))
	}
	if f.plot != "" {
		err = s.save(f.plot, title, "")
	} else {
		slug := filename.Slug("replay", fit.scenario, fit.truth.Label, fit.estimator.Label, strconv.Itoa(fit.n), strconv.Itoa(fit.replicate))
		name := path.Join(plotsName, slug+".png")
		f.plot, err = filepath.Join(dir, name), s.saveDerived(dir, name, title)
	}
	if err == nil {
		_, err = fmt.Fprintln(a.stdout, "The plot is in", tables.Printable(f.plot))
	}
	return err
}

func (s *scene) saveDerived(path, name, title string) error {
	data, err := s.draw("png", title, "")
	if err != nil {
		return err
	}
	dir, err := store.Lock(path, nil)
	if err != nil {
		return fmt.Errorf("%w (--plot FILE draws elsewhere)", err)
	}
	defer dir.Close()
	return dir.WriteDerived([]store.File{{Name: name, Data: data}})
}

// compare sets the stored rows beside the outcome, which has a score for each.
func (f *storedFit) compare(o runners.Outcome) (t tables.Table, differs bool) {
	t = tables.Table{Title: "Errors", Columns: []tables.Column{{Name: "metric"}, {Name: "stored", Wrap: 40}, {Name: "replayed", Wrap: 40}, {Name: "same"}}}
	add := func(name, stored, replayed string, same bool) {
		t.Rows = append(t.Rows, []string{name, stored, replayed, map[bool]string{true: "yes", false: "NO"}[same]})
		differs = differs || !same
	}
	cell := func(v float64, failure string) string {
		if failure != "" {
			return "failed: " + failure
		}
		return exact(v)
	}
	for i, row := range f.rows {
		m := o.Scores[i]
		same := row.Failure == m.Failure() && (m.Err != nil || math.Float64bits(row.Value) == math.Float64bits(m.Value))
		add(row.Metric, cell(row.Value, row.Failure), cell(m.Value, m.Failure()), same)
	}
	if stored := f.rows[0].Parameters; stored != o.Encoded {
		add("(parameters)", stored, o.Encoded, false)
	}
	return t, differs
}

// scriptChange says how the script behind e differs from the one that the run
// used. It is empty if it does not, or if e is no script.
func scriptChange(e sim.Estimator, m *store.Manifest) string {
	e, _ = sim.UnlabelEstimator(e)
	script, isScript := e.(sim.External)
	stored, known := m.Scripts[e.Name()]
	if !isScript || !known {
		return ""
	}
	return stored.Differs(script.Provenance(stored))
}

// judge returns the error that gives a replay its exit status.
func (f *storedFit) judge(differs bool, change string) error {
	var wrong []string
	if i := slices.IndexFunc(f.rows, func(r store.Row) bool { return r.Failure != "" }); i >= 0 {
		wrong = append(wrong, "the stored fit failed: "+f.rows[i].Failure)
	}
	if differs {
		cause := "the likely cause is a different build"
		this, err := store.ThisBuild()
		other := slices.IndexFunc(f.builds, func(b store.Build) bool { return b != this })
		switch describe := func(b store.Build) string {
			return fmt.Sprintf("%s (%s, %s, %s)", b.ID, b.Version, b.Go, cmp.Or(b.CPU, b.Arch))
		}; {
		case change != "":
			cause = "the likely cause is its script: " + change
		case err != nil:
		case other >= 0:
			cause += fmt.Sprintf(": build %s computed it, and this is %s", describe(f.builds[other]), describe(this))
		default:
			cause = "a different build is the usual cause, but this one computed it, so the estimator depends on more than its sample"
		}
		wrong = append(wrong, "the replay differs from the stored fit; "+cause)
	}
	if wrong == nil {
		return nil
	}
	return findings(strings.Join(wrong, "\n"))
}
