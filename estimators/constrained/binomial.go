package constrained

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/ratebench/ratebench/internal/interior"
	"github.com/ratebench/ratebench/internal/numeric"
)

func logChoose(trials, k int) float64 {
	return combin.LogGeneralizedBinomial(float64(trials), float64(k))
}

func binomialLaw(trials int, p float64) marginal {
	law := make(marginal, trials+1)
	for k := range law {
		law[k] = math.Exp(logChoose(trials, k)) * math.Pow(p, float64(k)) * math.Pow(1-p, float64(trials-k))
	}
	return law
}

func logistic(t float64) float64 { return 1 / (1 + math.Exp(-t)) }

// A ball holds the laws p with KL(prior, p) ≤ radius.
type ball struct {
	prior  []float64
	radius float64
}

// solveInLogs fits binomial marginals. The problem is convex in their logits and
// the logarithms of the cells that matter, if each line may hold less than its
// probability. What is left over is handed out afterwards, and can only help.
func (g grid) solveInLogs(a *atoms, balls []ball) (solution, error) {
	const farthestLogit = 30
	var cells []int // the variables are the two logits, and then these
	p := &interior.Problem{Start: []float64{0, 0}, Cost: []float64{0, 0}}
	laws := g.laws(p.Start)
	for cell, f := range a.f {
		independent := laws[0][g.line(0, cell)] * laws[1][g.line(1, cell)]
		inPrior := slices.ContainsFunc(balls, func(b ball) bool { return b.prior[cell] > 0 })
		switch {
		case independent == 0 && inPrior:
			return solution{}, ErrInfeasible
		case independent == 0 && f > 0:
			return solution{}, ErrNoInterior
		case inPrior || f > 0:
			cells, p.Start, p.Cost = append(cells, cell), append(p.Start, math.Log(independent)-1), append(p.Cost, -f)
		}
	}
	var r region
	for axis := range 2 {
		for _, sign := range []float64{1, -1} {
			row := make(interior.Affine, len(p.Start)+1)
			row[0], row[axis+1] = farthestLogit, sign
			r.rows = append(r.rows, row)
		}
		if g.known[axis] == nil && !g.binomial[axis] {
			continue
		}
		for i := range g.size[axis] {
			var members []int
			for v, cell := range cells {
				if g.line(axis, cell) == i {
					members = append(members, v+2)
				}
			}
			if members != nil {
				p.Smooth = append(p.Smooth, g.room(axis, i, members))
			}
		}
	}
	for _, b := range balls {
		row := make(interior.Affine, len(p.Start)+1)
		row[0] = b.radius
		for v, cell := range cells {
			if p0 := b.prior[cell]; p0 > 0 {
				row[0], row[v+3] = row[0]-p0*math.Log(p0), p0
			}
		}
		r.rows = append(r.rows, row)
	}
	s, err := a.solver.run(p, r)
	if err != nil {
		return s, err
	}
	table := make([]float64, len(a.f))
	for v, cell := range cells {
		table[cell] = math.Exp(s.u[v+2])
	}
	left := g.laws(s.u)
	for axis, law := range left {
		if g.known[axis] == nil && !g.binomial[axis] {
			continue
		}
		for i, used := range g.totals(axis, table) {
			law[i] = max(law[i]-used, 0)
		}
	}
	if first, second := numeric.Sum(left[0]), numeric.Sum(left[1]); min(first, second) > 0 {
		for cell := range table {
			table[cell] += left[0][g.line(0, cell)] * left[1][g.line(1, cell)] / max(first, second)
		}
	}
	s.u = scaled(table, 1/numeric.Sum(table))
	s.loglik = a.loglik(s.u)
	return s, nil
}

// laws returns the marginals at these logits. One that is free is uniform.
func (g grid) laws(logits []float64) (laws [2]marginal) {
	for axis, size := range g.size {
		switch {
		case g.binomial[axis]:
			laws[axis] = binomialLaw(size-1, logistic(logits[axis]))
		case g.known[axis] != nil:
			laws[axis] = slices.Clone(g.known[axis])
		default:
			laws[axis] = slices.Repeat([]float64{1 / float64(size)}, size)
		}
	}
	return laws
}

// room returns the logarithm of line i's probability over the mass of its members.
func (g grid) room(axis, i int, members []int) interior.Concave {
	var constant, trials, successes float64
	if g.binomial[axis] {
		constant, trials, successes = logChoose(g.size[axis]-1, i), float64(g.size[axis]-1), float64(i)
	} else {
		constant = math.Log(g.known[axis][i])
	}
	shares := make([]float64, len(members))
	return func(u, gradient []float64, z float64, curvature interior.Symmetric) float64 {
		top, t := math.Inf(-1), u[axis]
		for _, v := range members {
			top = max(top, u[v])
		}
		for k, v := range members {
			shares[k] = math.Exp(u[v] - top)
		}
		total := numeric.Sum(shares)
		if gradient != nil {
			gradient[axis] += successes - trials*logistic(t)
			curvature.Add(axis, axis, z*trials*logistic(t)*logistic(-t))
			for k, v := range members {
				share := shares[k] / total
				gradient[v] -= share
				curvature.Add(v, v, z*share)
				for l, w := range members[:k+1] {
					curvature.Add(v, w, -z*share*shares[l]/total)
				}
			}
		}
		return constant + successes*t - trials*(max(t, 0)+math.Log1p(math.Exp(-math.Abs(t)))) - top - math.Log(total)
	}
}
