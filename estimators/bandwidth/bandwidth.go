package bandwidth

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// A Rule chooses h for a sample. A rule of your own needs only these methods;
// its h is used as it is, whatever the kernel.
type Rule interface {
	// String is the rule's canonical name, which is part of its estimator's.
	String() string
	Select(s *sim.Sample) (h float64, err error)
}

// Fixed is the same h for every sample.
type Fixed float64

func (f Fixed) String() string { return spec.FormatNumber(float64(f)) }

// Select returns f.
func (f Fixed) Select(*sim.Sample) (float64, error) { return float64(f), nil }

// Validate checks that f is positive.
func (f Fixed) Validate() error { return check(float64(f)) }

// Power is h = C·n^Exponent.
type Power struct{ C, Exponent float64 }

func (p Power) String() string {
	return spec.FormatNumber(p.C) + "*n^" + spec.FormatNumber(p.Exponent)
}

// Select returns C·n^Exponent.
func (p Power) Select(s *sim.Sample) (float64, error) {
	return p.C * math.Pow(float64(s.Len()), p.Exponent), nil
}

// Validate checks that p is positive and does not grow with n.
func (p Power) Validate() error {
	if !(p.Exponent <= 0 && p.Exponent >= -10) {
		return fmt.Errorf("the exponent of n in h must be from -10 to 0, not %g", p.Exponent)
	}
	return check(p.C)
}

func check(h float64) error {
	switch {
	case !(h > 0):
		return fmt.Errorf("h must be positive, not %g", h)
	case h < 1e-150 || h > 1e150:
		return fmt.Errorf("h = %g is outside 1e-150 to 1e150", h)
	}
	return nil
}

// Select returns the rule's h, and fails unless that is usable.
func Select(r Rule, s *sim.Sample) (float64, error) {
	h, err := r.Select(s)
	if err != nil {
		return 0, err
	}
	return h, check(h)
}

func init() { spec.Register(parse) }

var powerOfN = regexp.MustCompile(`^(?:(.+)\*)?n\^\(?([^()]+)\)?$`)

// parse reads a number, a power such as 0.8*n^-0.2, or one of the named choices.
func parse(text string, choices []string) (Rule, error) {
	if m := powerOfN.FindStringSubmatch(strings.ReplaceAll(text, " ", "")); m != nil {
		if m[1] == "" {
			m[1] = "1"
		}
		c, errC := spec.ParseNumber(m[1])
		exponent, err := spec.ParseNumber(m[2])
		return Power{c, exponent}, errors.Join(errC, err)
	}
	if h, err := spec.ParseNumber(text); err == nil {
		return Fixed(h), nil
	}
	for _, choice := range choices {
		if text == choice {
			if _, ok := kernelRules[KernelRule(text)]; ok {
				return KernelRule(text), nil
			}
			if _, ok := binRules[BinRule(text)]; ok {
				return BinRule(text), nil
			}
			return TunedRule(text), nil
		}
	}
	if unicode.IsLetter(rune(text[0])) && !strings.Contains(text, "^") {
		return nil, spec.Unknown("rule", text, choices)
	}
	return nil, fmt.Errorf("%q is neither a number, a power such as 0.8*n^-0.2, nor one of %s", text, strings.Join(choices, ", "))
}
