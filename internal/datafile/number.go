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

// A notation is what a number shows of the decimal mark.
type notation int

const (
	bare         notation = iota // 12
	point                        // 1.5
	comma                        // 1,5
	pointOrGroup                 // 1.234, read with a decimal mark until more is known
	commaOrGroup                 // 1,234, likewise
	groupedPoint                 // 1,234.5 or 1,234,567
	groupedComma                 // 1.234,5 or 1.234.567
	notations
)

// parse reads a finite decimal number in any notation.
func parse(cell string) (v float64, n notation, ok bool) {
	if cell == "" || cell[0] > '9' && cell[0] < 0x80 {
		return 0, bare, false
	}
	if v, n, ok = parsePlain(cell); ok {
		return v, n, true
	}
	if rest, negative := strings.CutPrefix(cell, "−"); negative && !strings.HasPrefix(rest, "−") {
		return parse("-" + rest)
	}
	return parseGrouped(cell)
}

// parsePlain reads a number with at most one mark.
func parsePlain(cell string) (v float64, n notation, ok bool) {
	sign := 0
	if cell[0] == '-' || cell[0] == '+' {
		sign = 1
	}
	mark := sign
	for mark < len(cell) && cell[mark]-'0' <= 9 {
		mark++
	}
	switch {
	case mark == len(cell) || cell[mark]|0x20 == 'e':
	case cell[mark] == '.':
		n = point
	case cell[mark] == ',' && 0 < mark && mark < len(cell)-1:
		n = comma
	default: // Inf, NaN and 0x1p3 too, which ParseFloat takes
		return 0, bare, false
	}
	if n != bare {
		v, ok = parseDecimal(cell[sign:], mark-sign)
	}
	if !ok {
		var err error
		if v, err = strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err != nil || strings.Contains(cell, "_") {
			return 0, bare, false
		}
	} else if cell[0] == '-' {
		v = -v
	}
	if n != bare && mark == len(cell)-4 && isDigits(cell[mark+1:]) && isLeadingGroup(cell[:mark]) {
		n += pointOrGroup - point
	}
	return v, n, true
}

// parseGrouped reads a number whose digits are set in threes.
func parseGrouped(cell string) (v float64, n notation, ok bool) {
	at := strings.IndexAny(cell, ".,'’ \u00a0\u2009\u202f")
	if at < 0 || !isLeadingGroup(cell[:at]) {
		return 0, bare, false
	}
	digits, rest := cell[:at], cell[at:]
	sep := string([]rune(rest[:min(len(rest), 3)])[0])
	for strings.HasPrefix(rest, sep) && len(rest) >= len(sep)+3 && isDigits(rest[len(sep):len(sep)+3]) {
		digits, rest = digits+rest[len(sep):len(sep)+3], rest[len(sep)+3:]
		if len(digits) > 30 {
			return 0, bare, false
		}
	}
	if rest != "" {
		if n = point; rest[0] == ',' {
			n = comma
		}
		if len(digits) == at || rest[:1] == sep || rest[0] != '.' && rest[0] != ',' || !isDigits(rest[1:]) {
			return 0, bare, false
		}
		digits += "." + rest[1:]
	}
	switch sep {
	case ",":
		n = groupedPoint
	case ".":
		n = groupedComma
	}
	v, err := strconv.ParseFloat(digits, 64)
	return v, n, err == nil
}

func isDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

func isLeadingGroup(s string) bool {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		s = s[1:]
	}
	return len(s) <= 3 && isDigits(s) && s[0] != '0'
}

func isNumber(cell string) bool {
	_, _, ok := parse(cell)
	return ok
}

var infinite = regexp.MustCompile(`(?i)^[-+−]?(inf|infinity|∞|[\d.,]+e\+?\d{3,})$`)

// isQuantity reports whether a cell is a number, but perhaps for a sign such as
// %, $ or <. A column of these competes to be read, and then fails aloud.
func isQuantity(cell string) bool {
	return infinite.MatchString(cell) || isNumber(strings.TrimFunc(cell, func(r rune) bool {
		return unicode.In(r, unicode.Sc, unicode.Zs) || strings.ContainsRune("%‰()<>≤≥~*°-", r)
	}))
}

// A reading is the values of a column, with what they show of its notation.
type reading struct {
	earlier  [][]float64 // blocks of values, which settle puts before the rest
	before   int         // how many values they hold
	values   []float64
	first    [notations]line  // the first cell in each notation
	unsure   [notations][]int // the indices of values that may be a thousand times larger
	hundreds bool             // whether a value without a mark has three digits
}

func (r *reading) add(v float64, n notation, cell line) {
	if r.first[n].number == 0 {
		r.first[n] = cell
	}
	switch n {
	case bare:
		r.hundreds = r.hundreds || math.Abs(v) >= 100 && math.Abs(v) < 1000
	case pointOrGroup, commaOrGroup:
		r.unsure[n] = append(r.unsure[n], r.before+len(r.values))
	}
	r.values = append(r.values, v)
}

// join appends the reading that follows r in the file.
func (r *reading) join(next *reading) {
	for n, cell := range next.first {
		if r.first[n].number == 0 {
			r.first[n] = cell
		}
		for _, i := range next.unsure[n] {
			r.unsure[n] = append(r.unsure[n], r.before+len(r.values)+i)
		}
	}
	r.hundreds = r.hundreds || next.hundreds
	r.earlier = append(r.earlier, r.values, next.values)
	r.before, r.values = r.before+len(r.values)+len(next.values), nil
}

// settle decides what the marks mean, given the option --decimal. If doubt is
// set, the file gives reason to think that a point may separate thousands.
func (r *reading) settle(decimal string, doubt bool) error {
	r.values, r.earlier = slices.Concat(append(r.earlier, r.values)...), nil
	seen := func(ns ...notation) (cell line, ok bool) {
		for _, n := range ns {
			if r.first[n].number > 0 {
				return r.first[n], true
			}
		}
		return line{}, false
	}
	p, hasPoint := seen(point, groupedPoint)
	c, hasComma := seen(comma, groupedComma)
	switch {
	case decimal == "point" && hasComma:
		return fmt.Errorf("line %d: %s is not a number with a decimal point, as --decimal says", c.number, quote(c.text))
	case decimal == "comma" && hasPoint:
		return fmt.Errorf("line %d: %s is not a number with a decimal comma, as --decimal says", p.number, quote(p.text))
	case hasPoint && hasComma:
		return fmt.Errorf("line %d has a decimal point (%s) and line %d a decimal comma (%s); write them alike, or leave one out with --skip",
			p.number, quote(p.text), c.number, quote(c.text))
	}
	for _, m := range []struct {
		unsure, grouped notation
		mark, other     string
		isDecimal       bool
	}{
		{pointOrGroup, groupedComma, "point", "comma", hasPoint || !hasComma && !doubt && !r.hundreds},
		{commaOrGroup, groupedPoint, "comma", "point", hasComma},
	} {
		cell, unsure := seen(m.unsure)
		_, grouped := seen(m.grouped)
		switch {
		case !unsure || decimal == m.mark:
		case decimal == m.other || grouped:
			for _, i := range r.unsure[m.unsure] {
				r.values[i] = math.Round(r.values[i] * 1000)
			}
		case !m.isDecimal:
			return fmt.Errorf("line %d: %s is ambiguous: its %s may be a decimal mark (--decimal %[3]s) or separate thousands (--decimal %s)",
				cell.number, quote(cell.text), m.mark, m.other)
		}
	}
	return nil
}
