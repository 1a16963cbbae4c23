package kernel

import (
	"math"

	"github.com/ratebench/ratebench/internal/piecewise"
)

// This file has what the linear boundary kernel needs of each kernel K: its
// partial moments, and the tilted sum of uK(u)/h over u = (x - X_i)/h.

func gaussianMoments(u float64) [3]float64 {
	const peak = 1 / (math.Sqrt2 * math.SqrtPi)
	u = min(max(u, -40), 40)
	mass, drop := math.Erf(u/math.Sqrt2)/2, math.Expm1(-u*u/2)
	return [3]float64{mass, -peak * drop, mass - u*peak*(1+drop)}
}

func tiltedGaussian(e *estimate, _ bounds) func(float64) float64 {
	const reach = 9 // beyond it uK(u) is below 1e-17
	s := e.sum.(*gaussianSum)
	return func(x float64) (total float64) {
		for k, to := s.near.around(x, (reach+0.5)*s.h); k < to; k++ {
			b := &s.blocks[k]
			if b.series == nil {
				b.expand(s.h)
			}
			// uK(u) is -K'(u), so this is minus the slope of the block's sum.
			d, value, slope := (x-b.centre())/s.h, 0.0, 0.0
			for j := terms - 1; j >= 0; j-- {
				value, slope = value*d+b.series[j], slope*d+value
			}
			total += (d*value - slope) * math.Exp(-d*d/2)
		}
		return total / (sqrt2Pi * s.h)
	}
}

func laplaceMoments(u float64) [3]float64 {
	a := min(math.Abs(u), 800)
	mass := -math.Expm1(-a) / 2
	height := 0.5 - mass
	first := mass - a*height
	return [3]float64{math.Copysign(mass, u), first, math.Copysign(2*first-a*a*height, u)}
}

func tiltedLaplace(e *estimate, _ bounds) func(float64) float64 {
	// These are as the sum's left and right, with each term times its distance.
	s := e.sum.(*laplaceSum)
	n := len(s.x)
	left, right := make([]float64, n), make([]float64, n)
	carry := func(tilted, plain, gap float64) float64 {
		d := min(gap/s.h, 800)
		return (tilted + d*plain) * math.Exp(-d)
	}
	for i, j := 1, n-2; i < n; i, j = i+1, j-1 {
		left[i] = carry(left[i-1], s.left[i-1], s.x[i]-s.x[i-1])
		right[j] = carry(right[j+1], s.right[j+1], s.x[j+1]-s.x[j])
	}
	i := 0
	return func(x float64) (total float64) {
		i = piecewise.Search(s.x, x, i)
		if i > 0 {
			total += carry(left[i-1], s.left[i-1], x-s.x[i-1])
		}
		if i < n {
			total -= carry(right[i], s.right[i], s.x[i]-x)
		}
		return total / (2 * s.h)
	}
}

// A parabola is the kernel a + bu² for |u| up to radius.
type parabola struct{ radius, a, b float64 }

func (p parabola) moments(u float64) [3]float64 {
	u = min(max(u, -p.radius), p.radius)
	v := u * u
	return [3]float64{u * (p.a + p.b*v/3), v * (p.a/2 + p.b*v/4), u * v * (p.a/3 + p.b*v/5)}
}

// tilted serves only points within the kernel's radius of an end. It keeps
// running sums of the powers of the distances from that end.
func (p parabola) tilted(e *estimate, b bounds) func(float64) float64 {
	fromEnd := func(end float64) func(float64) float64 {
		if math.IsInf(end, 0) {
			return nil
		}
		from, to := (&window{x: e.sorted}).around(end, 3*p.radius*e.h)
		near := e.sorted[from:to]
		before := make([][3]float64, len(near)+1)
		for i, v := range near {
			t := (v - end) / e.h
			before[i+1] = [3]float64{before[i][0] + t, before[i][1] + t*t, before[i][2] + t*t*t}
		}
		w := window{x: near}
		return func(x float64) float64 {
			from, to := w.around(x, p.radius*e.h)
			d, count := (x-end)/e.h, float64(to-from)
			t1, t2, t3 := before[to][0]-before[from][0], before[to][1]-before[from][1], before[to][2]-before[from][2]
			return (p.a*(count*d-t1) + p.b*(((count*d-3*t1)*d+3*t2)*d-t3)) / e.h
		}
	}
	lower, upper := fromEnd(b.lo), fromEnd(b.hi)
	return func(x float64) float64 {
		if x-b.lo < b.hi-x {
			return lower(x)
		}
		return upper(x)
	}
}
