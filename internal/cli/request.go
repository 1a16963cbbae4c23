package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// A request holds the flags that say what to run.
type request struct {
	truths, estimators, metrics, claims []string
	beats                               []string
	sizes, allowFailures, noise         string
	counts                              bool
	replicates                          count
	timeout                             timeout

	changed func(flag string) bool
}

const noiseHelp = "the known law of an error added to each value, as `name:key=value`, such as normal:sd=0.5"

func (r *request) define(flags *pflag.FlagSet) {
	flags.StringArrayVar(&r.truths, "truth", nil, "a true density, as `name:key=value,...`, or a range such as mw1..mw15 (repeats)")
	flags.StringArrayVar(&r.estimators, "estimator", nil, "an estimator, as `name:key=value,...` (repeats)")
	flags.StringArrayVar(&r.metrics, "metric", nil, "an error measure, as `name:key=value,...` (repeats; default l1)")
	flags.StringVar(&r.noise, "noise", "", noiseHelp)
	flags.StringArrayVar(&r.claims, "claim-rate", nil, "claim a rate, as `[ESTIMATOR=]EXPONENT`, such as kde=-2/5 (repeats)")
	flags.StringArrayVar(&r.beats, "claim-beats", nil, beatsHelp)
	flags.StringVar(&r.sizes, "sizes", "128..16384", "sample `sizes`: 100,400,1600 or 128..131072 (doubling) or 2^10..2^20x4; a scenario has its own")
	r.replicates = 400
	flags.Var(&r.replicates, "replicates", "samples of each size; a scenario has its own")
	flags.BoolVar(&r.counts, "counts", false, "draw bin counts in place of values, for sizes up to 2^44")
	flags.StringVar(&r.allowFailures, "allow-failures", "0%", "`share` of each cell's fits that may fail, such as 1%")
	r.timeout.define(flags)
}

// A timeout is the value of --timeout.
type timeout struct{ time.Duration }

func (t *timeout) define(flags *pflag.FlagSet) {
	t.Duration = sim.DefaultTimeout
	flags.Var(t, "timeout", "time allowed for one R or Python fit, such as 90s or 5m")
}

func (*timeout) Type() string { return "duration" }

// Set takes a bare number for seconds.
func (t *timeout) Set(text string) (err error) {
	if t.Duration, err = time.ParseDuration(text); err != nil {
		t.Duration, err = time.ParseDuration(text + "s")
	}
	if err != nil || t.Duration <= 0 {
		return errors.New("expected a positive time, such as 90s or 5m")
	}
	return nil
}

// scenarios returns what to run, and the name of its default directory.
func (a *app) scenarios(names []string, r request) (list []sim.Scenario, name string, err error) {
	adHoc := len(r.truths)+len(r.estimators)+len(r.metrics) > 0
	if adHoc && len(names) > 0 {
		return nil, "", fmt.Errorf("--truth, --estimator and --metric make a scenario of their own, and cannot be combined with %q", names[0])
	}
	if adHoc {
		s, err := r.adHoc(a.own)
		if err != nil {
			return nil, "", err
		}
		list, name = []sim.Scenario{s}, s.Name
	} else if list, name, err = a.named(names); err != nil {
		return nil, "", err
	}
	for i := range list {
		if err := r.apply(&list[i], adHoc, a.own); err != nil {
			return nil, "", err
		}
	}
	return list, name, nil
}

func (r request) adHoc(own []sim.Scenario) (s sim.Scenario, err error) {
	if len(r.truths) == 0 || len(r.estimators) == 0 {
		return s, errors.New("a scenario needs at least one --truth and one --estimator")
	}
	s.Name = "adhoc"
	if s.Truths, err = truthKind.parseAll(own, expandRanges(r.truths)); err != nil {
		return s, err
	}
	if s.Estimators, err = estimatorKind.parseAll(own, r.estimators); err != nil {
		return s, err
	}
	s.Metrics, err = metricKind.parseAll(own, r.metrics)
	return s, err
}

var numberedRange = regexp.MustCompile(`^([a-z]+)(\d{1,3})\.\.([a-z]*)(\d{1,3})(:.*)?$`)

// expandRanges replaces each range such as mw1..mw15, or mw1..15, by its names.
// Keys after it go to each.
func expandRanges(texts []string) (names []string) {
	for _, text := range texts {
		match := numberedRange.FindStringSubmatch(text)
		if match == nil || match[3] != "" && match[3] != match[1] {
			names = append(names, text)
			continue
		}
		from, _ := strconv.Atoi(match[2]) // both are a few digits
		to, _ := strconv.Atoi(match[4])
		for k := from; k != to; k += cmp.Compare(to, from) {
			names = append(names, match[1]+strconv.Itoa(k)+match[5])
		}
		names = append(names, match[1]+strconv.Itoa(to)+match[5])
	}
	return names
}

func parseAll[T any](texts []string, parse func(string) (T, error)) ([]T, error) {
	list := make([]T, len(texts))
	for i, text := range texts {
		var err error
		if list[i], err = parse(text); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// apply gives s the flags that were set or, if all is true, their defaults too.
func (r request) apply(s *sim.Scenario, all bool, own []sim.Scenario) (err error) {
	if all || r.changed("replicates") {
		s.Replicates = int(r.replicates)
	}
	if all || r.changed("sizes") {
		if s.Sizes, err = parseSizes(r.sizes); err != nil {
			return fmt.Errorf("--sizes %s: %w", r.sizes, err)
		}
	}
	if r.changed("noise") {
		if s.Noise, err = noiseKind.parse(own, r.noise); err != nil {
			return err
		}
	}
	if r.changed("counts") {
		s.Counts = r.counts
	}
	if r.changed("allow-failures") {
		if s.AllowFailures, err = parseShare(r.allowFailures); err != nil {
			return fmt.Errorf("--allow-failures %s: %w", r.allowFailures, err)
		}
	}
	claims, err := parseAll(r.claims, func(text string) (sim.Claim, error) { return parseRate(text, s.Estimators) })
	s.Claims = slices.Concat(s.Claims, claims)
	return errors.Join(err, addBeats(s, r.beats))
}

// parseShare reads 1% or 0.01. A bare 1 could mean either one fit or all.
func parseShare(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	share, err := spec.ParseNumber(number)
	if percent {
		share /= 100
	}
	if err != nil || share < 0 || share > 1 || share == 1 && !percent {
		return 0, errors.New("expected a share from 0% to 100%, such as 1%")
	}
	return share, nil
}
