package runners

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// Start starts those of the estimators that are a sim.External, and fails if
// one cannot be used. stop ends their processes.
func Start(limits sim.Limits, estimators ...sim.Estimator) (stop func(), err error) {
	var stops []func()
	stop = func() {
		for _, f := range stops {
			f()
		}
	}
	for _, e := range estimators {
		e, label := sim.UnlabelEstimator(e)
		if external, ok := e.(sim.External); ok {
			f, err := external.Start(limits)
			if err != nil {
				stop()
				return nil, fmt.Errorf("estimator %s: %w", cmp.Or(label, e.Name()), err)
			}
			stops = append(stops, f)
		}
	}
	return stop, nil
}

// Start starts the plan's external estimators, for all cores unless the limits
// say otherwise. Run does so itself; a caller of Check should do so first.
func (p *Plan) Start(limits sim.Limits) (stop func(), err error) {
	if limits.Workers <= 0 {
		limits.Workers = runtime.GOMAXPROCS(0)
	}
	externals := p.externals()
	var list []sim.Estimator
	for _, name := range slices.Sorted(maps.Keys(externals)) {
		list = append(list, externals[name].(sim.Estimator))
	}
	return Start(limits, list...)
}

// externals returns the plan's external estimators by name.
func (p *Plan) externals() map[string]sim.External {
	externals := map[string]sim.External{}
	for _, st := range p.studies {
		for name, e := range st.estimators.byName {
			if external, ok := e.(sim.External); ok {
				externals[name] = external
			}
		}
	}
	return externals
}

// A recorder is a sink that has the manifest name the code behind each row
// before it stores the row. A script may load more in the course of its fits.
type recorder struct {
	*store.Writer
	dir       *store.Dir
	externals map[string]sim.External
}

// sink returns where the run's rows go.
func (p *Plan) sink(dir *store.Dir) sink { return recorder{dir.NewWriter(), dir, p.externals()} }

func (r recorder) Write(rows []store.Row) error {
	if len(rows) > 0 {
		if err := recordScripts(r.dir, r.externals); err != nil {
			return err
		}
	}
	return r.Writer.Write(rows)
}

// recordScripts adds to dir's manifest what the estimators have loaded so far.
func recordScripts(dir *store.Dir, externals map[string]sim.External) error {
	if len(externals) == 0 {
		return nil
	}
	scripts := map[string]sim.Provenance{}
	maps.Copy(scripts, dir.Manifest.Scripts)
	for name, e := range externals {
		// A file that only some fits load may be edited after the stored fits were checked.
		now := e.Provenance(sim.Provenance{})
		if before, ok := scripts[name]; ok && before.Differs(now) != "" {
			return fmt.Errorf("the code of %s changed during the run: %s", name, before.Differs(now))
		}
		scripts[name] = scripts[name].Union(now)
	}
	if maps.EqualFunc(scripts, dir.Manifest.Scripts, func(a, b sim.Provenance) bool {
		return len(a.Files) == len(b.Files) && len(a.Packages) == len(b.Packages) // a union only grows
	}) {
		return nil
	}
	return dir.SetScripts(scripts)
}
