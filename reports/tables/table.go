// Package tables renders a report for the terminal, as Markdown, as CSV and as LaTeX.
// Users' text stays text in each.
package tables

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwarp"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// A Table is a titled grid of plain text.
type Table struct {
	Title   string
	Columns []Column
	Rows    [][]string
	Note    string // a sentence or two below it
	Kind    Kind
}

// A Kind says what a table of a report holds.
type Kind int

const (
	Other      Kind = iota
	Errors          // of one panel, with local slopes
	Comparison      // of a contest's estimators
	Rates
	Trouble // failed and flagged fits
	Claims
)

// A Column is a heading and a way to set its cells.
type Column struct {
	Name     string
	Right    bool // align to the right, as numbers are
	Wrap     int  // on a terminal, break lines at about this width, if positive
	Optional bool // leave the column out if every cell is empty
}

// Hides reports whether the k-th column is left out.
func (t Table) Hides(k int) bool {
	return t.Columns[k].Optional && !slices.ContainsFunc(t.Rows, func(row []string) bool { return row[k] != "" })
}

// Bold reports whether a cell of the column holds a figure of the best set.
func (c Column) Bold(cell string) bool { return c.Right && strings.HasPrefix(cell, bestMark) }

// Text returns the tables for a terminal.
func Text(tables ...Table) []byte {
	var b bytes.Buffer
	for i, t := range tables {
		if i > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(Printable(t.Title) + "\n")
		t.render(&b, func(cell string, c Column) string { return wrap(Printable(cell), c.Wrap) })
		// A note that the next table repeats is printed once, below that.
		if t.Note != "" && (i+1 == len(tables) || tables[i+1].Note != t.Note) {
			b.WriteString(wrap(Printable(t.Note), 100) + "\n")
		}
	}
	return b.Bytes()
}

// Markdown returns the tables, each under a second-level heading.
func Markdown(tables ...Table) []byte {
	var b bytes.Buffer
	for _, t := range tables {
		b.WriteString("\n## " + EscapeMarkdown(t.Title) + "\n\n")
		t.render(&b, func(cell string, c Column) string {
			if c.Bold(cell) {
				return "**" + EscapeMarkdown(cell) + "**"
			}
			return EscapeMarkdown(cell)
		}, tablewriter.WithRenderer(renderer.NewMarkdown()))
		if t.Note != "" {
			b.WriteString("\n" + EscapeMarkdown(t.Note) + "\n")
		}
	}
	return b.Bytes()
}

func (t Table) render(b *bytes.Buffer, escape func(string, Column) string, options ...tablewriter.Option) {
	var header []string
	var aligns []tw.Align
	rows := make([][]string, len(t.Rows))
	for k, c := range t.Columns {
		if t.Hides(k) {
			continue
		}
		align := tw.AlignLeft
		if c.Right {
			align = tw.AlignRight
		}
		header, aligns = append(header, escape(c.Name, c)), append(aligns, align)
		for i, row := range t.Rows {
			rows[i] = append(rows[i], escape(row[k], c))
		}
	}
	w := tablewriter.NewTable(b, append(options, tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithAlignment(aligns))...)
	w.Header(header)
	// Rows of strings and a bytes.Buffer leave these nothing to fail on.
	_ = w.Bulk(rows)
	_ = w.Render()
}

// Printable spells out the control characters in s, so that it can neither
// steer a terminal nor break a line.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

var markdownSpecial = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#]")

// EscapeMarkdown returns Markdown that shows s as it is.
func EscapeMarkdown(s string) string { return markdownSpecial.ReplaceAllString(Printable(s), `\$0`) }

// wrap breaks s at spaces, into lines of about width characters.
func wrap(s string, width int) string {
	if width <= 0 || len(s) <= width {
		return s
	}
	lines, _ := twwarp.WrapString(s, width)
	return strings.Join(lines, "\n")
}
