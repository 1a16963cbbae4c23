// Package datafile reads one column of numbers from a text file as people save
// it. It does not guess in silence: what it leaves out or assumes goes into
// notes, and a file with two readings is an error that names the line and the
// option of bench fit that settles it.
package datafile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Options settle what a file leaves open. The zero value leaves all to the file.
type Options struct {
	Column    string   // a name, a number from 1, or "all" for every cell
	Separator string   // comma, semicolon, tab, space, pipe or none
	Decimal   string   // point or comma
	Header    string   // yes or no: whether the first line holds names
	Skip      []string // lines to leave out, each as 7 or 1-3
	Missing   []string // further texts that stand for a missing value

	// KeepTotals takes a row that looks like a total for an observation.
	KeepTotals bool

	// KeepCodes takes a number that looks like a code, such as -999, for an observation.
	KeepCodes bool

	// Room, if not nil, refuses a number of values that is too great for the
	// caller. Its error reads on from "a fit to them".
	Room func(values int) error
}

// Data is a column of finite numbers.
type Data struct {
	Values []float64 // at least one
	Name   string    // from the header, or empty
	Notes  []string  // what was left out or assumed, for the user
}

var separators = map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', "space": ' ', "pipe": '|', "none": none}

var errNoNumbers = errors.New("it holds no numbers")

// Read reads r to its end, in memory proportional to the values.
func Read(r io.Reader, o Options) (*Data, error) {
	skip, err := o.check()
	if err != nil {
		return nil, err
	}
	if o.Room == nil {
		o.Room = func(int) error { return nil }
	}
	file := unread(r)
	if err := checkSize(file.Size()); err != nil {
		return nil, err
	}
	src := newSource(r, skip)
	var head []line
	for held := 0; len(head) < headLines; {
		l, ok := src.next()
		if !ok {
			break
		}
		head, held = append(head, l), held+len(l.text)
		if err := checkHeld(held); err != nil {
			return nil, err
		}
	}
	if src.err != nil {
		return nil, src.err
	}
	t, err := o.sniff(head)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(skip, func(r [2]int) bool { return r[1] > src.number }) { // a survey knows no line numbers
		if err := t.survey(file); err != nil {
			return nil, err
		}
	}
	c := &collector{table: t}
	for _, l := range head {
		if l.number < t.firstLine {
			continue
		}
		if err := c.add(l); err != nil {
			return nil, err
		}
	}
	if err := c.addRest(src); err != nil {
		return nil, err
	}
	return c.finish(src.skipped)
}

// check returns the ranges of lines to skip.
func (o Options) check() (skip [][2]int, err error) {
	for _, c := range []struct{ flag, value, choices string }{
		{"separator", o.Separator, "comma, semicolon, tab, space, pipe, none"},
		{"decimal", o.Decimal, "point, comma"},
		{"header", o.Header, "yes, no"},
	} {
		if c.value != "" && !slices.Contains(strings.Split(c.choices, ", "), c.value) {
			return nil, fmt.Errorf("--%s %q is not one of %s", c.flag, c.value, c.choices)
		}
	}
	for _, text := range o.Skip {
		from, to, isRange := strings.Cut(text, "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		if err1 != nil || err2 != nil || first < 1 || last < first {
			return nil, fmt.Errorf("--skip %q is neither a line, such as 7, nor a range, such as 1-3", text)
		}
		skip = append(skip, [2]int{first, last})
	}
	return skip, nil
}

var missingTexts = []string{"na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "null", "none", "nil", "missing", `\n`, ".", "-", "--", "–", "—", "?"}

// isMissing reports whether a cell stands for no value.
func (o *Options) isMissing(cell string) bool {
	is := func(text string) bool { return strings.EqualFold(text, cell) }
	return cell == "" || slices.ContainsFunc(missingTexts, is) || slices.ContainsFunc(o.Missing, is)
}

// quote returns the start of a text, for a message.
func quote(text string) string {
	if short := fmt.Sprintf("%.40s", text); short != text {
		text = short + "…"
	}
	return strconv.Quote(text)
}

// A tally counts lines of one kind, and remembers the first.
type tally struct{ count, first int }

func (t *tally) add(line int) { t.join(tally{1, line}) }

func (t *tally) join(later tally) {
	if t.count == 0 {
		t.first = later.first
	}
	t.count += later.count
}

// note appends a sentence such as "skipped 2 empty rows (the first on line 3)".
func (t tally) note(notes []string, verb, noun, rest string) []string {
	switch t.count {
	case 0:
		return notes
	case 1:
		return append(notes, fmt.Sprintf("%s 1 %s%s (line %d)", verb, noun, rest, t.first))
	}
	return append(notes, fmt.Sprintf("%s %d %ss%s (the first on line %d)", verb, t.count, noun, rest, t.first))
}
