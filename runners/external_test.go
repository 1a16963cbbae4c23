package runners_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim"
)

// lazy is an external estimator that loads a file only at n = 60. By then the
// file is as loaded says, and before that as onDisk does.
type lazy struct {
	sim.Estimator
	onDisk, loaded string
	needed         *atomic.Bool
}

func (lazy) Start(sim.Limits) (func(), error) { return func() {}, nil }

func (l lazy) Fit(s *sim.Sample) (sim.Estimate, error) {
	if s.Len() == 60 {
		l.needed.Store(true)
	}
	return l.Estimator.Fit(s)
}

func (l lazy) Provenance(earlier sim.Provenance) sim.Provenance {
	p := sim.Provenance{ID: "script"}
	if l.needed.Load() {
		p.Files = map[string]string{"helper": l.loaded}
	} else if earlier.Files != nil {
		p.Files = map[string]string{"helper": l.onDisk}
	}
	return p
}

func TestAFileEditedAfterTheChecksStopsTheRun(t *testing.T) {
	path := t.TempDir()
	first := scenario(2, lazy{kernel.KDE{}, "old", "old", new(atomic.Bool)})
	first.Sizes = []int{50, 60}
	run(t, path, 1, first)
	// This scenario has no stored fits, so no check loads the file.
	second := scenario(2, lazy{kernel.KDE{}, "old", "new", new(atomic.Bool)})
	second.Sizes, second.Name = first.Sizes, "another"
	if _, err := try(t.Context(), path, runners.Options{}, second); err == nil || !strings.Contains(err.Error(), "helper has changed") {
		t.Errorf("got %v", err)
	}
	if rows := records(t, path, "kde"); len(rows) != 4 {
		t.Errorf("%d rows are stored, and the old code gave 4", len(rows))
	}
}
