package metrics

import "math"

// A loss is the integrand of a distance, as a function of the true density f
// and the estimate g at a point.
type loss int

const (
	absolute loss = iota
	squared
	hellinger

	// The divergences take log densities, since their far tails matter.
	forwardKL
	reverseKL
	forwardPearson
	reversePearson
)

func (l loss) takesLogs() bool { return l >= forwardKL }

func (l loss) needsNonnegative() bool { return l >= hellinger }

// isMassWhereEmpty reports whether the loss is f wherever g is zero.
func (l loss) isMassWhereEmpty() bool {
	return l == absolute || l == hellinger || l == reverseKL || l == reversePearson
}

// encode turns a density into an argument of at.
func (l loss) encode(density float64) float64 {
	if l.takesLogs() {
		return math.Log(density)
	}
	return density
}

func (l loss) at(f, g float64) float64 {
	if l == absolute {
		return math.Abs(g - f) // apart, so that this case inlines
	}
	return l.other(f, g)
}

func (l loss) other(f, g float64) float64 {
	switch l {
	case squared:
		return (g - f) * (g - f)
	case hellinger:
		d := math.Sqrt(g) - math.Sqrt(f)
		return d * d
	case forwardKL:
		return kl(f, g)
	case reverseKL:
		return kl(g, f)
	case forwardPearson:
		return pearson(f, g)
	}
	return pearson(g, f)
}

// kl returns p log(p/q) + q - p from the logarithms of p and q.
func kl(p, q float64) float64 {
	switch d := p - q; {
	case math.IsInf(p, -1):
		return math.Exp(q)
	case math.IsInf(q, -1):
		return math.Inf(1)
	case math.Abs(d) < 1:
		return math.Exp(p) * (d + math.Expm1(-d))
	default:
		return math.Exp(p)*(d-1) + math.Exp(q)
	}
}

// pearson returns (p-q)²/q from the logarithms of p and q.
func pearson(p, q float64) float64 {
	switch d := p - q; {
	case math.IsInf(p, -1):
		return math.Exp(q)
	case d > 0:
		e := math.Expm1(-d)
		return math.Exp(p+d) * e * e
	default:
		e := math.Expm1(d)
		return math.Exp(q) * e * e
	}
}

// growth returns p if the loss grows like f^p, faster than f itself, as x nears
// a point where f behaves like distance^order. Otherwise it returns 0.
func (l loss) growth(order float64) float64 {
	switch {
	case order < 0 && (l == squared || l == forwardPearson):
		return 2
	case order > 0 && l == reversePearson:
		return -1
	}
	return 0
}

// diverges reports whether the loss has no finite integral near such a point,
// given a bounded, positive g.
func (l loss) diverges(order float64) bool {
	if l == forwardKL {
		return order <= -1+orderTolerance
	}
	return l.growth(order)*order <= -1+orderTolerance
}
