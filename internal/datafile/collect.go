package datafile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A collector gathers the values of a table, row by row.
type collector struct {
	*table
	reading
	cells []string
	last  line // the last cell with a value

	missing, empty, comments, short, footer tally

	gap   tally // the empty rows since the last that was not
	stray error // why the footer is wrong, should values follow it
}

func (c *collector) add(l line) error {
	if l.isComment() {
		c.comments.add(l.number)
		return nil
	}
	var ok bool
	if c.cells, ok = split(c.cells, l.text, c.sep); !ok {
		return fmt.Errorf("line %d, %s, has text after a closing quotation mark; mend it, or leave it out with --skip %[1]d", l.number, quote(l.text))
	}
	n := filled(c.cells)
	if n == 0 {
		if l.text == `""` { // how pandas writes a lone missing value
			c.missing.add(l.number)
		} else {
			c.gap.add(l.number)
		}
		return nil
	}
	// Text below the data, and set off from it, is a footer if no value follows.
	if (c.gap.count > 0 || c.stray != nil) && c.last.number > 0 && c.isProse() {
		if c.footer.add(l.number); c.stray == nil {
			c.stray = c.notNumber(l)
		}
		return nil
	}
	if c.stray != nil {
		return c.stray
	}
	if c.gap.count > 0 {
		c.empty.join(c.gap)
		c.gap = tally{}
	}
	if c.column == every {
		for _, cell := range c.cells[:n] {
			if err := c.take(line{l.number, cell}); err != nil {
				return err
			}
		}
		return nil
	}
	if c.width > 1 && !c.KeepTotals {
		for k, cell := range c.cells {
			if k != c.column && isTotal(cell) {
				return fmt.Errorf("line %d, %s, looks like a row of totals; leave it out with --skip %[1]d, or keep it with --keep-totals", l.number, quote(l.text))
			}
		}
	}
	if n > c.width || len(c.cells) < c.width && c.sep == ' ' {
		return fmt.Errorf("line %d, %s, has %d cells where the table has %d; mend it (quote a cell that holds the separator), or leave it out with --skip %[1]d",
			l.number, quote(l.text), n, c.width)
	}
	if len(c.cells) < c.width {
		c.short.add(l.number)
	}
	return c.take(line{l.number, row{cells: c.cells}.cell(c.column)})
}

// isProse reports whether the current row is one cell of several words.
func (c *collector) isProse() bool {
	text := strings.Join(c.cells, " ")
	return !isNumber(c.cells[0]) && !isSpoiltNumber(c.cells[0]) && !isTotal(c.cells[0]) && len(strings.Fields(text)) > 1 &&
		(c.width == 1 || filled(c.cells) == 1 || c.sep == ' ' && !slices.ContainsFunc(c.cells, isNumber))
}

func (c *collector) take(cell line) error {
	v, n, ok := parse(cell.text)
	switch {
	case (!ok || len(c.Missing) > 0) && c.isMissing(cell.text), ok && c.isMissingValue(v):
		c.missing.add(cell.number)
	case !ok:
		return c.notNumber(cell)
	default:
		c.reading.add(v, n, cell)
		c.last = cell
	}
	return nil
}

// isMissingValue lets --missing -999 stand for -999.0 too.
func (c *collector) isMissingValue(v float64) bool {
	return slices.ContainsFunc(c.Missing, func(text string) bool { m, _, ok := parse(text); return ok && m == v })
}

func (c *collector) notNumber(cell line) error {
	what, fix := "is not a number", ""
	switch words := strings.Fields(cell.text); {
	case infinite.MatchString(cell.text):
		what = "is not finite"
	case len(words) > 0 && isTotal(words[0]):
		what = "looks like a row of totals"
	case len(words) > 1 && all(words, isNumber):
		what, fix = "is several numbers", ", or read them all with --separator space --column all"
	case c.last.number == 0 && c.names == nil && c.Header == "":
		fix = ", or give --header yes if it is a name"
	}
	return fmt.Errorf("line %d: %s %s; mend it, leave the line out with --skip %[1]d, or count it as missing with --missing %[2]s%[4]s",
		cell.number, quote(cell.text), what, fix)
}

var totals = []string{"total", "totals", "subtotal", "sub-total", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "somme", "mean", "average", "avg", "median"}

// isTotal reports whether a cell labels a summary of other rows.
func isTotal(cell string) bool {
	if len(cell) < 3 || strings.IndexByte("tsgma", cell[0]|0x20) < 0 {
		return false
	}
	for _, word := range totals {
		if len(cell) >= len(word) && strings.EqualFold(cell[:len(word)], word) {
			if rest := cell[len(word):]; rest == "" || rest[0] == ':' || rest[0] == ' ' && strings.Contains(word, "total") {
				return true
			}
		}
	}
	return false
}

func (c *collector) finish(skipped tally) (*Data, error) {
	if c.last.number == 0 {
		if c.missing.count > 0 {
			return nil, fmt.Errorf("%w: all %d values are missing", errNoNumbers, c.missing.count)
		}
		return nil, errNoNumbers
	}
	if err := c.settle(c.Decimal, c.doubt); err != nil {
		return nil, err
	}
	if err := c.checkValues(len(c.values)); err != nil {
		return nil, err
	}
	if !c.KeepCodes {
		if err := checkCodes(c.values); err != nil {
			return nil, err
		}
	}
	if !c.KeepTotals && endsWithSum(c.values) {
		text := fmt.Sprintf("line %d: %s is the sum of the values before it, like a row of totals; leave it out with --skip %[1]d, or keep it with --keep-totals",
			c.last.number, quote(c.last.text))
		if len(c.values) > 5 {
			return nil, errors.New(text)
		}
		c.notes = append(c.notes, text) // among so few it may well be chance
	}
	notes := skipped.note(c.notes, "skipped", "line", ", as asked")
	notes = c.missing.note(notes, "skipped", "missing value", "")
	notes = c.empty.note(notes, "skipped", "empty row", "")
	notes = c.comments.note(notes, "skipped", "comment", "")
	notes = c.footer.note(notes, "skipped", "line", " of text below the data")
	notes = c.short.note(notes, "found", "row", " with too few cells, and took the last ones to be missing")
	return &Data{Values: c.values, Name: strings.Clone(c.name(c.column)), Notes: notes}, nil
}

// endsWithSum reports whether the last value is the sum of three or more others.
// One that stands far out need only be close, as a total of rounded values is.
func endsWithSum(values []float64) bool {
	last := values[len(values)-1]
	var sum, largest float64
	var terms int
	for _, v := range values[:len(values)-1] {
		if v == last {
			return false
		}
		if sum += v; v != 0 {
			terms++
		}
		if math.Abs(v) > largest {
			largest = math.Abs(v)
		}
	}
	tolerance := 1e-9
	if math.Abs(last) > 4*largest {
		tolerance = 2e-3
	} else if last == math.Round(last) && math.Abs(last) <= largest {
		return false // small integers of both signs do this by chance
	}
	return terms >= 3 && math.Abs(last-sum) <= tolerance*math.Abs(last)
}
