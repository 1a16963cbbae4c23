package tables

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/reports"
)

// A figure is a number with its uncertainty, and what a reader must know of it.
type figure struct {
	value, se string
	low, high string
	power     int // of ten, by which value and se are multiplied

	best, median, doubtful bool
	lacking                int // fits that failed or are missing
}

func estimateFigure(e reports.Estimate) figure {
	switch {
	case math.IsNaN(e.Value):
		return figure{value: "-"}
	case math.IsInf(e.Value, 0):
		return figure{value: numbers(e.Value)[0]}
	case !(e.SE > 1e-9*math.Abs(e.Value)) || math.IsInf(e.SE, 0):
		return figure{value: strconv.FormatFloat(e.Value, 'g', 6, 64)}
	}
	f, decimals := figure{}, decimalsFor(e.SE)
	if size := max(math.Abs(e.Value), e.SE); size < 1e-4 || decimals < 0 {
		f.power = int(math.Floor(math.Log10(size)))
	}
	unit := math.Pow10(f.power)
	f.value, f.se = fixed(e.Value/unit, decimals+f.power), fixed(e.SE/unit, decimals+f.power)
	return f
}

// decimalsFor returns the decimals that show two digits of a positive uncertainty.
func decimalsFor(uncertainty float64) int { return 1 - int(math.Floor(math.Log10(uncertainty/0.995))) }

func fixed(x float64, decimals int) string {
	return strings.TrimPrefix(strconv.FormatFloat(x, 'f', max(decimals, 0), 64), "+")
}

func ratioFigure(r reports.Ratio) figure {
	reach := (r.High - r.Low) / 2
	write := func(x float64) string { return strings.TrimPrefix(strconv.FormatFloat(x, 'g', 3, 64), "+") }
	switch {
	case math.IsNaN(r.Value):
		return figure{value: "-"}
	case reach == 0 || math.IsNaN(reach):
		return figure{value: write(r.Value)}
	case r.Value > 0.01 && r.High < 1e5:
		write = func(x float64) string { return fixed(x, min(decimalsFor(reach), 4)) }
	}
	return figure{value: write(r.Value), low: write(r.Low), high: write(r.High)}
}

// duration writes a time to two or three digits.
func duration(seconds float64) string {
	if !(seconds > 0) {
		return "-"
	}
	unit := min(max(-int(math.Floor(math.Log10(seconds)/3)), 0), 2)
	size := seconds * math.Pow10(3*unit)
	return fixed(size, decimalsFor(size)) + []string{" s", " ms", " µs"}[unit]
}

func (f figure) String() string {
	text := f.value
	switch {
	case f.power != 0:
		text = fmt.Sprintf("(%s ± %s)e%d", f.value, f.se, f.power)
	case f.se != "":
		text += " ± " + f.se
	case f.low != "":
		text += " (" + f.low + ", " + f.high + ")"
	}
	if f.median {
		text = "† " + text
	}
	if f.doubtful {
		text = "(?) " + text
	}
	if f.best {
		text = bestMark + text
	}
	if f.lacking > 0 {
		text += fmt.Sprintf(" [%d]", f.lacking)
	}
	return text
}

const (
	bestMark  = "* "
	bestWords = "not distinguishable from the best on the same samples, at 95% jointly over the estimators"
)

// legend explains the marks that lines have. best is what marks the best set.
func legend(lines []line, best string) (words string) {
	for _, mark := range []struct {
		has   func(figure) bool
		words string
	}{
		{func(f figure) bool { return f.best }, best + ": " + bestWords},
		{func(f figure) bool { return f.median }, "†: the median absolute error, since a mean is infinite or too heavy-tailed"},
		{func(f figure) bool { return f.doubtful }, "(?): its uncertainty cannot be trusted"},
		{func(f figure) bool { return f.lacking > 0 }, "[k]: k fits failed or are missing, and are left out; each two estimators are compared on the samples that both fitted"},
	} {
		if slices.ContainsFunc(lines, func(l line) bool { return slices.ContainsFunc(l.figures, mark.has) }) {
			words += " " + mark.words + "."
		}
	}
	return words
}
