package script

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// R is an estimator in an R file.
type R struct {
	File        string `key:"file" help:"the file that defines fit(x, ...), which gets any other keys"`
	Interpreter string `key:"interpreter" help:"the program to run it (default $RATEBENCH_R, or Rscript)"`

	// Args are further arguments of fit. One that reads as a number, or as true
	// or false, arrives as such, unless it is in quotes.
	Args map[string]string `rest:""`
}

// Python is an estimator in a Python file. The interpreter needs NumPy.
type Python struct {
	File        string `key:"file" help:"the file that defines fit(x, ...), which gets any other keys"`
	Interpreter string `key:"interpreter" help:"the program to run it (default $RATEBENCH_PYTHON, or python3)"`

	// Args are further arguments of fit, as for R.
	Args map[string]string `rest:""`
}

var _, _ sim.External = R{}, Python{}

// Name returns the estimator's name on the command line.
func (r R) Name() string { return r.script().name() }

// Validate checks the options. It leaves the file to Start.
func (r R) Validate() error { return r.script().validate() }

// Fit calls the file's fit. The estimate is a sim.Fallible if it is a function.
func (r R) Fit(s *sim.Sample) (sim.Estimate, error) { return r.script().fit(s) }

// Start loads the file, and checks that its fit takes Args. Fit does not need it.
func (r R) Start(l sim.Limits) (stop func(), err error) { return r.script().start(l) }

// Provenance describes the interpreter and what the file has loaded.
func (r R) Provenance(earlier sim.Provenance) sim.Provenance { return r.script().provenance(earlier) }

// Name returns the estimator's name on the command line.
func (p Python) Name() string { return p.script().name() }

// Validate checks the options. It leaves the file to Start.
func (p Python) Validate() error { return p.script().validate() }

// Fit calls the file's fit. The estimate is a sim.Fallible if it is a function.
func (p Python) Fit(s *sim.Sample) (sim.Estimate, error) { return p.script().fit(s) }

// Start loads the file, and checks that its fit takes Args. Fit does not need it.
func (p Python) Start(l sim.Limits) (stop func(), err error) { return p.script().start(l) }

// Provenance describes the interpreter and what the file has loaded.
func (p Python) Provenance(earlier sim.Provenance) sim.Provenance {
	return p.script().provenance(earlier)
}

func (r R) script() script      { return script{source{rLanguage, r.File, r.Interpreter}, r.Args} }
func (p Python) script() script { return script{source{pythonLanguage, p.File, p.Interpreter}, p.Args} }

// A source is a file and what runs it. Scripts with the same source share processes.
type source struct {
	language          *language
	file, interpreter string
}

// path returns where the file is. A shell leaves the tilde of file=~/est.R as it is.
func (s source) path() (string, error) {
	if rest, ok := strings.CutPrefix(s.file, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(s.file)
}

// A script is an estimator in either language.
type script struct {
	source
	args map[string]string
}

func (s script) name() string {
	keys := R{Interpreter: s.interpreter, Args: s.args}
	if s.file != "" {
		keys.File = filepath.ToSlash(filepath.Clean(s.file))
	}
	return spec.Name(s.language.key, keys)
}

func (s script) validate() error {
	if s.file == "" {
		return fmt.Errorf("it needs a file, as in %s:file=est%s", s.language.key, s.language.extension)
	}
	for _, key := range slices.Sorted(maps.Keys(s.args)) {
		if err := checkArg(key, s.args[key]); err != nil {
			return err
		}
	}
	return nil
}

func (s script) start(limits sim.Limits) (stop func(), err error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	p, stop := hold(s.source, limits)
	takes, err := p.load()
	if err = cmp.Or(err, takes.check(s.args)); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

func (s script) provenance(earlier sim.Provenance) sim.Provenance {
	return poolOf(s.source).loaded.describe(earlier)
}

func (s script) fit(sample *sim.Sample) (sim.Estimate, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	return newFit(poolOf(s.source), s, sample).first()
}
