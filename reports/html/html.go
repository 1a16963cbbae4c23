// Package html renders a report as one web page, which needs no network, script
// or other file. Users' text stays text.
package html

import (
	"bytes"
	_ "embed"
	"errors"
	"html/template"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/figures"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/reports/tables"
)

// A Page is a report with what is shown beside it.
type Page struct {
	Report *reports.Report
	Tables []tables.Table // as tables.Of gives them

	// Truths are pictures of each truth with typical estimates. One with no Draw
	// has only its caption, which says why.
	Truths []figures.Figure

	Command string // shell commands that make the page again
}

//go:embed page.html
var source string

// A view is what the template shows.
type view struct {
	Page
	Scenarios        []string
	Provenance       string
	Totals           reports.Totals
	Findings         []reports.Finding // the unexpected ones first
	Plots, Portraits []picture
	Results, Trouble []table
}

type picture struct {
	Caption string
	SVG     template.HTML
}

type table struct {
	Title, Note string
	Header      []cell
	Rows        [][]cell
}

type cell struct {
	Text, Class string
}

// Render returns the page.
func (p Page) Render() ([]byte, error) {
	v := view{Page: p, Provenance: tables.Provenance(p.Report), Totals: p.Report.Totals()}
	for _, panel := range p.Report.Panels {
		v.Scenarios = append(v.Scenarios, panel.Scenario)
	}
	v.Scenarios = slices.Compact(v.Scenarios)
	for _, wanted := range []func(reports.Finding) bool{
		reports.Finding.Surprising,
		func(f reports.Finding) bool { return f.Verdict == reports.Inconclusive },
		func(f reports.Finding) bool { return f.Verdict == f.Expected },
	} {
		v.Findings = append(v.Findings, slices.DeleteFunc(slices.Clone(p.Report.Findings), func(f reports.Finding) bool { return !wanted(f) })...)
	}
	var errorTables []table
	for _, t := range p.Tables {
		switch t.Kind {
		case tables.Claims:
		case tables.Trouble:
			v.Trouble = append(v.Trouble, tableOf(t))
		case tables.Errors:
			errorTables = append(errorTables, tableOf(t))
		default:
			v.Results = append(v.Results, tableOf(t))
		}
	}
	v.Results = append(v.Results, errorTables...)
	var err error
	if v.Plots, err = draw(slices.DeleteFunc(figures.Of(p.Report), func(f figures.Figure) bool { return f.Caption == "" })); err != nil {
		return nil, err
	}
	if v.Portraits, err = draw(p.Truths); err != nil {
		return nil, err
	}
	var page bytes.Buffer
	layout := template.Must(template.New("").Funcs(template.FuncMap{"text": tables.Printable}).Parse(source))
	err = layout.Execute(&page, v)
	return page.Bytes(), err
}

func draw(list []figures.Figure) ([]picture, error) {
	pictures := make([]picture, len(list))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range list {
		if pictures[i].Caption = f.Caption; f.Draw == nil {
			continue
		}
		group.Go(func() error {
			svg, err := f.Draw(plots.Inline)
			if pictures[i].SVG = template.HTML(svg); errors.Is(err, plots.ErrEmpty) { // plots escapes its text
				pictures[i].Caption, err = f.Caption+": there is no finite value to draw.", nil
			}
			return err
		})
	}
	return pictures, group.Wait()
}

func tableOf(t tables.Table) table {
	out := table{Title: t.Title, Note: t.Note, Rows: make([][]cell, len(t.Rows))}
	for k, c := range t.Columns {
		if t.Hides(k) {
			continue
		}
		class := ""
		if c.Right {
			class = "n"
		} else if slices.ContainsFunc(t.Rows, func(row []string) bool { return len(row[k]) > 24 }) {
			class = "w"
		}
		out.Header = append(out.Header, cell{c.Name, class})
		for i, row := range t.Rows {
			own := cell{row[k], class}
			if c.Bold(own.Text) {
				own.Class += " best"
			}
			out.Rows[i] = append(out.Rows[i], own)
		}
	}
	return out
}
