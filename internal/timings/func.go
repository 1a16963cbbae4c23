//go:build unix

package main

import (
	"math"
	"runtime"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// timeFunc times a user's estimator from the draw to its L1 error. The user's
// own code is timed apart, on the same samples and points, and taken off.
func timeFunc() []tables.Table {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	t := newTable("A sim.Func on the normal at n = 1000, with l1, in µs a fit", 1, "The user's estimator", "In all", "Its own code", "Beyond it", "Points asked")
	for _, user := range []struct {
		name       string
		replicates int
		fit        func(x []float64) func(float64) float64
	}{{"normal fit", 4000, normalFit}, {"histogram", 1000, histogramFit}, {"Gaussian kernel on a grid", 1000, gridFit}} {
		model := sim.Model{Truth: truths.Normal(0, 1)}
		score, err := metrics.L1.For(model.Truth)
		check(err)
		var (
			s              sim.Sample
			values, points []float64
			whole, own     time.Duration
			asked          int
		)
		estimator := sim.Func(user.name, func(x []float64) (func(float64) float64, error) {
			density := user.fit(x)
			return func(x float64) float64 {
				points = append(points, x)
				return density(x)
			}, nil
		})
		for replicate := 1; replicate <= user.replicates; replicate++ {
			points = points[:0]
			start := cpu()
			check(s.Redraw(model, sim.Key{Seed: *seed, N: 1000, Replicate: replicate}))
			estimate, err := estimator.Fit(&s)
			check(err)
			_, err = score(estimate, &s)
			check(err)
			whole += cpu() - start

			values, err = s.Values(values)
			check(err)
			start = cpu()
			density := user.fit(values)
			for _, x := range points {
				density(x)
			}
			own += cpu() - start
			asked += len(points)
		}
		each := func(d time.Duration) string { return digits(1e6 * d.Seconds() / float64(user.replicates)) }
		t.Rows = append(t.Rows, []string{user.name, each(whole), each(own), each(whole - own), digits(float64(asked) / float64(user.replicates))})
	}
	return []tables.Table{t}
}

func normalFit(x []float64) func(float64) float64 {
	mean, sd := stat.MeanStdDev(x, nil)
	return func(x float64) float64 {
		z := (x - mean) / sd
		return math.Exp(-z*z/2) / (sd * math.Sqrt2 * math.SqrtPi)
	}
}

// histogramFit has jumps, which the integral must find.
func histogramFit(x []float64) func(float64) float64 {
	const width = 0.35
	heights := map[float64]float64{}
	for _, v := range x {
		heights[math.Floor(v/width)] += 1 / (width * float64(len(x)))
	}
	return func(x float64) float64 { return heights[math.Floor(x/width)] }
}

// gridFit is a binned kernel estimate.
func gridFit(x []float64) func(float64) float64 {
	const h, step = 0.25, 0.125
	var weights [128]float64
	for _, v := range x {
		weights[int(math.Round(v/step))+len(weights)/2] += 1 / (float64(len(x)) * h * math.Sqrt2 * math.SqrtPi)
	}
	return func(x float64) (sum float64) {
		for k, w := range weights {
			if u := (x - float64(k-len(weights)/2)*step) / h; w > 0 && math.Abs(u) < 8 {
				sum += w * math.Exp(-u*u/2)
			}
		}
		return sum
	}
}
