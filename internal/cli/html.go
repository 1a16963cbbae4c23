package cli

import (
	"github.com/ratebench/ratebench/internal/shell"
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/html"
	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/sim/store"
)

const htmlName = "report.html"

// htmlFiles returns the page, and the typical estimates that it shows.
func (a *app) htmlFiles(dir *store.Dir, r *reports.Report, all []tables.Table) ([]store.File, error) {
	truths, kept := a.portraits(dir.Path, r)
	page, err := html.Page{Report: r, Tables: all, Truths: truths, Command: shell.Join(r.Command...)}.Render()
	return append(kept, store.File{Name: htmlName, Data: page}), err
}
