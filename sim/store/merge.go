package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/ratebench/ratebench/sim"
)

// Mixable returns why the fits of the run o may not join those of m, or nil.
func (m *Manifest) Mixable(o *Manifest) error {
	switch {
	case o.Seed != m.Seed:
		return fmt.Errorf("it has seed %d, not %d", o.Seed, m.Seed)
	case o.Build.ID != m.Build.ID:
		return fmt.Errorf("other code computed it: build %s, not %s", o.Build.ID, m.Build.ID)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
		if theirs, ok := o.Scripts[name]; ok {
			if why := m.Scripts[name].Differs(theirs); why != "" {
				return fmt.Errorf("it has other code for %s: %s", name, why)
			}
		}
	}
	return nil
}

// AddScripts adds what o, which is Mixable with m, knows of the scripts' code.
// It leaves the earlier map as it is.
func (m *Manifest) AddScripts(o *Manifest) {
	all := map[string]sim.Provenance{}
	maps.Copy(all, m.Scripts)
	for name, theirs := range o.Scripts {
		all[name] = all[name].Union(theirs)
	}
	m.Scripts = all
}

// Same returns how the run o differs from m in its seed, code or request, or nil.
func (m *Manifest) Same(o *Manifest) error {
	if err := m.Mixable(o); err != nil {
		return err
	}
	if len(o.Request) != len(m.Request) {
		return errors.New("it has another request, with other scenarios")
	}
	for i, s := range m.Request {
		// By their stored fields, so that the message can name the one that differs.
		var fields [2]map[string]json.RawMessage
		for k, s := range []Scenario{s, o.Request[i]} {
			data, err := json.Marshal(s)
			if err := errors.Join(err, json.Unmarshal(data, &fields[k])); err != nil {
				return err
			}
		}
		var differ []string
		for _, side := range fields {
			for key := range side {
				if !slices.Equal(fields[0][key], fields[1][key]) {
					differ = append(differ, key)
				}
			}
		}
		if len(differ) > 0 {
			return fmt.Errorf("it has another request: scenario %s differs in its %s", s.Name, slices.Min(differ))
		}
	}
	return nil
}

// Covers reports whether m asks for every fit that o does.
func (m *Manifest) Covers(o *Manifest) bool {
	ours := Replicates(m.Request)
	for cell, replicates := range Replicates(o.Request) {
		if ours[cell] < replicates {
			return false
		}
	}
	return true
}

// AwaitUnlock returns when no process is writing to the run in dir, or ctx ends.
func AwaitUnlock(ctx context.Context, dir string) {
	lock := flock.New(filepath.Join(dir, lockName))
	if locked, _ := lock.TryLockContext(ctx, 200*time.Millisecond); locked { // Lock reports what went wrong
		lock.Unlock()
	}
}
