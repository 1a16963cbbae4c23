package datafile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// indexName is what R, readr and pandas call a column of row numbers.
var indexName = regexp.MustCompile(`^(|Unnamed: 0|\.\.\.1)$`)

// chooseColumn sets the column to read. titled says that text precedes the rows.
func (t *table) chooseColumn(rows []row, numeric []int, titled bool) error {
	if t.Column != "" {
		return t.findColumn(rows[0])
	}
	if t.width == 1 && t.sep == none {
		return nil
	}
	if t.names == nil && t.isList(rows) {
		if t.column = every; len(rows) > 1 {
			t.note("the lines differ in length, so every number on them is taken as a value")
		}
		return nil
	}
	if len(numeric) > 0 && numeric[0] == 0 && t.width > 1 && t.names != nil && indexName.MatchString(t.names[0]) && isIndex(rows) {
		numeric = numeric[1:]
	}
	alone := all(rows, func(r row) bool { return count(r.cells, func(c string) bool { return c != "" }) <= 1 })
	switch r := rows[0]; {
	case len(numeric) == 0 && t.width > 1:
		return fmt.Errorf("no column holds numbers: line %d is %s; name one with --column, or set --separator", r.number, quote(r.text))
	case len(numeric) == 0:
		return nil
	case len(numeric) > 1:
		fix := fmt.Sprintf("choose one with --column, as in --column %d", numeric[len(numeric)-1]+1)
		if t.names == nil {
			fix += ", or pool them with --column all"
		} else if t.sep == ',' && isNumber(r.text) {
			fix += ", or give --decimal comma if it is one number"
		}
		return fmt.Errorf("line %d, %s, has %d numeric columns: %s; %s", r.number, quote(r.text), len(numeric), t.describe(numeric...), fix)
	case t.names == nil && !alone && (titled || t.sep == ' '):
		return fmt.Errorf("line %d, %s, has text beside its number, and no header names the columns; if the text changes nothing, give --column %d",
			r.number, quote(r.text), numeric[0]+1)
	}
	if t.column = numeric[0]; !alone {
		t.note("read column %s, the only one with numeric data", t.describe(t.column))
	}
	return nil
}

// isList reports whether the rows are values strung along lines, and not a table.
func (t *table) isList(rows []row) bool {
	if len(rows) == 1 {
		return true
	}
	if !all(rows, func(r row) bool {
		return all(r.cells[:filled(r.cells)], func(c string) bool { return c != "" && (isNumber(c) || t.isMissing(c)) })
	}) {
		return false
	}
	isOdd := func(r row) bool { return len(r.cells) != t.width }
	odd, last := count(rows, isOdd), rows[len(rows)-1]
	return 4*odd > len(rows) || odd > 0 && t.width == 1 || odd == 1 && t.width > 2 && len(last.cells) < t.width
}

// findColumn sets the column that was asked for.
func (t *table) findColumn(first row) error {
	found := matches(t.names, t.Column)
	number, err := strconv.Atoi(t.Column)
	isPlace := err == nil && 1 <= number && number <= t.width
	switch {
	case isPlace:
		if t.column = number - 1; len(found) > 0 && found[0] != t.column {
			t.note("--column %d counts from 1; the column named %[1]d is number %d", number, found[0]+1)
		}
	case len(found) == 1:
		t.column = found[0]
	case len(found) > 1:
		return fmt.Errorf("--column %s fits several columns: %s; give its number", quote(t.Column), t.describe(found...))
	case t.Column == "all":
		t.column = every
	case err == nil:
		return fmt.Errorf("there is no column %d: line %d has %d, counted from 1; if that is a name in a header, give --header yes", number, first.number, t.width)
	case t.names == nil:
		return fmt.Errorf("there is no column %s: no header was found above line %d; give --column a number, or --header yes", quote(t.Column), first.number)
	default:
		columns := make([]int, len(t.names))
		for k := range columns {
			columns[k] = k
		}
		return fmt.Errorf("there is no column %s; the columns are %s", quote(t.Column), t.describe(columns...))
	}
	return nil
}

// describe lists columns by number and name.
func (t *table) describe(columns ...int) string {
	const most = 20
	var texts []string
	for _, k := range columns[:min(len(columns), most)] {
		text := strconv.Itoa(k + 1)
		if name := t.name(k); name != "" {
			text += " (" + quote(name) + ")"
		}
		texts = append(texts, text)
	}
	if len(columns) > most {
		texts = append(texts, "…")
	}
	return strings.Join(texts, ", ")
}

func (t *table) name(k int) string {
	if k < 0 || k >= len(t.names) {
		return ""
	}
	return t.names[k]
}
