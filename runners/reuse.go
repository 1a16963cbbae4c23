package runners

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim/store"
)

// reusable returns the stored fits that this run may use, or nil. It sets aside
// those that it may not.
func (p *Plan) reusable(ctx context.Context, dir *store.Dir, build store.Build, o Options) (*store.Results, error) {
	var why string
	switch old := dir.Manifest; {
	case old == nil:
		return nil, nil
	case old.Seed != o.Seed:
		why = fmt.Sprintf("they were drawn with seed %d", old.Seed)
	case old.Build.ID != build.ID && !o.Keep:
		why = "another build computed them (--keep would check and reuse them)"
	default:
		stored, err := store.Load(dir.Path, old, p.request)
		if err != nil {
			return nil, err
		}
		if why, err = p.recheck(ctx, stored, build, o); why == "" || err != nil {
			return stored, err
		}
	}
	folder, err := dir.SetAside()
	if folder != "" {
		o.Notice(fmt.Sprintf("moved the stored fits to %s: %s", folder, why))
	}
	return nil, err
}

// recheck computes again the first, middle and last fit that each other build
// gave to each cell. It returns how one differs, or "".
func (p *Plan) recheck(ctx context.Context, stored *store.Results, build store.Build, o Options) (string, error) {
	wanted := map[store.Cell][]bool{}
	for b, other := range stored.Builds {
		if other.ID == build.ID {
			continue
		}
		for cell, fits := range stored.Cells {
			var theirs []int
			for i, from := range fits.Build {
				if int(from) == b+1 {
					theirs = append(theirs, i)
				}
			}
			if len(theirs) == 0 {
				continue
			}
			if wanted[cell] == nil {
				wanted[cell] = make([]bool, len(fits.Build))
			}
			for _, k := range []int{0, len(theirs) / 2, len(theirs) - 1} {
				wanted[cell][theirs[k]] = true
			}
			if i := fits.FirstFailure - 1; slices.Contains(theirs, i) {
				wanted[cell][i] = true // the new build may have mended it
			}
		}
	}
	if len(wanted) == 0 {
		return "", nil
	}
	c := &comparison{stored: stored}
	if _, err := work(ctx, p.jobs(wanted), o.Seed, o.Workers, c, nil); err != nil {
		return "", fmt.Errorf("%w: it was interrupted while checking the stored fits", ErrIncomplete)
	}
	if c.difference == "" {
		o.Notice(fmt.Sprintf("reusing another build's fits: %d of them, computed again, are equal", c.rows))
	}
	return c.difference, nil
}

// A comparison is a sink that compares rows with the stored ones.
type comparison struct {
	stored     *store.Results
	rows       int
	difference string
}

func (c *comparison) Write(rows []store.Row) error {
	for _, r := range rows {
		c.rows++
		old := c.stored.Cells[r.Cell()].Values[r.Replicate-1]
		if old != r.Value && !(math.IsNaN(old) && math.IsNaN(r.Value)) {
			c.difference = fmt.Sprintf("this build gives other numbers (%s on %s, n = %d, replicate %d)", r.Estimator, r.Truth, r.N, r.Replicate)
		}
	}
	return nil
}

func (*comparison) Flush() error { return nil }
