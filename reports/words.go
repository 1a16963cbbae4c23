package reports

import (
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
