package datafile

import (
	"fmt"
	"slices"
	"strings"
)

// A row is a line in cells.
type row struct {
	line
	cells []string
}

// cell returns the kth cell, which is empty if the row is shorter.
func (r row) cell(k int) string {
	if k < len(r.cells) {
		return r.cells[k]
	}
	return ""
}

// rowsOf returns the lines that are neither empty nor comments.
func rowsOf(lines []line, sep byte) (rows []row) {
	for _, l := range lines {
		cells, ok := split(nil, l.text, sep)
		if !ok {
			cells = []string{l.text}
		}
		if filled(cells) > 0 && !l.isComment() {
			rows = append(rows, row{l, cells})
		}
	}
	return rows
}

func count[T any](items []T, is func(T) bool) (n int) {
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

func all[T any](items []T, is func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !is(item) })
}

func (r row) hasNumber() bool { return slices.ContainsFunc(r.cells, isQuantity) }

func isName(cell string) bool { return cell == "" || !isSpoiltNumber(cell) }

// separator returns what separates the cells. A comma or a space may also be
// part of a number, and then the header has to decide.
func (t *table) separator(head []line) (byte, error) {
	if t.Separator != "" {
		return separators[t.Separator], nil
	}
	whole := rowsOf(head, none)
	singles := count(whole, row.hasNumber)
	for _, sep := range []byte("\t;|, ") {
		rows := rowsOf(head, sep)
		isParted := func(r row) bool { return len(r.cells) > 1 && r.hasNumber() }
		first := slices.IndexFunc(rows, isParted)
		if first < 0 {
			continue
		}
		parted := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !isParted(r) })
		var above *row // the last line of text before the numbers
		if i := slices.IndexFunc(rows, row.hasNumber); i > 0 {
			above = &rows[i-1]
		}
		named := above != nil && len(above.cells) == len(rows[first].cells) && (sep != ',' || !isSpacedWithCommas(*above))
		joined := count(parted, func(r row) bool { return isQuantity(strings.TrimSpace(r.text)) })
		switch {
		case sep == ',' && !named && t.namesSpacedColumn(head):
			continue
		case 2*joined > len(parted):
			return t.joinedOrParted(parted, sep, above, named && len(parted) >= singles)
		case sep == ' ' && all(parted, func(r row) bool { return all(r.cells, isNumber) }):
		case len(parted) < singles || 2*len(parted) < len(rows)-first && !named:
			continue // only a title or a note has it
		case sep == ',' && !named && all(parted, isSpacedWithCommas):
			if above == nil && !all(parted, func(r row) bool { return all(strings.Fields(r.text), isNumber) }) {
				return 0, fmt.Errorf("line %d: the columns of %s may be separated by the comma (--separator comma) or by spaces (--separator space)",
					rows[first].number, quote(rows[first].text))
			}
			return ' ', nil
		}
		return sep, nil
	}
	return none, nil
}

// namesSpacedColumn reports whether the column asked for is one of several in a
// first line whose cells, like all the others, lie between spaces.
func (t *table) namesSpacedColumn(head []line) bool {
	rows := rowsOf(head, ' ')
	return t.Column != "" && len(rows) > 1 && len(rows[0].cells) > 1 && !rows[0].hasNumber() && len(matches(rows[0].cells, t.Column)) == 1 &&
		all(rows, func(r row) bool { return len(r.cells) == len(rows[0].cells) })
}

// isSpacedWithCommas reports whether r also reads as cells between spaces,
// with commas only inside numbers.
func isSpacedWithCommas(r row) bool {
	cells, ok := split(nil, r.text, ' ')
	return ok && len(cells) > 1 && all(cells, func(c string) bool { return !strings.Contains(c, ",") || isNumber(c) })
}

// joinedOrParted decides whether lines such as 1,5 are one number or several.
func (t *table) joinedOrParted(rows []row, sep byte, above *row, named bool) (byte, error) {
	r := rows[0]
	name := map[byte]string{',': "comma", ' ': "space"}[sep]
	switch {
	case sep != ',' && sep != ' ' || len(rows) == 1 && len(r.cells) > 2 && above == nil && t.Decimal == "":
		return sep, nil
	case above == nil && slices.ContainsFunc(r.cells, isName) && len(rows) > 1:
		return sep, nil // a header with a number in it
	case t.Decimal == "comma" && sep == ',':
		return none, nil
	case named:
		return sep, nil
	case t.Decimal != "" || !all(r.cells, isNumber):
		return none, nil
	case above != nil && !(len(rows) > 2 && countsUp(rows)):
		t.note("read %s on line %d as one number; --separator %s would part it", quote(r.text), r.number, name)
		return none, nil
	case t.Column != "":
		t.note("read %s on line %d as several columns; --separator none would make it one number", quote(r.text), r.number)
		return sep, nil
	case sep == ' ':
		return 0, fmt.Errorf("line %d: %s is ambiguous: it may be one number (--separator none), several columns (--column 1) or several values (--column all)",
			r.number, quote(r.text))
	}
	return 0, fmt.Errorf("line %d: %s is ambiguous: its comma may be a decimal mark (--decimal comma), separate thousands (--decimal point) or separate columns (--column 1, --column 2, or --column all)",
		r.number, quote(r.text))
}

// countsUp reports whether the first cells are consecutive integers.
func countsUp(rows []row) bool {
	start, _, _ := parse(rows[0].cells[0])
	for i, r := range rows {
		if v, n, ok := parse(r.cells[0]); !ok || n != bare || v != start+float64(i) {
			return false
		}
	}
	return true
}
