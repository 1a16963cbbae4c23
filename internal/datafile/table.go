package datafile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// headLines is how many lines decide the layout. Later ones must agree with it.
const headLines = 1000

// every is the column that stands for all the cells.
const every = -1

// A table is the layout of a file.
type table struct {
	Options
	sep       byte
	firstLine int      // of the data
	width     int      // of a row
	names     []string // nil without a header
	column    int      // from 0, or every
	doubt     bool     // whether 1.234 may be over a thousand
	notes     []string
}

func (t *table) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

func (o Options) sniff(head []line) (t *table, err error) {
	t = &table{Options: o}
	if t.sep, err = t.separator(head); err != nil {
		return nil, err
	}
	rows := rowsOf(head, t.sep)
	if len(rows) == 0 {
		return nil, errNoNumbers
	}
	data := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !r.hasNumber() })
	if len(data) == 0 {
		if last := rows[len(rows)-1]; len(head) < headLines {
			return nil, fmt.Errorf("%w: line %d is %s", errNoNumbers, last.number, quote(last.text))
		}
		data = rows // they may come later
	}
	t.width = commonWidth(data)
	numeric := t.numericColumns(data)
	start, err := t.findHeader(head, rows, numeric)
	if err != nil {
		return nil, err
	}
	if rows = rows[start:]; len(rows) == 0 {
		return nil, fmt.Errorf("%w below its header", errNoNumbers)
	}
	t.firstLine = rows[0].number
	t.doubt = t.sep == ';' || slices.ContainsFunc(rows, func(r row) bool {
		return slices.ContainsFunc(r.cells, func(c string) bool { _, n, _ := parse(c); return n == comma || n == groupedComma })
	})
	return t, t.chooseColumn(rows, numeric, start > 0)
}

// commonWidth returns the most frequent number of cells, the larger in a tie.
func commonWidth(rows []row) (width int) {
	counts := map[int]int{}
	for _, r := range rows {
		n := len(r.cells)
		if counts[n]++; counts[n] > counts[width] || counts[n] == counts[width] && n > width {
			width = n
		}
	}
	return width
}

// numericColumns returns those in which a good part of the cells are numbers.
func (t *table) numericColumns(data []row) (columns []int) {
	for k := range min(t.width, mostColumns) {
		numbers := count(data, func(r row) bool { return isQuantity(r.cell(k)) })
		if numbers > 0 && 3*numbers >= count(data, func(r row) bool { return !t.isMissing(r.cell(k)) }) {
			columns = append(columns, k)
		}
	}
	return columns
}

// mostColumns bounds the search for numeric columns. Any can be asked for.
const mostColumns = 1000

// isSpoiltNumber reports whether a cell is more like a mistyped value or a
// spreadsheet's error than like a name.
func isSpoiltNumber(cell string) bool {
	runes := []rune(cell)
	return isQuantity(cell) || strings.HasPrefix(cell, "#") && strings.ContainsAny(cell, "!?") ||
		strings.ContainsFunc(cell, unicode.IsDigit) && !unicode.IsLetter(runes[0]) && runes[0] != '_' &&
			!strings.HasPrefix(cell, "...") && count(runes, unicode.IsLetter) <= 3
}

var year = regexp.MustCompile(`^(19|20)\d\d$`)

// findHeader sets the names, if there are any, and returns the first row of data.
func (t *table) findHeader(head []line, rows []row, numeric []int) (start int, err error) {
	switch t.Header {
	case "no":
		return 0, nil
	case "yes":
		t.setNames(rows[0], rows[1:], true)
		return 1, nil
	}
	isData := func(r row) bool {
		return all(numeric, func(k int) bool {
			return t.isMissing(r.cell(k)) || isSpoiltNumber(r.cell(k)) || holdsValue(r.cell(k)) && r.hasNumber()
		})
	}
	// A title may hold a number, but does not fill its row as the header below it does.
	top := slices.IndexFunc(rows, func(r row) bool { return filled(r.cells) >= t.width })
	if top < 0 || top > 20 || rows[top].hasNumber() || isData(rows[top]) {
		top = 0
	}
	start = slices.IndexFunc(rows, func(r row) bool {
		return r.number >= rows[top].number && r.hasNumber() && isData(r) && len(r.cells) >= t.width
	})
	if start < 0 {
		start = max(0, slices.IndexFunc(rows, row.hasNumber))
	}
	// Rows above that lack a value are data too, but a title has one cell.
	for start > 0 && isData(rows[start-1]) && (t.width == 1 || len(rows[start-1].cells) > 1 || rows[start-1].hasNumber()) {
		start--
	}
	if start > 1 && (isStray(rows[start-2], rows[start-1], numeric) || t.isRagged(rows[start-2], rows[start-1])) {
		start--
	}
	if len(numeric) == 0 && !t.isMissing(rows[0].cells[0]) {
		start = 1
	}
	if r := rows[start%len(rows)]; start+2 < len(rows) && len(r.cells) > 1 && r.cells[0] == "" && r.cells[1] == "0" && isIndex(rows[start+1:]) {
		start++ // pandas numbers the columns that have no name
	}
	// A name that was asked for shows which line is the header.
	if _, err := strconv.Atoi(t.Column); err != nil && t.Column != "" {
		for i := start - 1; i >= 0; i-- {
			if len(matches(rows[i].cells, t.Column)) > 0 {
				start = i + 1
				break
			}
		}
	}
	titles := rows[:start]
	switch {
	case start == 0:
		t.nameFromComment(head, rows)
		return 0, t.checkUnnamed(rows, numeric)
	case t.setNames(rows[start-1], rows[start:], false):
		titles = titles[:start-1]
		if h := rows[start-1]; len(titles) > 0 || h.hasNumber() || slices.ContainsFunc(h.cells, holdsValue) {
			t.note("took line %d for the header: %s", h.number, quote(h.text))
		}
	case rows[start-1].hasNumber() && all(rows[start-1].cells, isNumber):
		return start - 1, nil // a short row of a list
	}
	if len(titles) > 0 {
		t.notes = tally{len(titles), titles[0].number}.note(t.notes, "skipped", "line", " above the data, from "+quote(titles[0].text))
	}
	return start, nil
}

// isStray reports whether r, the last text above the numbers, is more like a bad
// first row under the header h than like a header under a title.
func isStray(h, r row, numeric []int) bool {
	if r.number != h.number+1 || filled(h.cells) != filled(r.cells) || h.hasNumber() {
		return false
	}
	return variable.MatchString(h.text) || slices.ContainsFunc(numeric, func(k int) bool { return holdsValue(r.cell(k)) })
}

// isRagged reports whether r is a first row with a cell too many, under the header h.
func (t *table) isRagged(h, r row) bool {
	return r.number == h.number+1 && filled(h.cells) == t.width && t.width > 1 && !h.hasNumber() && filled(r.cells) > t.width && r.hasNumber()
}

// variable matches a line that names a column, and is no title.
var variable = regexp.MustCompile(`^"?[a-z][\w.]*"?$`)

// holdsValue reports whether a word of the cell is a number other than a year.
func holdsValue(cell string) bool {
	return slices.ContainsFunc(strings.Fields(cell), func(word string) bool { return isNumber(word) && !year.MatchString(word) })
}

// setNames takes h for the header if it is as wide as the rows, or if force is set.
func (t *table) setNames(h row, rows []row, force bool) bool {
	used := 0
	for _, r := range rows {
		if len(r.cells) == t.width {
			used = max(used, filled(r.cells))
		}
	}
	names := slices.Clone(h.cells)
	switch {
	case len(rows) > 0 && len(names) == used-1 && (countsUp(rows) && len(rows) > 2 || h.text[0] == '"' && rows[0].text[0] == '"'):
		names = slices.Insert(names, 0, "") // R's write.table gives the row names no heading
	case force:
	case len(names) < used, t.sep == ' ' && len(names) > used, len(names) > 2 && filled(names) == 1 && used > 1:
		return false
	}
	t.names, t.width = names, max(used, len(names))
	return true
}

// nameFromComment takes the names from a comment just above the data, where
// NumPy's savetxt puts them.
func (t *table) nameFromComment(head []line, rows []row) {
	for _, l := range head {
		if l.number == rows[0].number-1 && l.isComment() {
			if names, ok := split(nil, strings.TrimLeft(l.text, "# \t"), t.sep); ok && len(names) == t.width && len(rows) > 1 {
				t.names = names
			}
		}
	}
}

// checkUnnamed looks for a header that consists of numbers.
func (t *table) checkUnnamed(rows []row, numeric []int) error {
	first, rest := rows[0], rows[1:]
	if len(rest) < 2 || len(numeric) == 0 || t.names != nil {
		return nil
	}
	if first.cells[0] == "0" && first.cells[len(first.cells)-1] == strconv.Itoa(len(first.cells)-1) &&
		all(rest, func(r row) bool { return strings.Contains(r.cell(0), ".") }) {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, r := range rest {
			v, _, _ := parse(r.cell(0))
			lo, hi = min(lo, v), max(hi, v)
		}
		if len(first.cells) > 1 || max(lo, -hi) > hi-lo { // as a value it would be an outlier
			return fmt.Errorf("line %d: %s may be the header that pandas gives unnamed columns (--header yes) or data (--header no)", first.number, quote(first.text))
		}
		t.note("took the 0 on line %d for a value; if it is the name that pandas gives a column, add --header yes", first.number)
	}
	if len(rest) < 5 {
		return nil
	}
	if all(numeric, func(k int) bool {
		return year.MatchString(first.cell(k)) && all(rest, func(r row) bool { v, _, _ := parse(r.cell(k)); return v < 1000 })
	}) {
		return fmt.Errorf("line %d: %s may be a header of years (--header yes) or data (--header no)", first.number, quote(first.text))
	}
	return nil
}

func isIndex(rows []row) bool {
	return all(rows, func(r row) bool { return isDigits(r.cells[0]) || !r.hasNumber() })
}

// matches returns the columns with this name or, failing that, with this name
// but for letter case, spaces and punctuation between words.
func matches(names []string, name string) (columns []int) {
	loose := func(s string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("_-.", r) }), "")
	}
	for _, same := range []func(a, b string) bool{
		func(a, b string) bool { return a == b },
		strings.EqualFold,
		func(a, b string) bool { return loose(a) == loose(b) && loose(a) != "" },
	} {
		for k, n := range names {
			if same(n, strings.TrimSpace(name)) {
				columns = append(columns, k)
			}
		}
		if columns != nil {
			break
		}
	}
	return columns
}
