package cli

import (
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ratebench/ratebench/internal/shell"
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/figures"
	"github.com/ratebench/ratebench/reports/html"
	"github.com/ratebench/ratebench/reports/junit"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/sim/store"
)

var (
	plotFormats = []string{"png", "svg", "pdf"}
	allFormats  = append([]string{"csv", "md", "tex", "html", "junit"}, plotFormats...)
)

const (
	markdownName = "report.md"
	htmlName     = "report.html"
	junitName    = "junit.xml"
	plotsName    = "plots"
)

// derivedNames lists what a report may write in a run's directory.
func derivedNames() []string {
	return append([]string{markdownName, htmlName, junitName, plotsName, selectionsName, tables.LaTeXFolder}, tables.CSVNames...)
}

// derive returns the files of the formats asked for, but CSV.
func (a *app) derive(dir *store.Dir, r *reports.Report, o output) ([]store.File, error) {
	files, err := o.plots(r)
	if err != nil {
		return nil, err
	}
	var all []tables.Table
	options := tables.Options{Times: o.times}
	if o.has("md") || o.has("html") {
		all = tables.Of(r, options)
	}
	if o.has("md") {
		files = append(files, store.File{Name: markdownName, Data: tables.Document(r, all, files)})
	}
	if o.has("tex") {
		files = append(files, tables.LaTeX(r, options)...)
	}
	var page, cases []store.File
	if o.has("html") {
		page, err = a.htmlFiles(dir, r, all, o.view)
	}
	if err == nil && o.has("junit") {
		cases, err = junitFiles(r, o.strict)
	}
	return slices.Concat(files, page, cases), err
}

func (o output) plots(r *reports.Report) ([]store.File, error) {
	if !slices.ContainsFunc(plotFormats, o.has) {
		return nil, nil
	}
	all := figures.Of(r)
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	files := make([]store.File, len(all)*len(plotFormats))
	for i := range files {
		figure, format := all[i/len(plotFormats)], plotFormats[i%len(plotFormats)]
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
	return slices.DeleteFunc(files, func(f store.File) bool { return f.Data == nil }), nil
}

// htmlFiles returns the page, and the typical estimates that it shows.
func (a *app) htmlFiles(dir *store.Dir, r *reports.Report, all []tables.Table, v view) ([]store.File, error) {
	truths, kept := a.portraits(dir.Path, r)
	commands := shell.Join(r.Command...)
	if v.folder("") != "" { // the run's own command makes another page
		commands = strings.TrimSpace(commands + "\n" + shell.Join(append([]string{a.name}, a.args...)...))
	}
	page, err := html.Page{Report: r, Tables: all, Truths: truths, Command: commands}.Render()
	return append(kept, store.File{Name: htmlName, Data: page}), err
}

func junitFiles(r *reports.Report, strict bool) ([]store.File, error) {
	data, err := junit.Encode("ratebench", junit.Of(r, strict))
	return []store.File{{Name: junitName, Data: data}}, err
}
