package bandwidth

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// The flags that a Search may raise.
const (
	FlagLow    = "h is at the lower end of its search"
	FlagHigh   = "h is at the upper end of its search"
	FlagFailed = "a trial h failed"
)

// A Search finds the h with the least score. It scans from Hi down to Lo in
// equal ratios, and refines the best point.
type Search struct {
	Lo, Hi    float64
	PerOctave int     // points scanned for each halving of h; the default is 2
	Tolerance float64 // relative, in h; the default is 0.005

	// Widen lets the scan go on past an end while the score still improves: up
	// to 8·Hi, and down to Lo/4096. A score that is falling even there has no
	// minimum, as with ties, and the choice is then made within Lo.
	Widen bool

	// Rise, if positive, ends the scan once a score is Rise times the least so
	// far. That suits an error: when noise has raised it, less smoothing never
	// brings it back.
	Rise float64

	// Floor, if not nil, is about the least that the score can be at h or below.
	// A widened scan goes on across a plateau until that exceeds the best score.
	Floor func(h float64) float64
}

// How far a scan is widened.
const octavesUp, octavesDown = 3, 12

// Minimize returns the best h, and flags s if that is at an end of the search.
// It drops the flags that score raises. A trial that fails is passed over and
// flagged, unless its error is errors.ErrUnsupported or no trial succeeds.
func (r Search) Minimize(s *sim.Sample, score func(h float64) (float64, error)) (float64, error) {
	if err := cmp.Or(check(r.Lo), check(r.Hi)); err != nil {
		return 0, fmt.Errorf("the range to search: %w", err)
	}
	if r.Lo > r.Hi {
		return 0, fmt.Errorf("the range to search, %g to %g, is empty", r.Lo, r.Hi)
	}
	if r.PerOctave <= 0 {
		r.PerOctave = 2
	}
	width := math.Log(r.Hi / r.Lo)
	t := trials{Search: r, score: score, known: map[float64]float64{}}
	t.steps = max(math.Ceil(width/math.Ln2*float64(r.PerOctave)-1e-6), 1)
	t.stride = width / t.steps

	kept := s.TakeFlags()
	best, top, bottom := t.scan()
	from, to := max(best-1, top), min(best+1, bottom)
	least := t.at(best)
	if least < math.Inf(1) {
		best, _ = numeric.Scan(t.at, from, to, int(to-from), cmp.Or(r.Tolerance, 0.005)/t.stride)
	}
	s.TakeFlags()
	for _, flag := range kept {
		s.Flag(flag)
	}

	switch {
	case t.refused:
		return 0, t.err
	case least == math.Inf(1):
		return 0, cmp.Or(t.err, fmt.Errorf("the score is infinite for every h from %g to %g, so none is best", r.Lo, r.Hi))
	case t.at(best) == t.at(top):
		s.Flag(FlagHigh)
	case t.at(best) == t.at(bottom):
		s.Flag(FlagLow)
	}
	if t.err != nil {
		s.Flag(FlagFailed)
	}
	return t.h(best), nil
}

// trials holds the scores by position, which is 0 at Hi and steps at Lo.
type trials struct {
	Search
	steps, stride float64
	score         func(h float64) (float64, error)
	known         map[float64]float64
	err           error // the first, or the refusal
	refused       bool
}

func (t *trials) h(position float64) float64 {
	if position == t.steps {
		return t.Lo
	}
	return t.Hi * math.Exp(-position*t.stride)
}

func (t *trials) at(position float64) float64 {
	if value, ok := t.known[position]; ok {
		return value
	}
	if t.refused {
		return math.Inf(1)
	}
	value, err := t.score(t.h(position))
	if err == nil && math.IsNaN(value) {
		err = errors.New("the score is NaN")
	}
	if err != nil {
		value, t.refused = math.Inf(1), errors.Is(err, errors.ErrUnsupported)
		if t.refused {
			t.err = err
		} else if t.err == nil {
			t.err = fmt.Errorf("at h = %g: %w", t.h(position), err)
		}
	}
	t.known[position] = value
	return value
}

// scan returns the best whole position, and the limits of those that count.
func (t *trials) scan() (best, top, bottom float64) {
	// visit reports whether the score has yet to rise.
	visit := func(position float64) bool {
		if t.at(position) < t.at(best) {
			best = position
		}
		return t.Rise <= 0 || t.at(position) <= t.Rise*t.at(best)
	}
	low := true
	for low && bottom < t.steps {
		bottom++
		low = visit(bottom)
	}
	if !t.Widen {
		return best, top, bottom
	}
	// A finer scan is for a rougher score, which needs more points to show a turn.
	perOctave := float64(t.PerOctave)
	patience := math.Ceil(perOctave / 4)
	for best-top < patience && top > -octavesUp*perOctave {
		top--
		visit(top)
	}
	if t.Rise > 0 {
		patience = perOctave // the rise nearly always comes first
	}
	falling := func() bool { return bottom-best < patience }
	for within := best; low && (falling() || t.Floor != nil && t.Floor(t.h(bottom)) < t.at(best)); {
		wasFalling := falling()
		bottom++
		low = visit(bottom)
		if bottom > t.steps+octavesDown*perOctave || t.at(bottom) == math.Inf(1) {
			if wasFalling || falling() {
				return within, top, t.steps
			}
			break
		}
	}
	return best, top, bottom
}
