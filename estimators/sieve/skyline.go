package sieve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A skyline is the lower half of a symmetric matrix. Each row ends on the
// diagonal, and leaves out its leading zeros. Mixtures of bumps need it, since
// their band is wide among the bulk of the data and narrow in the tails.
type skyline [][]float64

func newSkyline(size int, length func(row int) int) skyline {
	a, total := make(skyline, size), 0
	for i := range a {
		total += length(i)
	}
	store := make([]float64, total)
	for i := range a {
		a[i], store = store[:length(i)], store[length(i):]
	}
	return a
}

// newBand returns a matrix with this many diagonals in its lower half.
func newBand(size, diagonals int) skyline {
	return newSkyline(size, func(i int) int { return min(i+1, diagonals) })
}

// first returns the column at which row i begins.
func (a skyline) first(i int) int { return i + 1 - len(a[i]) }

func (a skyline) at(i, j int) *float64 { return &a[i][j-a.first(i)] }

// factor replaces a by its Cholesky factor, and reports whether it has one.
func (a skyline) factor() bool {
	for i, row := range a {
		for k := range row {
			above := a[a.first(i)+k]
			last := len(above) - 1
			shared := min(k, last)
			rest := row[k] - floats.Dot(row[k-shared:k], above[last-shared:last])
			switch {
			case k < len(row)-1:
				row[k] = rest / above[last]
			case rest > 0 && rest <= math.MaxFloat64:
				row[k] = math.Sqrt(rest)
			default:
				return false
			}
		}
	}
	return true
}

// solve replaces b by the solution of the system whose factor is a.
func (a skyline) solve(b []float64) {
	for i, row := range a {
		last := len(row) - 1
		b[i] = (b[i] - floats.Dot(row[:last], b[i-last:i])) / row[last]
	}
	for i, row := range slices.Backward(a) {
		last := len(row) - 1
		b[i] /= row[last]
		for k, v := range row[:last] {
			b[i-last+k] -= v * b[i]
		}
	}
}
