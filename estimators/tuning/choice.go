package tuning

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/spec"
)

// A Chooser is an estimator whose h comes from a bandwidth.Rule. It supports
// every rule with these fields and methods:
//
//	type Mine struct {
//		H      bandwidth.Rule `key:"h" default:"sj" choices:"normal|silverman|sj|lscv|isj|double|heldout|amise|oracle" help:"bandwidth"`
//		Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`
//	}
//
//	func (m Mine) Choice() tuning.Choice { return tuning.Choice{H: m.H, Metric: m.Metric} }
//	func (m Mine) Validate() error       { return m.Choice().Validate() }
//
//	func (m Mine) Range(s *sim.Sample) (lo, hi float64, err error) { return m.Choice().Range(s) }
//
//	func (m Mine) With(h float64) sim.Estimator {
//		m.H, m.Metric = bandwidth.Fixed(h), ""
//		return m
//	}
//
//	func (m Mine) Given(t sim.Truth) (_ sim.Estimator, err error) {
//		m.H, err = tuning.Given(m, t)
//		return m, err
//	}
//
// Its Fit gets h from [Select], and reports it in the estimate's Params.
// Searches start within its Range, and widen it as bandwidth.Search does.
type Chooser interface {
	Tunable
	Choice() Choice
}

// A Choice holds a rule, and what rules need to know of the estimator. The zero
// value is Sheather and Jones's rule, for a Gaussian kernel on the whole line.
type Choice struct {
	H      bandwidth.Rule // nil means bandwidth.SJ, or bandwidth.Wand for bins
	Metric Metric

	// Bins says that h is the width of a histogram's bins.
	Bins bool

	// PerGaussian is the h that smooths as much as a Gaussian bandwidth of 1.
	// It converts the kernel rules, AMISE and the range. The default is 1.
	PerGaussian float64

	// Tolerance is how closely a search finds h, as a fraction of it. The default
	// is 0.005, or 0.03 for bins, whose error is ragged in h.
	Tolerance float64

	// GaussianKDE says that the estimate is the Gaussian kernel's, on the whole
	// line. HeldOut then scores by sums over pairs, and need not fit it.
	GaussianKDE bool

	// From and To are the ends of the support that the estimator knows, or nil.
	// AMISE takes it to reflect there, unless Corrected says that its bias is
	// of order h² right up to them.
	From, To  *float64
	Corrected bool
}

func (c Choice) rule() bandwidth.Rule {
	switch {
	case c.H != nil:
		return c.H
	case c.Bins:
		return bandwidth.Wand
	}
	return bandwidth.SJ
}

// Validate checks that the rule suits the estimator, and the metric the rule.
func (c Choice) Validate() error {
	switch c.H.(type) {
	case bandwidth.KernelRule:
		if c.Bins {
			return fmt.Errorf("h=%s is a rule for kernels", c.H)
		}
	case bandwidth.BinRule:
		if !c.Bins {
			return fmt.Errorf("h=%s is a rule for histograms", c.H)
		}
	}
	if c.Metric != "" && c.Metric != "l1" {
		if c.tuned() != bandwidth.Oracle {
			return fmt.Errorf("metric=%s applies only to h=oracle", c.Metric)
		}
		if _, err := c.Metric.Parse(); err != nil {
			return err
		}
	}
	return sim.Validate(c.H)
}

// Range returns bandwidth.KernelRange, converted, or bandwidth.BinRange.
func (c Choice) Range(s *sim.Sample) (lo, hi float64, err error) {
	if c.Bins {
		return bandwidth.BinRange(s)
	}
	lo, hi, err = bandwidth.KernelRange(s)
	return c.convert(lo), c.convert(hi), err
}

func (c Choice) convert(gaussian float64) float64 { return gaussian * cmp.Or(c.PerGaussian, 1) }

// Select returns the h that e's rule chooses for s. It is generic only so that
// e need not be copied to the heap for each fit.
func Select[E Chooser](e E, s *sim.Sample) (float64, error) {
	c := e.Choice()
	rule := c.rule()
	if rule == bandwidth.HeldOut {
		return observed.Uncollapsed(s, HeldOut{Of: e}.Select)
	}
	if rule == bandwidth.LSCV {
		h, err := observed.Uncollapsed(s, func(s *sim.Sample) (float64, error) { return bandwidth.Select(bandwidth.LSCV, s) })
		return c.convert(h), err
	}
	h, err := bandwidth.Select(rule, s)
	if err == nil && (rule == bandwidth.SJ || rule == bandwidth.ISJ || rule == bandwidth.Double) {
		h = observed.Bridged(s, h)
	}
	if _, ok := rule.(bandwidth.KernelRule); ok {
		h = c.convert(h)
	}
	return h, err
}

// Given returns e's rule for samples from t: the same, unless it is AMISE or
// Oracle. It refuses AMISE if t is too rough to have one.
func Given(e Chooser, t sim.Truth) (bandwidth.Rule, error) {
	c := e.Choice()
	switch kind := c.tuned(); kind {
	case bandwidth.AMISE:
		power, err := c.amise(t)
		if err != nil {
			return kind, err
		}
		return &told{kind, power.Select}, nil
	case bandwidth.Oracle:
		metric, err := c.Metric.Parse()
		if err != nil {
			return kind, err
		}
		oracle, err := Oracle{e, metric}.given(t)
		if err != nil {
			return kind, err
		}
		return &told{kind, oracle.Select}, nil
	}
	return c.H, nil
}

// told is a rule that has been given its truth.
type told struct {
	bandwidth.TunedRule
	choose func(*sim.Sample) (float64, error)
}

func (t *told) Select(s *sim.Sample) (float64, error) { return t.choose(s) }

// tuned returns c's rule as it was before any truth, or "" if it is no TunedRule.
func (c Choice) tuned() bandwidth.TunedRule {
	if t, ok := c.H.(*told); ok {
		return t.TunedRule
	}
	kind, _ := c.H.(bandwidth.TunedRule)
	return kind
}

// A Metric names the error that h=oracle minimises, such as "ise" or
// "point:x=0". The default is "l1". For a window, or a metric of your own, use [Oracle].
type Metric string

func (m Metric) String() string { return string(m) }

// Parse returns the metric that m names.
func (m Metric) Parse() (sim.Metric, error) {
	// The keys of a window could not be told from the estimator's own.
	if text := string(m); strings.Contains(text, "from=") || strings.Contains(text, "to=") {
		return nil, fmt.Errorf("h=oracle cannot minimise over a window, as in %s", m)
	}
	return spec.Parse("metric", cmp.Or(string(m), "l1"), metrics.Entries())
}

func init() {
	spec.Register(func(text string, _ []string) (Metric, error) {
		metric, err := Metric(text).Parse()
		if err != nil {
			return "", err
		}
		return Metric(metric.Name()), nil
	})
}
