package runners

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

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
		stored, err := p.loadSettled(dir)
		if err != nil {
			return nil, err
		}
		if why, err = p.recheckBuilds(ctx, stored, build, o); err == nil && why == "" && !o.SelfContained {
			why, err = p.recheckInputs(ctx, stored, build, o)
		}
		if err != nil {
			return nil, err
		}
		if why == "" {
			return p.recheckScripts(ctx, dir, stored, o)
		}
	}
	folder, err := dir.SetAside()
	if folder != "" {
		o.Notice(fmt.Sprintf("moved the stored fits to %s: %s", folder, why))
	}
	return nil, err
}

// loadSettled removes the transient failures that the request covers, so that
// they are tried again, and loads the rest.
func (p *Plan) loadSettled(dir *store.Dir) (*store.Results, error) {
	stored, err := store.Load(dir.Path, dir.Manifest, p.request)
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(stored.Cells)), func(f *store.Fits) bool { return f.Transient > 0 }) {
		return stored, err
	}
	replicates := store.Replicates(p.request)
	if err := dir.Remove(func(r *store.Row) bool { return r.Transient() && int(r.Replicate) <= replicates[r.Cell()] }); err != nil {
		return nil, err
	}
	return store.Load(dir.Path, dir.Manifest, p.request)
}

// recheckBuilds computes again a few of the fits that each other build gave to
// each cell, but for those of scripts. It returns how one differs, or "".
func (p *Plan) recheckBuilds(ctx context.Context, stored *store.Results, build store.Build, o Options) (string, error) {
	externals := p.externals()
	c, err := p.recheck(ctx, stored, o, func(estimator string, b store.Build) bool { return b.ID != build.ID && externals[estimator] == nil })
	if err != nil || c.rows == 0 {
		return "", err
	}
	if len(c.differences) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(c.differences)))
		return fmt.Sprintf("this build gives other numbers (%s %s)", name, c.differences[name]), nil
	}
	o.Notice(fmt.Sprintf("reusing another build's fits: %d of them, computed again, are equal", c.rows))
	return "", nil
}

// recheckInputs computes again one of this build's own fits on each curve, at
// the least size, since a program may read flags, files or the environment. It
// returns how one differs, or "". A fit that differs each time shows nothing.
func (p *Plan) recheckInputs(ctx context.Context, stored *store.Results, build store.Build, o Options) (string, error) {
	externals, own := p.externals(), slices.Index(stored.Builds, build)+1
	wanted, checked := FitSet{}, map[store.Cell]bool{}
	for _, cell := range slices.Backward(slices.SortedFunc(maps.Keys(stored.Cells), compareCells)) {
		fits, curve := stored.Cells[cell], cell
		curve.N = 0
		for i := 0; i < len(fits.Values) && !checked[curve] && externals[cell.Estimator] == nil; i++ {
			if int(fits.Build[i]) == own && !math.IsNaN(fits.Values[i]) {
				wanted[cell], checked[curve] = append(make([]bool, i), true), true
			}
		}
	}
	first, err := p.compare(ctx, stored, wanted, o)
	if err != nil || len(first.differences) == 0 {
		return "", err
	}
	second, err := p.compare(ctx, stored, wanted, o)
	if err != nil {
		return "", err
	}
	for _, cell := range wanted.Cells() {
		if now, differs := first.others[cell]; differs && now == second.others[cell] {
			return fmt.Sprintf("this program now gives other numbers (%s %s), so something that it reads has changed", cell.Estimator, first.differences[cell.Estimator]), nil
		}
	}
	return "", nil
}

// recheckScripts sets aside the fits of each external estimator whose code has
// changed, or a few of whose fits come out otherwise. It returns the rest.
func (p *Plan) recheckScripts(ctx context.Context, dir *store.Dir, stored *store.Results, o Options) (*store.Results, error) {
	externals, stale := p.externals(), map[string]string{}
	for name, e := range externals {
		if before, ok := dir.Manifest.Scripts[name]; !ok {
			stale[name] = "there is no record of its code"
		} else if why := before.Differs(e.Provenance(before)); why != "" {
			stale[name] = why
		}
	}
	c, err := p.recheck(ctx, stored, o, func(estimator string, _ store.Build) bool {
		return externals[estimator] != nil && stale[estimator] == ""
	})
	if err != nil {
		return nil, err
	}
	for name, where := range c.differences {
		stale[name] = fmt.Sprintf("it now gives other numbers (%s), so it depends on more than its sample and its seed", where)
	}
	moved := false
	for _, name := range slices.Sorted(maps.Keys(stale)) {
		folder, err := dir.SetAsideScript(name)
		if err != nil {
			return nil, err
		}
		if folder != "" {
			o.Notice(fmt.Sprintf("moved the stored fits of %s to %s: %s", name, folder, stale[name]))
			moved = true
		}
	}
	if !moved {
		return stored, nil
	}
	return store.Load(dir.Path, dir.Manifest, p.request)
}

// recheck computes again the first, middle and last fit that a build gave to a
// cell, wherever doubted says so.
func (p *Plan) recheck(ctx context.Context, stored *store.Results, o Options, doubted func(estimator string, b store.Build) bool) (*comparison, error) {
	wanted := FitSet{}
	for b, build := range stored.Builds {
		for cell, fits := range stored.Cells {
			if !doubted(cell.Estimator, build) {
				continue
			}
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
				wanted[cell][i] = true // the new code may have mended it
			}
		}
	}
	return p.compare(ctx, stored, wanted, o)
}

// compare computes the wanted fits again, and compares them with the stored ones.
func (p *Plan) compare(ctx context.Context, stored *store.Results, wanted FitSet, o Options) (*comparison, error) {
	c := &comparison{stored: stored, differences: map[string]string{}, others: map[store.Cell]string{}}
	if len(wanted) == 0 {
		return c, nil
	}
	if _, err := work(ctx, p.jobs(wanted), o.Seed, o.Workers, c, nil); err != nil {
		return nil, fmt.Errorf("%w: it was interrupted while checking the stored fits", ErrIncomplete)
	}
	if c.unchecked != "" {
		return nil, fmt.Errorf("%w: a stored fit could not be checked, so nothing has changed (%s); run it again, with a longer --timeout or into another directory", ErrIncomplete, c.unchecked)
	}
	return c, nil
}

// A comparison is a sink that compares rows with the stored ones.
type comparison struct {
	stored      *store.Results
	rows        int
	differences map[string]string     // where one is, by estimator
	others      map[store.Cell]string // a value that differs
	unchecked   string                // a fit that met a transient failure
}

func (c *comparison) Write(rows []store.Row) error {
	for _, r := range rows {
		c.rows++
		old := c.stored.Cells[r.Cell()].Values[r.Replicate-1]
		if old == r.Value || math.IsNaN(old) && math.IsNaN(r.Value) {
			continue
		}
		where := fmt.Sprintf("on %s, n = %d, replicate %d", r.Truth, r.N, r.Replicate)
		if r.Transient() {
			c.unchecked = fmt.Sprintf("%s %s: %s", r.Estimator, where, strings.TrimSuffix(r.Failure, store.TransientNote))
		} else {
			c.differences[r.Estimator], c.others[r.Cell()] = where, fmt.Sprint(r.Value)
		}
	}
	return nil
}

func (*comparison) Flush() error { return nil }
