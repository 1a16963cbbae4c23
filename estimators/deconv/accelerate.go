package deconv

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/vec"
)

// An update is one step T of an iterative estimator. It sets next to Tp, and
// returns the objective at p, or NaN if the estimator has none.
type update func(next, p, logP []float64) (objective float64)

const (
	// floor is the least mass, which keeps logarithms finite.
	floor = 1e-200

	memory = 10

	// finalTolerance is the loosest for a fit that is returned.
	finalTolerance = 1e-8

	// A solver stops at maxUpdates, or sooner if their multiplications reach maxEffort.
	maxUpdates = 10000
	maxEffort  = 1 << 36
)

// updatesAllowed returns the iteration cap.
func (pr *problem) updatesAllowed() int {
	return int(min(maxUpdates, maxEffort/(2*pr.work+500*float64(pr.size))))
}

var arenas = sync.Pool{New: func() any { return new([]float64) }}

// converge replaces p by the fixed point of T, and returns the updates taken.
// It stops when one moves p by less than tol in L1, and p has settled.
//
// It is Anderson's acceleration of log p, with residuals √Tp - √p. A leap that
// raises the objective, or else doubles the residual, is taken back.
func converge(T update, p []float64, tol float64, limit int) (updates int, err error) {
	n := len(p)
	arena := arenas.Get().(*[]float64)
	defer arenas.Put(arena)
	*arena = slices.Grow((*arena)[:0], (2*memory+7)*n)
	free := (*arena)[:cap(*arena)]
	vector := func() (v []float64) {
		v, free = free[:n:n], free[n:]
		return v
	}
	logP, next, logNext, residual := vector(), vector(), vector(), vector()
	kept, logKept, keptResidual := vector(), vector(), vector() // of the last accepted update
	var past history
	for k := range memory {
		past.residuals[k], past.logs[k] = vector(), vector()
	}
	vec.Log(logP, p)

	var keptObjective, keptMove float64
	leapt, pause, failures := false, 0, 0
	leastMove, leastAt, stalls := math.Inf(1), 0, 0
	for updates = 1; updates <= limit; updates++ {
		objective, move := T(next, p, logP), 0.0
		for i, v := range next {
			if v < floor {
				next[i] = floor
			}
			move += math.Abs(next[i] - p[i])
		}
		if move < tol && (tol > finalTolerance || isSettled(next, p, move/tol, updates)) {
			copy(p, next)
			return updates, nil
		}
		if leapt && (objective > keptObjective+1e-13 || math.IsNaN(objective) && move > 2*keptMove || math.IsNaN(move)) {
			copy(p, kept)
			copy(logP, logKept)
			// Plain steps always get on, so take more of them while leaps keep failing.
			failures++
			past.size, past.head, leapt, pause = 0, 0, false, failures/4
			continue
		}
		if math.IsNaN(move) {
			return updates, fmt.Errorf("the iteration broke down at step %d", updates)
		}
		vec.Log(logNext, next)
		for i, v := range next {
			residual[i] = math.Sqrt(v) - math.Sqrt(p[i])
		}
		if updates > 1 {
			past.add(residual, keptResidual, logNext, logKept)
		}
		keptObjective, keptMove = objective, move
		kept, next, logKept, logNext, keptResidual, residual = next, kept, logNext, logKept, residual, keptResidual

		// Leaps may also circle without ever failing. Plain steps then break out.
		if move < 0.9*leastMove || pause >= 0 {
			leastMove, leastAt = min(move, leastMove), updates
		} else if updates > leastAt+5*memory {
			stalls++
			past.size, past.head, pause, leastMove = 0, 0, 5*memory*stalls, math.Inf(1)
		}
		pause--
		if leapt = pause < 0 && past.correction(logP, keptResidual); !leapt {
			copy(p, kept)
			copy(logP, logKept)
			continue
		}
		for i, c := range logP {
			if c > 2 {
				c = 2
			} else if c < -2 {
				c = -2
			}
			logP[i] = logKept[i] - c
		}
		vec.Exp(p, logP)
		total := numeric.Sum(p)
		floats.Scale(1/total, p)
		floats.AddConst(-math.Log(total), logP)
	}
	return limit, fmt.Errorf("no convergence in %d steps; a larger h needs fewer", limit)
}

// isSettled guards a final fit against two ways in which a small move, this share
// of the tolerance, can hide a large distance from the limit.
func isSettled(next, p []float64, share float64, updates int) bool {
	// The slower the contraction, the more updates it has taken: about its root.
	if slowness := float64(updates) / 40; share*min(slowness*slowness, 100) > 1 {
		return false
	}
	// A tail with next to no mass may still be growing.
	for i, v := range next {
		if v > 1e-14 && v > p[i]*(1+1e-4) {
			return false
		}
	}
	return true
}

// A history holds the latest changes in the residual and in log Tp.
type history struct {
	residuals, logs [memory][]float64
	gram            [memory * memory]float64 // the products of the residuals' changes
	size, head      int
}

func (h *history) add(residual, oldResidual, logs, oldLogs []float64) {
	k := h.head
	floats.SubTo(h.residuals[k], residual, oldResidual)
	floats.SubTo(h.logs[k], logs, oldLogs)
	h.head, h.size = (k+1)%memory, min(h.size+1, memory)
	for j := range h.size {
		dot := floats.Dot(h.residuals[k], h.residuals[j])
		h.gram[k*memory+j], h.gram[j*memory+k] = dot, dot
	}
}

// correction regresses residual on the history, and sets dst to the same
// combination of the changes in log Tp. It reports false if there is none.
func (h *history) correction(dst, residual []float64) bool {
	if h.size == 0 {
		return false
	}
	gram := h.gram
	var gamma [memory]float64
	for j := range h.size {
		gram[j*memory+j] *= 1 + 1e-10
		gamma[j] = floats.Dot(h.residuals[j], residual)
	}
	factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: h.size, Stride: memory, Data: gram[:]})
	if !ok {
		h.size, h.head = 0, 0
		return false
	}
	lapack64.Potrs(factor, blas64.General{Rows: h.size, Cols: 1, Stride: 1, Data: gamma[:]})
	clear(dst)
	for j := range h.size {
		floats.AddScaled(dst, gamma[j], h.logs[j])
	}
	return true
}
