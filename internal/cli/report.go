package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/store"
)

// output holds the flags that say how to report.
type output struct {
	formats  []string
	strict   bool
	baseline string
	times    bool
	view     view // only report has its flags
}

func (o *output) define(flags *pflag.FlagSet) {
	flags.StringSliceVar(&o.formats, "formats", allFormats, "`kinds` of file to write, or none")
	flags.BoolVar(&o.strict, "strict", false, "exit 1 on an inconclusive claim too")
	flags.StringVar(&o.baseline, "baseline", "", "give each error's ratio to that of the estimator of this `label` or name")
	flags.BoolVar(&o.times, "times", false, "put the time of a fit in Markdown, LaTeX and HTML too, which then differ from run to run")
}

func (o output) check() error {
	for _, f := range o.formats {
		if f != "none" && !slices.Contains(allFormats, f) {
			return spec.Unknown("format", f, append(slices.Clone(allFormats), "none"))
		}
	}
	return nil
}

func (o output) has(format string) bool { return slices.Contains(o.formats, format) }

// rules returns how the estimators are to be compared.
func (o output) rules() reports.Rules {
	return reports.Rules{Baseline: o.baseline, Statistic: sim.Statistic(o.view.statistic)}
}

func (a *app) reportCommand() *cobra.Command {
	var o output
	c := &cobra.Command{
		Use:   "report DIR",
		Short: "Print a stored run's tables, and write its files again",
		Long: `Print a stored run's tables, and write its files again. A selection, a scale or a
statistic leaves the run's own files alone, and writes to a folder of its own.`,
		Example: a.examples(`bench report results/headline
bench report results/headline --formats none
bench report results/adhoc --baseline kde
bench report results/adhoc --metric ise --sizes 400 --scale 1000 --formats tex,pdf --out paper/table1
bench report results/adhoc --truth mw1,mw10 --print tex`),
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("report takes one argument, the directory of a run")
			}
			if err := errors.Join(o.check(), o.view.parse()); err != nil {
				return err
			}
			m, err := store.ReadManifest(args[0])
			if err == nil {
				err = o.rules().Check(m.Request)
			}
			if err != nil {
				return err
			}
			if o.view.print != "text" && o.view.export == "" && !c.Flags().Changed("formats") {
				o.formats = nil
			}
			if o.view.export != "" || !slices.ContainsFunc(allFormats, o.has) {
				return a.report(&store.Dir{Path: args[0], Manifest: m}, o, "")
			}
			dir, err := store.Lock(args[0], nil)
			if err != nil {
				return fmt.Errorf("%w (--formats none only prints, and --out writes elsewhere)", err)
			}
			defer dir.Close()
			return a.report(dir, o, "")
		},
	}
	c.Flags().SortFlags = false
	o.define(c.Flags())
	o.view.define(c.Flags())
	return c
}

// report writes the run's files, prints its tables and then the words done,
// and returns what is wrong with the run.
func (a *app) report(dir *store.Dir, o output, done string) error {
	r, err := reports.Read(dir.Path)
	if err == nil {
		err = o.rules().Check(r.Request)
	}
	if err == nil {
		r, err = r.Select(o.view.Selection)
	}
	if err != nil {
		return err
	}
	shown := r.Scaled(cmp.Or(o.view.factor, 1))
	shown.Compare(o.rules())
	files, err := a.derive(dir, shown, o)
	if o.has("csv") { // never scaled, since programs read it
		if r != shown {
			r.Compare(o.rules())
		}
		files = append(files, tables.CSV(r)...)
	}
	where := dir.Path
	if err == nil && len(files) > 0 {
		where, err = o.write(dir, files)
	}
	if err == nil {
		done += "Results are in " + tables.Printable(where)
		if o.has("html") {
			done += "; open " + htmlName + " there"
		}
	}
	if err := errors.Join(err, a.print(shown, o, done)); err != nil {
		return err
	}
	return o.judge(r.Totals())
}

// write puts the files where the flags say, and returns that directory.
func (o output) write(dir *store.Dir, files []store.File) (string, error) {
	folder := o.view.folder(o.baseline)
	if folder == "" && o.view.export == "" {
		return dir.Path, dir.WriteDerived(files)
	}
	files = slices.DeleteFunc(files, func(f store.File) bool { return f.Name == portraitsName })
	if o.view.export != "" {
		return o.view.export, store.Export(o.view.export, files)
	}
	for i := range files {
		files[i].Name = path.Join(folder, files[i].Name)
	}
	return filepath.Join(dir.Path, folder), dir.WriteDerived(files)
}

func (a *app) print(r *reports.Report, o output, last string) (err error) {
	switch options := (tables.Options{Times: o.times}); o.view.print {
	case "md":
		_, err = a.stdout.Write(tables.Document(r, tables.Of(r, options), nil))
	case "tex":
		files := tables.LaTeX(r, options)
		for _, f := range files[:len(files)-1] {
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "%% %s\n%s\n", path.Base(f.Name), f.Data)
			}
		}
	default:
		text := tables.Text(tables.Of(r, tables.Options{Times: true, Brief: true})...)
		_, err = fmt.Fprintf(a.stdout, "%s\n%s\n%s\n", text, tables.Printable(tables.Provenance(r)), last)
	}
	return err
}

// judge returns the error that gives a run its exit status.
func (o output) judge(t reports.Totals) error {
	if t.Missing > 0 {
		return fmt.Errorf("%w: %d errors are not computed yet; running it again resumes it", runners.ErrIncomplete, t.Missing)
	}
	var wrong []string
	if t.Surprises > 0 {
		wrong = append(wrong, fmt.Sprintf("claims that came out opposite to what was expected: %d", t.Surprises))
	}
	if t.Failed > 0 {
		wrong = append(wrong, fmt.Sprintf("failed fits: %d, which is more than allowed (see --allow-failures)", t.Failed))
	}
	if t.Inconclusive > 0 && o.strict {
		wrong = append(wrong, fmt.Sprintf("inconclusive claims: %d", t.Inconclusive))
	}
	if t.Measured == 0 {
		wrong = append(wrong, "nothing was measured")
	}
	if len(wrong) > 0 {
		return findings(strings.Join(wrong, "; "))
	}
	return nil
}
