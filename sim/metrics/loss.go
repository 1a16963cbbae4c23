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

// isSteepWhere reports whether g is so near zero, beside its usual level, that
// the loss may rise like a root of the distance.
func (l loss) isSteepWhere(g, usual float64) bool {
	return l == hellinger && g < 1e-6*usual || l.takesLogs() && g < usual-14
}

// encode turns a density into an argument of at.
func (l loss) encode(density float64) float64 {
	if l.takesLogs() {
		return math.Log(density)
	}
	return density
}

// decode undoes encode.
func (l loss) decode(v float64) float64 {
	if l.takesLogs() {
		return math.Exp(v)
	}
	return v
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
	}
	return l.divergence(f, g, math.Exp(f), math.Exp(g))
}

// divergence takes both densities, after their logarithms.
func (l loss) divergence(logP, logQ, p, q float64) float64 {
	if l == reverseKL || l == reversePearson {
		logP, logQ, p, q = logQ, logP, q, p
	}
	// Series in d take over where p and q would cancel.
	switch d, kl := logP-logQ, l == forwardKL || l == reverseKL; {
	case logP < -math.MaxFloat64:
		return q
	case logQ < -math.MaxFloat64:
		return math.Inf(1)
	case kl && math.Abs(d) < 0.01:
		return p * d * d * (1.0/2 - d*(1.0/6-d*(1.0/24-d*(1.0/120))))
	case kl:
		return p*(d-1) + q
	case math.Abs(d) < 0.01:
		d *= 1 + d*(1.0/2+d*(1.0/6+d*(1.0/24)))
		return q * d * d
	case d < 0 && q < 1e-150:
		return q * math.Expm1(d) * math.Expm1(d)
	case q < 1e-150:
		return math.Exp(logP+d) * math.Expm1(-d) * math.Expm1(-d)
	}
	return (p - q) / q * (p - q)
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
