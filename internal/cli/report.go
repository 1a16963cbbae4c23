package cli

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/store"
)

// output holds the flags that say how to report.
type output struct {
	formats []string
	strict  bool
}

var (
	plotFormats = []string{"png", "svg", "pdf"}
	allFormats  = append([]string{"csv", "md", "html", "junit"}, plotFormats...)
)

const (
	markdownName = "report.md"
	plotsName    = "plots"
)

// derivedNames lists what a report may write in a run's directory.
func derivedNames() []string {
	return append([]string{markdownName, htmlName, junitName, plotsName}, tables.CSVNames...)
}

func (o *output) define(flags *pflag.FlagSet) {
	flags.StringSliceVar(&o.formats, "formats", allFormats, "`kinds` of file to write, or none")
	flags.BoolVar(&o.strict, "strict", false, "exit 1 on an inconclusive claim too")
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

func (a *app) reportCommand() *cobra.Command {
	var o output
	c := &cobra.Command{
		Use:   "report DIR",
		Short: "Print a stored run's tables, and write its files again",
		Example: a.examples(`bench report results/headline
bench report results/headline --formats none`),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("report takes one argument, the directory of a run")
			}
			if err := o.check(); err != nil {
				return err
			}
			if _, err := store.ReadManifest(args[0]); err != nil {
				return err
			}
			if !slices.ContainsFunc(allFormats, o.has) {
				return a.report(&store.Dir{Path: args[0]}, o, "")
			}
			dir, err := store.Lock(args[0], nil)
			if err != nil {
				return fmt.Errorf("%w (--formats none only prints)", err)
			}
			defer dir.Close()
			return a.report(dir, o, "")
		},
	}
	o.define(c.Flags())
	return c
}

// report writes the run's files, prints its tables and then the words done,
// and returns what is wrong with the run.
func (a *app) report(dir *store.Dir, o output, done string) error {
	r, err := reports.Read(dir.Path)
	if err != nil {
		return err
	}
	all := tables.Of(r)
	files, err := o.files(r, all)
	if err == nil && o.has("html") {
		var page []store.File
		page, err = a.htmlFiles(dir, r, all)
		files = append(files, page...)
	}
	if err == nil && o.has("junit") {
		var cases []store.File
		cases, err = junitFiles(r, o.strict)
		files = append(files, cases...)
	}
	if err == nil && len(files) > 0 {
		err = dir.WriteDerived(files)
	}
	_, printErr := fmt.Fprintf(a.stdout, "%s\n%s\n%sResults are in %s\n", tables.Text(all...), tables.Printable(tables.Provenance(r)), done, tables.Printable(dir.Path))
	if err := errors.Join(err, printErr); err != nil {
		return err
	}
	return o.judge(r.Totals())
}

func (o output) files(r *reports.Report, all []tables.Table) ([]store.File, error) {
	figures := r.Figures()
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	files := make([]store.File, len(figures)*len(plotFormats))
	for i := range files {
		figure, format := figures[i/len(plotFormats)], plotFormats[i%len(plotFormats)]
		if o.has(format) {
			group.Go(func() (err error) {
				files[i].Name = path.Join(plotsName, figure.Name+"."+format)
				if files[i].Data, err = figure.Draw(format); errors.Is(err, plots.ErrEmpty) {
					return nil
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f store.File) bool { return f.Data == nil })
	if o.has("md") {
		files = append(files, store.File{Name: markdownName, Data: tables.Document(r, all, files)})
	}
	if o.has("csv") {
		files = append(files, tables.CSV(r)...)
	}
	return files, nil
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
