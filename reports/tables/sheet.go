package tables

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A sheet is a grid laid out in rows and columns.
type sheet struct {
	stubs []string // the headings of the columns that name a row
	heads []string
	rows  []sheetRow
	about string // what all its figures share, such as " at n = 100"
}

type sheetRow struct {
	stub    []string
	summary bool
	figures []figure
}

// The axes of a grid.
const (
	byTruth = iota
	bySize
	byEstimator
)

// mostColumns is the most estimators that a page takes as columns.
const mostColumns = 7

// layOut makes columns of the estimators if there are at most fit of them.
// Otherwise they are rows, and the sizes or the truths are columns.
func (g grid) layOut(fit int) sheet {
	type spot struct {
		keys    [3]string
		summary bool
		figure
	}
	var spots []spot
	distinct := [3]map[string]bool{{}, {}, {}}
	for _, l := range g.lines {
		for i, f := range l.figures {
			s := spot{[3]string{l.setting, strconv.Itoa(l.n), g.contest.Estimators[i].Label}, l.summary, f}
			for axis, key := range s.keys {
				distinct[axis][key] = true
			}
			spots = append(spots, s)
		}
	}
	across, estimators := byEstimator, len(g.contest.Estimators)
	switch sizes := len(distinct[bySize]); {
	case estimators == 1 && sizes > 1 && sizes <= fit && len(g.contest.Panels) > 1, estimators > fit && sizes > 1 && sizes < estimators:
		across = bySize
	case estimators > fit && sizes == 1 && len(distinct[byTruth]) < estimators:
		across = byTruth
	}
	var s sheet
	var down []int
	for axis, name := range []string{"truth", "n", "estimator"} {
		switch only := spots[0].keys[axis]; {
		case axis == across:
		case len(distinct[axis]) > 1 || axis == byTruth && across == byEstimator && len(distinct[bySize]) == 1:
			down, s.stubs = append(down, axis), append(s.stubs, name)
		case axis != bySize || only != "0":
			s.about += []string{" on ", " at n = ", " for "}[axis] + only
		}
	}
	columns, rows := map[string]int{}, map[string]int{}
	if across == bySize {
		slices.SortStableFunc(spots, func(a, b spot) int {
			return cmp.Or(len(a.keys[bySize])-len(b.keys[bySize]), cmp.Compare(a.keys[bySize], b.keys[bySize]))
		})
	}
	for _, p := range spots {
		head := p.keys[across]
		if across == bySize {
			head = "n = " + head
		}
		if _, ok := columns[head]; !ok {
			columns[head], s.heads = len(s.heads), append(s.heads, head)
		}
		stub := make([]string, len(down))
		for i, axis := range down {
			stub[i] = p.keys[axis]
		}
		key := strings.Join(stub, "\x00") + strconv.FormatBool(p.summary && across != byTruth)
		if _, ok := rows[key]; !ok {
			rows[key] = len(s.rows)
			s.rows = append(s.rows, sheetRow{stub, p.summary && across != byTruth, make([]figure, len(distinct[across]))})
		}
		s.rows[rows[key]].figures[columns[head]] = p.figure
	}
	return s
}

// columns returns the sheet with some of its columns.
func (s sheet) columns(from, to int) sheet {
	s.heads, s.rows = s.heads[from:to], slices.Clone(s.rows)
	for i := range s.rows {
		s.rows[i].figures = s.rows[i].figures[from:to]
	}
	return s
}

// split divides the columns evenly among as few sheets as hold at most fit each.
func (s sheet) split(fit int) (parts []sheet) {
	count := (len(s.heads) + fit - 1) / fit
	for i := range count {
		parts = append(parts, s.columns(i*len(s.heads)/count, (i+1)*len(s.heads)/count))
	}
	return parts
}

// stub returns the names of the i-th row, without a first one that repeats that above.
func (s sheet) stub(i int) []string {
	stub := slices.Clone(s.rows[i].stub)
	if i > 0 && len(stub) > 1 && stub[0] == s.rows[i-1].stub[0] {
		stub[0] = ""
	}
	return stub
}

// tables returns the grid as text, at most five figures wide.
func (g grid) tables() (tables []Table) {
	const fit = 5
	for _, s := range g.layOut(fit).split(fit) {
		t := Table{
			Kind: Comparison, Title: g.contest.Panels[0].Scenario + ": " + g.title + s.about,
		}
		if g.note != "" {
			t.Note = "With " + g.note + "." + legend(g.lines, strings.TrimSpace(bestMark))
		}
		for _, name := range s.stubs {
			if name == "truth" && g.lines[0].summary {
				name = "summary"
			}
			t.Columns = append(t.Columns, Column{Name: name, Right: name == "n"})
		}
		for _, name := range s.heads {
			t.Columns = append(t.Columns, Column{Name: name, Right: true})
		}
		for i, r := range s.rows {
			row := s.stub(i)
			for _, f := range r.figures {
				row = append(row, f.String())
			}
			t.Rows = append(t.Rows, row)
		}
		tables = append(tables, t)
	}
	return tables
}
