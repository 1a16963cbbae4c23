package sim

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// An External estimator runs code that lies outside this program, such as a
// script, and so may change while the program does not.
type External interface {
	// Start loads the code, and fails if it cannot be used. stop ends the
	// processes that run it. Calls may nest: the outermost sets the limits.
	Start(Limits) (stop func(), err error)

	// Provenance describes the code that has been loaded since Start, and the
	// present state of the files that earlier lists.
	Provenance(earlier Provenance) Provenance
}

// Limits bound an External estimator. The zero value has the defaults.
type Limits struct {
	// Timeout is the time that the code may take for one fit, with the
	// evaluations of its estimate. The default is DefaultTimeout.
	Timeout time.Duration

	// Workers, if positive, is the number of callers of Fit, each of which has
	// its own Sample and is done with one estimate before it asks for the next.
	Workers int

	// Notice, if not nil, is told by stop what the code printed.
	Notice func(string)
}

// DefaultTimeout is the time limit of an External estimator's fit.
const DefaultTimeout = time.Minute

// ErrTransient marks a failure that says more about the machine than about the
// sample, such as running out of time. The next run tries that fit again.
var ErrTransient = errors.New("the failure may be transient")

// A Fallible estimate may fail to be evaluated. Density then gives NaN.
type Fallible interface {
	// TakeErr returns the first failure since it was last called, or nil.
	TakeErr() error
}

// A Timed estimate knows how long its fit took. Runs store that in place of
// their own timing, which may include the start of an interpreter.
type Timed interface {
	FitTime() time.Duration
}

// A Provenance identifies the code of an External estimator.
type Provenance struct {
	ID          string            `json:"id"`                 // a hash of all that is loaded before the first fit
	Interpreter string            `json:"interpreter"`        // with its version, such as "R 4.2.2"
	Packages    map[string]string `json:"packages,omitempty"` // versions by name
	Files       map[string]string `json:"files"`              // hashes of files and of packages' directories, by path
}

// Differs returns how q's code is other than p's, or "". What only one of them
// has loaded in the course of its fits is no difference.
func (p Provenance) Differs(q Provenance) string {
	if p.Interpreter != q.Interpreter {
		return fmt.Sprintf("%s became %s", p.Interpreter, q.Interpreter)
	}
	if name := firstChange(p.Packages, q.Packages); name != "" {
		return fmt.Sprintf("%s %s became %s", name, p.Packages[name], q.Packages[name])
	}
	if path := firstChange(p.Files, q.Files); path != "" {
		return path + " has changed"
	}
	if p.ID != q.ID {
		return "it loads other files"
	}
	return ""
}

func firstChange(before, after map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if value, ok := after[key]; ok && value != before[key] {
			return key
		}
	}
	return ""
}

// Union returns p with the packages and files that only q has. If p is the zero
// value, that is q.
func (p Provenance) Union(q Provenance) Provenance {
	if p.ID == "" {
		return q
	}
	union := func(first, second map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, second)
		maps.Copy(all, first)
		return all
	}
	p.Packages, p.Files = union(p.Packages, q.Packages), union(p.Files, q.Files)
	return p
}
