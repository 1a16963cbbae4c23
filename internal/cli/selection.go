package cli

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/spf13/pflag"

	"github.com/ratebench/ratebench/internal/filename"
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim/spec"
)

// A view holds the flags with which `bench report` shows part of a run, or shows
// it otherwise, and says where. The zero value is the run's own report.
type view struct {
	reports.Selection
	sizes, scale, statistic string
	export, print           string

	factor float64 // scale, once it is read
}

const selectionsName = "selections"

func (v *view) define(flags *pflag.FlagSet) {
	flags.StringArrayVar(&v.Scenarios, "scenario", nil, "show only the scenario of this `name` (repeats)")
	flags.StringArrayVar(&v.Truths, "truth", nil, "show only the truth of this `label` or name (repeats, in the order of the rows)")
	flags.StringArrayVar(&v.Estimators, "estimator", nil, "show only the estimator of this `label` or name (repeats, in the order of the columns)")
	flags.StringArrayVar(&v.Metrics, "metric", nil, "show only the metric of this `name` (repeats)")
	flags.StringVar(&v.sizes, "sizes", "", "show only these `sizes`: 100,400 or 128..1024")
	flags.StringVar(&v.scale, "scale", "", "multiply the errors in tables and plots by this `number`, such as 1000")
	flags.StringVar(&v.statistic, "statistic", "", "compare distances by their `mean|median` (default the mean, if it has a standard error)")
	flags.StringVar(&v.export, "out", "", "write to this `directory` (default DIR, or for a selection a folder in DIR/"+selectionsName+")")
	flags.StringVar(&v.print, "print", "text", "print `text|md|tex`; md and tex write no file unless --out or --formats is given")
}

// parse reads the flags that are text.
func (v *view) parse() (err error) {
	v.Truths = expandRanges(v.Truths)
	if v.sizes != "" {
		if v.Sizes, err = parseSizes(v.sizes); err != nil {
			return fmt.Errorf("--sizes %s: %w", v.sizes, err)
		}
	}
	if v.scale != "" {
		if v.factor, err = spec.ParseNumber(v.scale); err != nil || v.factor < 1e-15 || v.factor > 1e15 {
			return fmt.Errorf("--scale %s: expected a number from 1e-15 to 1e15, such as 1000", v.scale)
		}
	}
	if known := []string{"text", "md", "tex"}; !slices.Contains(known, v.print) {
		return fmt.Errorf("--print: %w", spec.Unknown("format", v.print, known))
	}
	return nil
}

// folder returns where in the run's directory the view's files go: "" for the
// run's own, and otherwise a name that no other selection has.
func (v view) folder(baseline string) string {
	words := slices.Concat(v.Scenarios, v.Metrics, v.Estimators, v.Truths)
	if v.sizes != "" {
		words = append(words, "n"+v.sizes)
	}
	if v.scale != "" {
		words = append(words, "x"+v.scale)
	}
	if v.statistic != "" {
		words = append(words, v.statistic)
	}
	if len(words) == 0 {
		return ""
	}
	whole := fmt.Sprintf("%q %v %v %q %q", [][]string{v.Scenarios, v.Metrics, v.Estimators, v.Truths}, v.Sizes, v.factor, v.statistic, baseline)
	return path.Join(selectionsName, fmt.Sprintf("%s_%08x", filename.Slug(strings.Join(words, " ")), uint32(xxhash.Sum64String(whole))))
}
