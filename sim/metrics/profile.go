package metrics

import (
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// A Profile is the signed error at the midpoints of equal cells from From to To.
// A run stores a [Point] for each, and reports the bias and the variance along x
// with their integrals over that stretch.
type Profile struct {
	From   float64 `key:"from" help:"where the profile begins"`
	To     float64 `key:"to" help:"where it ends"`
	Points int     `key:"points" default:"64" help:"how many points, from 8 to 1024"`
}

func (p Profile) withDefaults() Profile {
	if p.Points == 0 {
		p.Points = 64
	}
	return p
}

// Name returns the metric's name on the command line.
func (p Profile) Name() string { return spec.Name("profile", p.withDefaults()) }

// Validate checks the grid.
func (p Profile) Validate() error {
	if !(p.From < p.To) || math.IsInf(p.To-p.From, 0) {
		return errors.New("give a finite stretch, as in profile:from=-3,to=3")
	}
	if n := p.withDefaults().Points; n < 8 || n > 1024 {
		return fmt.Errorf("points must be from 8 to 1024, not %d", n)
	}
	return nil
}

// Parts returns the profile's points, in ascending order.
func (p Profile) Parts() []Point {
	points := make([]Point, p.withDefaults().Points)
	for i := range points {
		points[i].X = p.From + float64((p.To-p.From)*float64(2*i+1))/float64(2*len(points))
	}
	return points
}

// Check returns the distance that the integrals of squared bias and of variance
// must add up to. A run measures it too, to tell whether the points suffice.
func (p Profile) Check() Distance { return ISE.Over(p.From, p.To) }

// For does not apply: one fit has no bias or variance. A run measures the Parts.
func (Profile) For(sim.Truth) (sim.Score, error) {
	return nil, sim.Unsupported("a profile needs the replicates of a run")
}
