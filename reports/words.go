package reports

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ratebench/ratebench/sim"
)

// Words names a statistic of the panel's metric, as in "Mean L1 error".
func (p *Panel) Words(statistic sim.Statistic) string {
	if p.Profile != nil {
		return "Integrated " + map[sim.Statistic]string{
			sim.SquaredBias: "squared bias", sim.Variance: "variance", sim.Bias: "absolute bias", sim.SD: "standard deviation",
		}[statistic]
	}
	return map[sim.Statistic]string{
		sim.Mean: "Mean ", sim.Median: "Median ", MedianAbs: "Median absolute ", sim.RMS: "Root mean square ", sim.Bias: "Absolute mean ", sim.Variance: "Variance of ",
	}[statistic] + MetricWords(p.Metric.Name)
}

// MetricWords returns a metric's name as prose has it, such as "L1 error".
func MetricWords(name string) string {
	base, keys, hasKeys := strings.Cut(name, ":")
	words, ok := map[string]string{
		"l1": "L1 error", "l2": "L2 error", "ise": "ISE", "sup": "sup-norm error", "tv": "total variation",
		"hellinger": "squared Hellinger distance", "kl": "KL divergence", "pearson": "Pearson divergence",
		"ks": "Kolmogorov distance", "point": "pointwise error", "param": "parameter error",
	}[base]
	switch {
	case !ok:
		return name
	case hasKeys:
		return words + " (" + keys + ")"
	}
	return words
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// Slug joins texts into a name that is safe for a file on any system.
func Slug(texts ...string) string {
	parts := make([]string, len(texts))
	for i, text := range texts {
		part := unsafeInName.ReplaceAllString(strings.ToLower(text), "-")
		if parts[i] = strings.Trim(part[:min(len(part), 40)], "-"); parts[i] == "" {
			parts[i] = "x"
		}
	}
	return strings.Join(parts, "_")
}

// FileNames holds the names that have been given out in one folder.
type FileNames map[string]bool

// Take gives out name or, if that is taken, name with the first free number.
func (taken FileNames) Take(name string) string {
	free := name
	for i := 2; taken[free]; i++ {
		free = fmt.Sprintf("%s_%d", name, i)
	}
	taken[free] = true
	return free
}
