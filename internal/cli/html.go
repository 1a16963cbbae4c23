package cli

import (
	"strings"

	"github.com/ratebench/ratebench/internal/shell"
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/html"
	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/sim/store"
)

const htmlName = "report.html"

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
