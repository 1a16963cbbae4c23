package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ratebench/ratebench/internal/datafile"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/spec"
)

type fitFlags struct {
	datafile.Options
	estimators, metrics, at    []string
	truth, noise, format, plot string
	timeout                    timeout
}

var fitFormats = []string{"table", "csv", "json"}

const maxPoints = 100_000

func (a *app) fitCommand() *cobra.Command {
	var f fitFlags
	c := &cobra.Command{
		Use:   "fit [FILE]",
		Short: "Estimate the density of your own data",
		Long: `Estimate the density of a column of numbers, from a CSV or plain text file, or from
standard input if FILE is - or absent. What is skipped is counted on standard error.
A file that can be read in two ways is refused, with the option that settles it.`,
		Example: a.examples(`bench fit snowfall.csv
bench fit snowfall.csv --estimator kde --estimator histogram --plot snowfall.pdf
bench fit weather.csv --column snow --at 50,80,110 --format json
bench fit draws.txt --estimator kde:h=oracle --truth mw10 --metric l1 --metric ks`),
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("fit takes one file, and %q is a second", args[1])
			}
			for _, name := range []string{"column", "truth", "noise", "plot", "at"} {
				if flag := c.Flag(name); flag.Changed && (flag.Value.String() == "" || flag.Value.String() == "[]") {
					return fmt.Errorf("--%s is empty", name)
				}
			}
			return a.fit(append(args, "-")[0], f)
		},
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.estimators, "estimator", nil, "an estimator, as `name:key=value,...` (repeats; default kde)")
	flags.StringVar(&f.noise, "noise", "", noiseHelp)
	flags.StringVar(&f.Column, "column", "", "the column to read: its `name`, its number from 1, or all")
	flags.StringSliceVar(&f.at, "at", nil, "evaluate at these `points`, such as 0,0.5,1 (default a grid that suits the estimate)")
	flags.StringVar(&f.format, "format", "table", "print a table, csv or json")
	flags.StringVar(&f.plot, "plot", "", "draw the estimates in this `file`, which ends in .png, .svg or .pdf")
	flags.StringVar(&f.truth, "truth", "", "the true density, as `name:key=value,...`, to measure and draw against")
	flags.StringArrayVar(&f.metrics, "metric", nil, "a distance from the truth, as `name:key=value,...` (repeats; default l1, or ks with ecdf)")
	f.timeout.define(flags)
	flags.StringVar(&f.Separator, "separator", "", "what is between cells: comma, semicolon, tab, space, pipe or none")
	flags.StringVar(&f.Decimal, "decimal", "", "the decimal `mark`: point or comma")
	flags.StringVar(&f.Header, "header", "", "whether the first line holds names: yes or no")
	flags.StringSliceVar(&f.Skip, "skip", nil, "`lines` to leave out, such as 1-3,65")
	flags.StringArrayVar(&f.Missing, "missing", nil, "a `text` that stands for a missing value, besides NA and the like (repeats)")
	flags.BoolVar(&f.KeepTotals, "keep-totals", false, "take a row that looks like a total for an observation")
	flags.BoolVar(&f.KeepCodes, "keep-codes", false, "take a number that looks like a code, such as -999, for an observation")
	return c
}

// A fitRequest is the flags of fit, read and checked.
type fitRequest struct {
	estimators   []sim.Estimator
	labels       []string
	truth, noise sim.Truth // or nil
	truthLabel   string
	metrics      []sim.Metric
	at           []float64
}

func (f fitFlags) request(own []sim.Scenario) (r fitRequest, err error) {
	if !slices.Contains(fitFormats, f.format) {
		return r, spec.Unknown("format", f.format, fitFormats)
	}
	if _, err := plotFormat(f.plot); err != nil {
		return r, err
	}
	if len(f.at) > maxPoints {
		return r, fmt.Errorf("--at has %d points, and the limit is %d", len(f.at), maxPoints)
	}
	if r.at, err = parseAll(f.at, spec.ParseNumber); err != nil {
		return r, fmt.Errorf("--at %w", err)
	}
	if len(f.estimators) == 0 {
		f.estimators = []string{"kde"}
	}
	if r.estimators, err = estimatorKind.parseAll(own, f.estimators); err != nil {
		return r, err
	}
	for _, e := range r.estimators {
		e, label := sim.UnlabelEstimator(e)
		if err := sim.Validate(e); err != nil {
			return r, fmt.Errorf("--estimator %s: %w", label, err)
		}
		if slices.Contains(r.labels, label) {
			return r, fmt.Errorf("two estimators are called %q", label)
		}
		r.labels = append(r.labels, label)
	}
	if f.noise != "" {
		if r.noise, _, err = validTruth(noiseKind, own, f.noise); err != nil {
			return r, err
		}
		if r.noise.Shape().Kind == sim.Atoms {
			return r, fmt.Errorf("--noise %s is discrete, and it needs a density", f.noise)
		}
	}
	if f.truth == "" {
		if len(f.metrics) > 0 {
			return r, errors.New("--metric needs a --truth to measure against")
		}
		return r, nil
	}
	if r.truth, r.truthLabel, err = validTruth(truthKind, own, f.truth); err != nil {
		return r, err
	}
	r.metrics, err = f.measures(own, slices.ContainsFunc(r.estimators, isECDF))
	return r, err
}

func validTruth(k kind[sim.Truth], own []sim.Scenario, text string) (t sim.Truth, label string, err error) {
	if t, err = k.parse(own, text); err != nil {
		return nil, "", err
	}
	t, label = sim.UnlabelTruth(t)
	if err := sim.Validate(t); err != nil {
		return nil, "", fmt.Errorf("--%s %s: %w", k.word, text, err)
	}
	return t, label, nil
}

// measures returns the metrics, each once.
func (f fitFlags) measures(own []sim.Scenario, ecdf bool) (list []sim.Metric, err error) {
	if len(f.metrics) == 0 && ecdf {
		return []sim.Metric{metrics.KS}, nil
	}
	if len(f.metrics) == 0 {
		return []sim.Metric{metrics.L1}, nil
	}
	given, err := metricKind.parseAll(own, f.metrics)
	if err != nil {
		return nil, err
	}
	for _, m := range given {
		if err := sim.Validate(m); err != nil {
			return nil, fmt.Errorf("--metric %s: %w", m.Name(), err)
		}
		if !slices.ContainsFunc(list, func(o sim.Metric) bool { return o.Name() == m.Name() }) {
			list = append(list, m)
		}
	}
	return list, nil
}

func (a *app) fit(path string, f fitFlags) (err error) {
	defer recoverAs(&err)
	r, err := f.request(a.own)
	if err != nil {
		return err
	}
	stop, err := runners.Start(sim.Limits{Timeout: f.timeout.Duration, Notice: a.say}, r.estimators...)
	if err != nil {
		return err
	}
	defer stop()
	f.Room = func(n int) error { return runners.CheckTrial(n, r.estimators...) }
	data, source, err := a.readData(path, f)
	if err != nil {
		return err
	}
	trial, err := runners.NewTrial(data.Values, r.truth, r.noise)
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	// A truth is worth drawing even where the default distance does not apply.
	if r.truth != nil && len(f.metrics) == 0 {
		if _, err := r.metrics[0].For(r.truth); err != nil {
			a.say(fmt.Sprintf("%s is not measured: %v", r.metrics[0].Name(), err))
			r.metrics = nil
		}
	}
	fits, failures, err := r.fitAll(trial)
	if err != nil {
		return err
	}
	if len(fits) > 0 {
		sample, _ := trial.Sample() // only a drawn one can be missing
		s := newScene(sample, data.Values, fits, r.truth, r.truthLabel)
		if f.plot != "" {
			err = s.save(f.plot, filepath.Base(source), data.Name)
		}
		if err == nil {
			err = a.printFit(s, f.format, r)
		}
		if err != nil && !errors.As(err, new(findings)) {
			return err
		}
	}
	for _, fit := range fits {
		if fallible, ok := fit.Estimate.(sim.Fallible); ok {
			if err := fallible.TakeErr(); err != nil {
				failures = append(failures, fmt.Sprintf("%s failed to give its density: %v", fit.label, err))
			}
		}
	}
	if len(failures) > 0 {
		return errors.Join(err, findings(strings.Join(failures, "\n")))
	}
	return err
}

// fitAll returns the fits that succeeded and what failed. A pairing that cannot
// apply is an error.
func (r fitRequest) fitAll(trial *runners.Trial) (fits []*fitted, failures []string, err error) {
	for i, e := range r.estimators {
		if err := trial.Check(e, r.metrics); err != nil {
			return nil, nil, err
		}
		label, o := r.labels[i], trial.Fit(e, r.metrics)
		if errors.Is(o.Err, errors.ErrUnsupported) {
			return nil, nil, fmt.Errorf("estimator %s does not apply: %w", label, o.Err)
		}
		fit, err := newFitted(label, i, e, o)
		if err != nil {
			failures = append(failures, fmt.Sprintf("%s failed: %v", label, err))
			continue
		}
		fits = append(fits, fit)
		for _, s := range o.Scores {
			if errors.Is(s.Err, errors.ErrUnsupported) {
				return nil, nil, fmt.Errorf("metric %s does not apply to estimator %s: %w", s.Metric, label, s.Err)
			}
			if s.Err != nil {
				failures = append(failures, fmt.Sprintf("%s of %s failed: %v", s.Metric, label, s.Err))
			}
		}
	}
	return fits, failures, nil
}

// readData returns the values, and what to call their source.
func (a *app) readData(path string, f fitFlags) (data *datafile.Data, source string, err error) {
	file, source := os.Stdin, "standard input"
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, "", err
		}
		defer file.Close()
		source = path
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, "", err
	case info.IsDir():
		return nil, "", fmt.Errorf("%s is a directory, not a file of numbers", source)
	case path == "-" && info.Mode()&fs.ModeCharDevice != 0:
		a.say("reading numbers from standard input; end them with Ctrl-D, or name a file")
	}
	if target, err := os.Stat(f.plot); err == nil && os.SameFile(info, target) {
		return nil, "", fmt.Errorf("--plot %s would overwrite the data; choose another name", f.plot)
	}
	if data, err = datafile.Read(file, f.Options); err != nil {
		return nil, "", fmt.Errorf("%s: %w", source, err)
	}
	for _, note := range data.Notes {
		a.say(source + ": " + note)
	}
	return data, source, nil
}
