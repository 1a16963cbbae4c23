package numeric

// Shares returns the weights that the quadratic B-spline gives to the node nearest
// a point and to its two neighbours. The point lies t steps beyond that node.
func Shares(t float64) [3]float64 {
	return [3]float64{(0.5 - t) * (0.5 - t) / 2, 0.75 - t*t, (0.5 + t) * (0.5 + t) / 2}
}
