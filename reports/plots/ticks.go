package plots

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A tick marks a coordinate on an axis. Minor ticks have no label.
type tick struct {
	at    float64
	label Text
}

// ticks returns ticks within the axis. At most n have labels, and those
// ascend. If n ≥ 5, at least two do.
func (a axis) ticks(n int) []tick {
	if a.names != nil {
		var ticks []tick
		for i, name := range slices.Backward(a.names) {
			ticks = append(ticks, tick{-float64(i), Plain(name)})
		}
		return ticks
	}
	if !a.log {
		if a.whole {
			n = min(n, int(min(math.Floor(a.max)-math.Ceil(a.min), 1e9))+1)
		}
		return a.label(evenSteps(a.min, a.max, n), nil)
	}
	round := a.multiples(1, 2, 5)
	if len(round) > n || a.span() >= 2 {
		return a.decades(n)
	}
	if len(round) >= 3 {
		return a.label(round, a.multiples(3, 4, 6, 7, 8, 9))
	}
	// Step in units of the lowest decade, whose value may not be representable.
	exp := math.Floor(a.min)
	steps := evenSteps(math.Pow(10, a.min-exp), math.Pow(10, a.max-exp), n)
	for i := range steps {
		steps[i].exp += int(exp)
	}
	return a.label(steps, nil)
}

// decades returns ticks labelled at powers of ten.
func (a axis) decades(n int) []tick {
	first, last := int(math.Ceil(a.min)), int(math.Floor(a.max))
	stride := 1
	for i := 1; (last-first)/stride >= n; i++ {
		stride = int(roundStep(i).value())
	}
	var ticks []tick
	for exp := first; exp <= last; exp++ {
		if exp%stride == 0 {
			ticks = append(ticks, tick{float64(exp), powerOfTen("", exp)})
		} else if stride <= 5 {
			ticks = append(ticks, tick{at: float64(exp)})
		}
	}
	if stride == 1 {
		ticks = append(ticks, a.label(nil, a.multiples(2, 3, 4, 5, 6, 7, 8, 9))...)
	}
	return ticks
}

// multiples returns the values on a log axis that are one of the digits times
// a power of ten.
func (a axis) multiples(digits ...int64) []decimal {
	var ds []decimal
	for exp := int(math.Floor(a.min)); float64(exp) <= a.max; exp++ {
		for _, m := range digits {
			if d := (decimal{m, exp}); a.min <= d.log() && d.log() <= a.max {
				ds = append(ds, d)
			}
		}
	}
	return ds
}

// label returns ticks at the given values, the major ones in one notation.
func (a axis) label(major, minor []decimal) []tick {
	at, notation := decimal.value, decimal.plain
	if a.log {
		at = decimal.log
	}
	for _, d := range major {
		if d.m != 0 && (d.log() < -4 || d.log() >= 6) {
			notation = decimal.scientific
		}
	}
	var ticks []tick
	for _, d := range major {
		ticks = append(ticks, tick{at(d), notation(d)})
	}
	for _, d := range minor {
		ticks = append(ticks, tick{at: at(d)})
	}
	return ticks
}

// evenSteps returns the multiples in [lo, hi] of the smallest round step that
// has at most n of them.
func evenSteps(lo, hi float64, n int) []decimal {
	for i := 3 * int(math.Floor(math.Log10((hi-lo)/float64(n+1)))); ; i++ {
		step := roundStep(i)
		first, last := math.Ceil(lo/step.value()), math.Floor(hi/step.value())
		if last-first >= float64(n) {
			continue
		}
		var ds []decimal
		for k := int64(first); k <= int64(last); k++ {
			ds = append(ds, decimal{k * step.m, step.exp})
		}
		return ds
	}
}

// roundStep returns the ith of …, 0.5, 1, 2, 5, 10, …, where the 0th is 1.
func roundStep(i int) decimal {
	j := mod(i, 3)
	return decimal{[]int64{1, 2, 5}[j], (i - j) / 3}
}

// A decimal is the number m·10^exp, which prints without rounding error.
type decimal struct {
	m   int64
	exp int
}

func (d decimal) value() float64 { return float64(d.m) * math.Pow10(d.exp) }

// log returns the decimal logarithm of the magnitude.
func (d decimal) log() float64 { return math.Log10(math.Abs(float64(d.m))) + float64(d.exp) }

// plain writes d as in −0.25.
func (d decimal) plain() Text {
	return Plain(minus(strconv.FormatFloat(d.value(), 'f', max(0, -d.exp), 64)))
}

// scientific writes d as in 2.5×10⁻⁷.
func (d decimal) scientific() Text {
	if d.m == 0 {
		return Plain("0")
	}
	shift := len(strconv.FormatInt(max(d.m, -d.m), 10)) - 1
	return powerOfTen(decimal{d.m, -shift}.plain()[0].Text+"×", d.exp+shift)
}

func powerOfTen(factor string, exp int) Text {
	return Text{{Text: factor + "10"}, {Text: minus(strconv.Itoa(exp)), Raised: true}}
}

// minus gives a number a true minus sign.
func minus(s string) string { return strings.Replace(s, "-", "−", 1) }

// mod returns i modulo n in [0, n).
func mod(i, n int) int { return (i%n + n) % n }
