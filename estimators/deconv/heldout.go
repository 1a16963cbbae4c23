package deconv

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

const (
	folds = 5

	// patience is how many candidates are scored beyond the one that is chosen.
	patience = 4
)

// A split is a finely binned sample whose values have been dealt into folds.
type split struct {
	x      []float64        // the centres of the bins that are not empty
	counts [][folds]float64 // of each fold in each
	totals [folds]float64
}

// split deals the values at random, by a stream that depends on n alone.
func (c setting) split(width float64) (*split, error) {
	// The bins move with the data, and no round number lies on an edge.
	bins, err := c.sample.Bins(c.sample.Quantile(0.5)+0.382*width, width)
	if err != nil {
		return nil, err
	}
	if len(bins.Remote) > 0 {
		return nil, errRemote(bins.Remote[0], width)
	}
	source := sim.NewStream(sim.Key{Truth: "folds", N: c.sample.Len()})
	random, d := rand.New(source), new(split)
	for _, run := range bins.Runs {
		for i, left := range run.Y {
			if left == 0 {
				continue
			}
			var counts [folds]float64
			if left > 100 {
				for k := range folds - 1 {
					counts[k] = distuv.Binomial{N: left, P: 1 / float64(folds-k), Src: source}.Rand()
					left -= counts[k]
				}
				counts[folds-1] = left
			} else {
				for range int(left) {
					counts[random.IntN(folds)]++
				}
			}
			d.x, d.counts = append(d.x, bins.Node(run.First+i)+width/2), append(d.counts, counts)
			for k, count := range counts {
				d.totals[k] += count
			}
		}
	}
	return d, nil
}

// heldOut scores the candidates, smoothest first, by the likelihood of each
// fold under the fit to the others. It returns the smoothest one that is within
// half a paired standard error of the best.
func (c setting) heldOut(m method, candidates []float64) (float64, error) {
	c.searching = true
	n := float64(c.sample.Len())
	spread, err := c.spread()
	if err != nil {
		return 0, err
	}
	d, err := c.split(spread * math.Pow(n, -0.2) / 100)
	if err != nil {
		return 0, err
	}
	for _, total := range d.totals {
		if total == n {
			return 0, errors.New("the sample is too small for cross-validation; give the smoothing as a number")
		}
	}
	centres := c
	if centres.sample, err = sim.NewSample(d.x); err != nil {
		return 0, err
	}
	// A value far from all others says nothing about h, and must not decide it.
	least := 0.1 / (n * spread)

	var scores [][][folds]float64
	var earlier [folds]foldFit
	chosen, best, bestScore := 0, 0, math.Inf(-1)
	for j := 0; j < len(candidates) && j <= chosen+patience; j++ {
		logs, err := c.score(m, candidates[j], d, centres, least, &earlier)
		if err != nil && j == 0 {
			return 0, err
		} else if err != nil {
			c.sample.Flag(bandwidth.FlagFailed)
			break
		}
		scores = append(scores, logs)
		if mean, _ := d.compare(logs, make([][folds]float64, len(logs))); mean > bestScore {
			best, bestScore = j, mean
			for chosen = 0; chosen < best; chosen++ {
				if loss, se := d.compare(logs, scores[chosen]); loss <= se/2 {
					break
				}
			}
		}
	}
	smoothest, roughest := bandwidth.FlagHigh, bandwidth.FlagLow
	if _, isEM := m.(EM); isEM {
		smoothest, roughest = "the steps are the fewest searched", "the steps are the most searched"
	}
	switch chosen {
	case 0:
		c.sample.Flag(smoothest)
	case len(scores) - 1:
		c.sample.Flag(roughest)
	}
	return candidates[chosen], nil
}

// compare returns the mean of a - b over the values, and its standard error.
func (d *split) compare(a, b [][folds]float64) (mean, se float64) {
	n, squares := numeric.Sum(d.totals[:]), 0.0
	for i := range d.counts {
		for k, count := range d.counts[i] {
			difference := a[i][k] - b[i][k]
			mean += count * difference / n
			squares += count * difference * difference / n
		}
	}
	return mean, math.Sqrt(max(squares-mean*mean, 0) / (n - 1))
}

// score returns log(least + (k * f)(x)) for each bin and fold, where f is fitted
// to the other folds. Each fit starts from the earlier one, and replaces it.
func (c setting) score(m method, h float64, d *split, centres setting, least float64, earlier *[folds]foldFit) ([][folds]float64, error) {
	grid, err := m.mesh(c, h)
	if err != nil {
		return nil, err
	}
	// The folds share one problem, laid out for all the bins.
	layout, err := centres.bin(grid.axis, grid.margin())
	if err != nil {
		return nil, err
	}
	pr, err := newProblem(grid, c.noise, layout)
	if err != nil {
		return nil, err
	}
	at := pr.places(d.x, c.noise)
	logs := make([][folds]float64, len(d.x))
	for k, total := range d.totals {
		if total == 0 {
			continue
		}
		clear(pr.w)
		for i := range d.counts {
			share(pr.w, at[i], numeric.Sum(d.counts[i][:])-d.counts[i][k])
		}
		pr.prepare()
		pr.normalize()
		if err := earlier[k].advance(c, m, pr, h); err != nil {
			return nil, err
		}
		pr.expect(earlier[k].p)
		for i, g := range pr.g {
			pr.g[i] = g/pr.step + least
		}
		vec.Log(pr.g, pr.g)
		for i, place := range at {
			logs[i][k] = parabola(pr.g, place)
		}
	}
	return logs, nil
}

// A foldFit is the latest fit to one fold.
type foldFit struct {
	p        []float64
	steps    float64   // of EM, whose grid never changes
	estimate *estimate // of the other methods, whose grids do
}

// advance replaces t by the fit at h.
func (t *foldFit) advance(c setting, m method, pr *problem, h float64) error {
	if em, isEM := m.(EM); isEM {
		if t.p == nil {
			t.p = em.start(c, pr)
		}
		from := t.steps
		t.steps = stepsAt(h)
		return takeSteps(pr, t.p, from, t.steps, nil)
	}
	t.p = c.begin(m, pr, h, t.estimate)
	if _, err := m.solve(pr, h, t.p, c.trialTolerance()); err != nil {
		return err
	}
	t.estimate = newEstimate(pr, t.p, c.support, nil)
	return nil
}
