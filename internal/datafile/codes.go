package datafile

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// isCode reports whether v is a number that is often written for a missing
// value: all nines, as in -999 or 999.9, or a fill value of netCDF or float32.
func isCode(v float64) bool {
	size := math.Abs(v)
	if size > 1e36 {
		return math.Abs(size/9.96921e36-1) < 1e-5 || math.Abs(size/math.MaxFloat32-1) < 1e-5
	}
	if -9 < v && v < 99 || math.Mod(size, 10) < 9 {
		return false
	}
	var buffer [64]byte
	return strings.Trim(string(strconv.AppendFloat(buffer[:0], size, 'f', -1, 64)), "9.") == ""
}

// checkCodes refuses a least or greatest value that looks like a code and does
// not belong with the rest: it lies further from them than they are wide, or
// only such codes are negative. -9 and 99 are common as data, and must recur.
func checkCodes(values []float64) error {
	least, greatest := values[0], values[0]
	for _, v := range values {
		if v < least {
			least = v
		} else if v > greatest {
			greatest = v
		}
	}
	if !isCode(least) && !isCode(greatest) {
		return nil
	}
	lo, hi, others := math.Inf(1), math.Inf(-1), 0
	var times [2]int
	for _, v := range values {
		switch {
		case !isCode(v):
			lo, hi, others = min(lo, v), max(hi, v), others+1
		case v == least:
			times[0]++
		case v == greatest:
			times[1]++
		}
	}
	for i, code := range []float64{least, greatest} {
		apart := max(lo-code, code-hi) > hi-lo || code < 0 && lo >= 0
		if times[i] == 0 || others < 3 || !apart || times[i] == 1 && (-99 < code && code < 999) {
			continue
		}
		text := strconv.FormatFloat(code, 'f', -1, 64)
		if math.Abs(code) > 1e21 {
			text = fmt.Sprint(code)
		}
		return fmt.Errorf("%s (%d of the %d values) looks like a code for a missing value, since the data run from %g to %g; leave it out with --missing %[1]s, or keep it with --keep-codes",
			text, times[i], len(values), lo, hi)
	}
	return nil
}
