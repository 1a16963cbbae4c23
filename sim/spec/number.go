package spec

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// FormatNumber returns the shortest text that ParseNumber reads back as x.
func FormatNumber(x float64) string {
	return strings.Replace(strconv.FormatFloat(x+0, 'g', -1, 64), "e+", "e", 1)
}

// ParseNumber reads a finite number, or a fraction such as -2/5.
func ParseNumber(text string) (float64, error) {
	top, bottom, isFraction := strings.Cut(text, "/")
	x, err := strconv.ParseFloat(strings.TrimSpace(top), 64)
	if err == nil && isFraction {
		var divisor float64
		divisor, err = strconv.ParseFloat(strings.TrimSpace(bottom), 64)
		x /= divisor
	}
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	return x, nil
}

// A List is numbers joined by underscores, since commas part the keys and a shell
// leaves these alone.
type List []float64

func (l List) String() string {
	texts := make([]string, len(l))
	for i, x := range l {
		texts[i] = FormatNumber(x)
	}
	return strings.Join(texts, "_")
}

// ParseList reads a list, such as 0.5_1/3_1/6.
func ParseList(text string) (list List, err error) {
	for part := range strings.SplitSeq(text, "_") {
		x, err := ParseNumber(part)
		if err != nil {
			return nil, err
		}
		list = append(list, x)
	}
	return list, nil
}

func init() {
	Register(func(text string, _ []string) (List, error) { return ParseList(text) })
}
