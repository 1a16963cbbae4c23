package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/runners"
)

// parseSizes reads sizes and ranges, separated by commas. A range FROM..TO
// doubles, or with xK multiplies by K, as far as TO.
func parseSizes(text string) ([]int, error) {
	var sizes []int
	for item := range strings.SplitSeq(text, ",") {
		first, last, isRange := strings.Cut(item, "..")
		last, times, hasFactor := strings.Cut(last, "x")
		if !isRange {
			last = first
		}
		from, err := parseSize(first)
		if err != nil {
			return nil, err
		}
		to, err := parseSize(last)
		if err != nil {
			return nil, err
		}
		if to < from {
			return nil, fmt.Errorf("the range is reversed: %.0f is above %.0f", from, to)
		}
		factor := 2.0
		if hasFactor {
			if factor, err = strconv.ParseFloat(times, 64); err != nil || !(factor >= 1.01) {
				return nil, fmt.Errorf("the factor %q is not a number of at least 1.01", times)
			}
		}
		previous := 0.0
		for n := from; math.Round(n) <= to; n *= factor {
			if math.Round(n) > previous {
				previous = math.Round(n)
				sizes = append(sizes, int(previous))
			}
		}
		if len(sizes) > runners.MaxSizes {
			return nil, fmt.Errorf("there are over %d sizes", runners.MaxSizes)
		}
	}
	return sizes, nil
}

func parseSize(text string) (float64, error) {
	n, err := parseWhole(text)
	switch {
	case err != nil:
		return 0, err
	case n < 1:
		return 0, fmt.Errorf("a sample size must be at least 1, not %s", text)
	case n > largestWhole:
		return 0, fmt.Errorf("n = %s does not fit in memory", text)
	}
	return n, nil
}

// largestWhole is as far as a float64 holds every whole number.
const largestWhole = 1 << 53

// parseWhole reads a whole number such as 1000, 1e3 or 2^10.
func parseWhole(text string) (float64, error) {
	base, exponent, isPower := strings.Cut(strings.TrimSpace(text), "^")
	n, err := strconv.ParseFloat(base, 64)
	if isPower && err == nil {
		var power float64
		power, err = strconv.ParseFloat(exponent, 64)
		n = math.Pow(n, power)
	}
	if err != nil || n != math.Floor(n) {
		return 0, fmt.Errorf("%q is not a whole number such as 1000, 1e3 or 2^10", text)
	}
	return n, nil
}

// A count is the value of a flag that takes a whole number, written as a size is.
type count int

func (*count) Type() string     { return "int" }
func (c *count) String() string { return strconv.Itoa(int(*c)) }

func (c *count) Set(text string) error {
	n, err := parseWhole(text)
	if math.Abs(n) > largestWhole {
		return errors.New("it is too large")
	}
	*c = count(n)
	return err
}
