package constrained

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/interior"
	"github.com/ratebench/ratebench/internal/numeric"
)

// shortcut returns the optimum if a special algorithm finds it, or nil. Each
// solves the problem under a part of the constraints, so an answer that meets
// them all is the optimum.
func (a *atoms) shortcut(r region, halves []interior.Affine) []float64 {
	allowed := func(p []float64) bool {
		if p == nil || !(math.Abs(numeric.Sum(p)-1) <= slack) {
			return false
		}
		for _, s := range r.slopes {
			for k, hi := a.indices(s); k+1 < hi; k++ {
				if s.sign*(p[k+1]-p[k]) < 0 {
					return false
				}
			}
		}
		for _, row := range halves {
			size := 0.0
			for k, v := range p {
				size += v * math.Abs(row[k+1])
			}
			if row.At(p) < -slack*size {
				return false
			}
		}
		return r.meetsSmooth(p)
	}
	// Slopes that do not overlap are pooled apart. With none, this leaves f.
	p, next := slices.Clone(a.f), 0
	for _, s := range r.slopes {
		if lo, hi := a.indices(s); lo >= next && hi-lo > 1 {
			pool(p[lo:hi], s.sign)
			next = hi
		}
	}
	if allowed(p) {
		return p
	}
	for _, solve := range r.shortcuts {
		if p := solve(a.f); allowed(p) {
			return p
		}
	}
	for _, row := range halves {
		if p := tilt(a.f, row); allowed(p) {
			return p
		}
	}
	return nil
}

// pool makes p rise (sign 1) or fall (-1), by pooling adjacent violators.
func pool(p []float64, sign float64) {
	type block struct{ total, count float64 }
	var blocks []block
	for _, v := range p {
		b := block{v, 1}
		for len(blocks) > 0 {
			last := blocks[len(blocks)-1]
			if sign*(b.total/b.count-last.total/last.count) >= 0 {
				break
			}
			b, blocks = block{b.total + last.total, b.count + last.count}, blocks[:len(blocks)-1]
		}
		blocks = append(blocks, b)
	}
	for _, b := range blocks {
		for range int(b.count) {
			p[0], p = b.total/b.count, p[1:]
		}
	}
}

// umbrella returns the optimum with its mode at k. Each side is pooled alone, and
// the mode then takes in its higher neighbour for as long as that is above it.
func umbrella(f []float64, k int) []float64 {
	p := slices.Clone(f)
	pool(p[:k], 1)
	pool(p[k+1:], -1)
	for lo, hi, total := k, k+1, p[k]; ; {
		switch level := total / float64(hi-lo); {
		case lo > 0 && p[lo-1] > level && (hi == len(p) || p[lo-1] >= p[hi]):
			total, lo = total+p[lo-1], lo-1
		case hi < len(p) && p[hi] > level:
			total, hi = total+p[hi], hi+1
		default:
			for i := lo; i < hi; i++ {
				p[i] = level
			}
			return p
		}
	}
}

// tilt returns the optimum under Σ pₖgₖ ≥ 0, or nil if f meets that or no law
// meets it strictly. It is pₖ = fₖ/(1 - l·gₖ/max g) for an l in (0, 1]. At l = 1
// the unobserved points where g is greatest share what mass is left.
func tilt(f []float64, row interior.Affine) []float64 {
	g := row[1:]
	top := slices.Max(g)
	if row.At(f) >= 0 || top <= 0 {
		return nil
	}
	p := make([]float64, len(f))
	mean := func(l float64) (total float64) {
		for k, v := range f {
			if v > 0 {
				p[k] = v / (1 - l*(g[k]/top))
				total += p[k] * (g[k] / top)
			}
		}
		return total
	}
	var tops, observed float64
	for k, v := range g {
		if v == top {
			tops, observed = tops+1, observed+f[k]
		}
	}
	// No mass exceeds 1, so the root is at most 1 - observed.
	last := 1 - observed/2
	if atLast := mean(last); atLast > 0 {
		mean(numeric.Root(mean, 0, last, mean(0), atLast, 1e-16))
		return p
	} else if observed > 0 {
		return nil
	}
	rest := max(1-numeric.Sum(p), 0) / tops
	for k, v := range g {
		if v == top {
			p[k] = rest
		}
	}
	return p
}

// shrink returns the optimum under KL(p0, p) ≤ radius: the mixture of f and p0
// that has the least of p0.
func shrink(f, p0 []float64, radius float64) []float64 {
	over := func(logT float64) float64 {
		t, total := math.Exp(logT), -radius
		for k, v := range p0 {
			if v > 0 {
				total += v * math.Log(v/((1-t)*f[k]+t*v))
			}
		}
		return total
	}
	logT := -600.0
	if least := over(logT); least > 0 {
		logT = numeric.Root(over, logT, 0, least, -radius, 1e-15)
	}
	return mix(f, p0, math.Exp(logT))
}

// clip returns the optimum under |pₖ - p0ₖ| ≤ radius: a multiple of f, clipped
// to the box. What the observed points cannot hold, the others share.
func clip(f, p0 []float64, radius float64) []float64 {
	p := make([]float64, len(f))
	total := func(c, share float64) (total float64) {
		for k, v := range f {
			lo, hi := max(p0[k]-radius, 0), p0[k]+radius
			if p[k] = lo + share*(hi-lo); v > 0 {
				p[k] = min(max(c*v, lo), hi)
			}
			total += p[k]
		}
		return total
	}
	const huge = math.MaxFloat64
	if least := total(huge, 0); least < 1 {
		total(huge, (1-least)/(total(huge, 1)-least))
	} else {
		total(numeric.Threshold(0, huge, func(c float64) bool { return total(c, 0) >= 1 }), 0)
	}
	return p
}
