package deconv

import (
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/sim"
)

// A support is where Y is known to lie.
type support struct{ lo, hi float64 }

func supportOf(from, to *float64) support {
	b := support{math.Inf(-1), math.Inf(1)}
	if from != nil {
		b.lo = *from
	}
	if to != nil {
		b.hi = *to
	}
	return b
}

func (b support) validate() error {
	if !(b.lo < b.hi) {
		return fmt.Errorf("from=%g is not below to=%g", b.lo, b.hi)
	}
	return nil
}

func (b support) known() bool { return !math.IsInf(b.lo, 0) || !math.IsInf(b.hi, 0) }

// An axis has nodes at origin + k·step, each the centre of a cell. The cells
// from first to last make up the support.
type axis struct {
	origin, step float64
	first, last  int
}

const farNode = 1 << 60

// axis returns an axis whose step is at most the one given.
func (b support) axis(step float64) axis {
	a := axis{step: lattice.Ladder(step), first: -farNode, last: farNode}
	// No value that the grid can resolve is near an end this far out.
	if b.lo < -0x1p52*a.step {
		b.lo = math.Inf(-1)
	}
	if b.hi > 0x1p52*a.step {
		b.hi = math.Inf(1)
	}
	switch cells := max(math.Ceil((b.hi-b.lo)/a.step), 16); {
	case cells < 1<<40:
		a.step = (b.hi - b.lo) / cells
		a.origin, a.first, a.last = b.lo+a.step/2, 0, int(cells)-1
	case math.Abs(b.lo) < math.Abs(b.hi):
		a.origin, a.first = b.lo+a.step/2, 0
	case !math.IsInf(b.hi, 0):
		a.origin, a.last = b.hi-a.step/2, 0
	}
	return a
}

func (a axis) node(k int) float64 { return a.origin + float64(k)*a.step }

// A segment is a stretch of nodes, which an array holds from index at onwards.
type segment struct{ first, size, at int }

func (s segment) of(x []float64) []float64 { return x[s.at : s.at+s.size] }

// maxNodes limits the grid of an estimate.
const maxNodes = 1 << 19

// around returns the segments that hold every node within pad of the data, and
// their total size. Data beyond the nodes first and last count as on them.
func around(data []sim.Run, pad, first, last int) (segments []segment, size int) {
	const leastGap = 8 // room for interpolation
	for _, run := range data {
		for i, w := range run.Y {
			if w == 0 {
				continue
			}
			k := min(max(run.First+i, first), last)
			lo, hi := max(k-pad, first), min(k+pad, last)
			if n := len(segments); n == 0 || lo >= segments[n-1].first+segments[n-1].size+leastGap {
				segments = append(segments, segment{first: lo, at: size})
			}
			s := &segments[len(segments)-1]
			s.size = hi + 1 - s.first
			size = s.at + s.size
		}
	}
	return segments, size
}

// A setting is a sample with what is known about it.
type setting struct {
	sample *sim.Sample
	noise  *noise
	support

	searching bool                  // fits are judged by the density of X alone
	binned    map[binning][]sim.Run // if not nil, the views so far, which a search shares
}

type binning struct {
	axis
	pad int
}

func newSetting(s *sim.Sample, b support) (setting, error) {
	z, err := noiseOf(s)
	if err != nil {
		return setting{}, err
	}
	lo, hi := s.Range()
	if lo-z.centre < b.lo+z.lo || hi-z.centre > b.hi+z.hi {
		return setting{}, fmt.Errorf("the sample, from %g to %g, has values that the noise cannot have carried there from the support given, %g to %g", lo, hi, b.lo, b.hi)
	}
	return setting{sample: s, noise: z, support: b}, nil
}

// spread returns the standard deviation of X, or less if outliers inflate it.
// It is at least the noise's scale.
func (c setting) spread() (float64, error) {
	_, sd := c.sample.Moments()
	spread := max(robust(sd, c.sample.Quantile(0.75)-c.sample.Quantile(0.25)), c.noise.scale)
	if spread == 0 {
		return 0, errors.New("choosing h needs noise, or at least two different values")
	}
	return spread, nil
}

// bin returns the sample on the axis, less the noise's centre. The caller must not change it.
func (c setting) bin(a axis, pad int) ([]sim.Run, error) {
	if runs, ok := c.binned[binning{a, pad}]; ok {
		return runs, nil
	}
	b, err := c.sample.Lattice(a.origin+c.noise.centre, a.step, pad)
	if err == nil && len(b.Remote) > 0 {
		err = errRemote(b.Remote[0], a.step)
	}
	if err == nil && c.binned != nil {
		c.binned[binning{a, pad}] = b.Runs
	}
	return b.Runs, err
}

func errRemote(x, step float64) error {
	return fmt.Errorf("the value %g is too far out for a grid of step %.3g", x, step)
}

func errTooLarge(what string, need, limit, step float64) error {
	return fmt.Errorf("the grid is past its limit: at a step of %.3g it needs %.3g %s, and the limit is %.3g; smooth more, or drop far outliers", step, need, what, limit)
}
