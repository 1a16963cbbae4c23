package tables

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim/store"
)

// CSVNames lists the files that CSV returns.
var CSVNames = []string{"summary.csv", "rates.csv", "local_slopes.csv", "claims.csv", "timing.csv", "comparisons.csv", "ranks.csv", "profiles.csv", "sweeps.csv"}

// CSV returns the report as the files of CSVNames, the last two only if it has a
// profile or a sweep. Numbers keep every bit, and only timing.csv differs between two runs
// of one request.
func CSV(r *reports.Report) []store.File {
	const curve = "scenario,truth,estimator,metric,"
	summary := header(curve + "n,replicates,failures,mean,se,median,median_se,variance,variance_se,rms,rms_se,infinite,missing,flags")
	rates := header(curve + "slope,low,high,tail_slope,tail_low,tail_high,statistic,drift,nearest,note")
	local := header(curve + "statistic,from_n,to_n,slope,low,high")
	claims := header("scenario,claim,verdict,expected,reason,truth,estimator,metric,source")
	timing := header(curve + "n,replicates,fit_seconds,metric_seconds,mean,se")
	profiles := header(curve + "n,replicates,statistic,integral,se,note")
	for _, p := range r.Panels {
		// By label, so that the order of the estimators changes no byte.
		for _, c := range slices.SortedFunc(slices.Values(p.Curves), func(a, b *reports.Curve) int {
			return cmp.Compare(a.Estimator.Label, b.Estimator.Label)
		}) {
			key := texts(p.Scenario, p.Truth.Label, c.Estimator.Label, p.Metric.Name)
			row := func(cells ...[]string) []string { return slices.Concat(key, slices.Concat(cells...), sampling(p)) }
			for _, x := range c.Cells {
				if p.Profile != nil {
					for _, s := range p.Statistics() {
						profiles = append(profiles, row(counts(x.N, x.Count), texts(string(s)), numbers(x.Of(s).Value, x.Of(s).SE), texts(x.Caveat(s))))
					}
					continue
				}
				summary = append(summary, row(counts(x.N, x.Replicates, x.Failures),
					numbers(x.Mean.Value, x.Mean.SE, x.Median.Value, x.Median.SE, x.Variance.Value, x.Variance.SE, x.RMS.Value, x.RMS.SE),
					counts(x.Infinite, x.Missing), texts(flagCounts(x.Flags))))
				timing = append(timing, row(counts(x.N, x.Replicates), numbers(x.Seconds, x.MetricSeconds, x.Mean.Value, x.Mean.SE)))
			}
			for _, t := range c.Trends {
				rates = append(rates, row(slope(t.Overall), slope(t.Tail), texts(string(t.Statistic)), numbers(t.Drift.Value, t.Nearest), texts(t.Note)))
				for i, s := range t.Local {
					local = append(local, row(texts(string(t.Statistic)), counts(c.Cells[i].N, c.Cells[i+1].N), slope(s)))
				}
			}
		}
	}
	for _, f := range r.Findings {
		c := f.Curve
		claims = append(claims, append(texts(c.Scenario, f.Words, string(f.Verdict), string(f.Expected), f.Reason, c.Truth.Label, c.Estimator.Label, c.Metric.Name, f.Source), sampling(c.Panel)...))
	}
	var files []store.File
	for i, records := range [][][]string{summary, rates, local, claims, timing, comparisonRecords(r), rankRecords(r), profiles, sweepRecords(r)} {
		if len(records) == 1 && i >= len(CSVNames)-2 {
			continue
		}
		var b bytes.Buffer
		_ = csv.NewWriter(&b).WriteAll(records) // a bytes.Buffer cannot fail
		files = append(files, store.File{Name: CSVNames[i], Data: b.Bytes()})
	}
	return files
}

func header(names string) [][]string { return [][]string{strings.Split(names+",noise,sampling", ",")} }

func comparisonRecords(r *reports.Report) [][]string {
	records := header("scenario,truth,estimator,metric,n,statistic,error,se,failures,rank,best,over_best,over_best_low,over_best_high,baseline,ratio,low,high,pairs,note")
	for _, c := range r.Contests {
		if c.Panels[0].Derived() || len(c.Estimators) < 2 && c.Baseline.Name == "" {
			continue
		}
		order := byLabel(c.Estimators)
		for _, m := range c.Comparisons {
			for _, i := range order {
				e := m.Entries[i]
				if e.Cell == nil {
					continue
				}
				own, rank, pairs := e.Cell.Of(m.Statistic), cmp.Or(e.Rank, math.NaN()), ""
				if c.Baseline.Name != "" {
					pairs = strconv.Itoa(e.ToBaseline.Pairs)
				}
				records = append(records, slices.Concat(texts(m.Scenario, m.Truth.Label, c.Estimators[i].Label, m.Metric.Name), counts(m.N),
					texts(string(m.Statistic)), numbers(own.Value, own.SE), counts(e.Cell.Failures), numbers(rank), texts(strconv.FormatBool(e.Best)),
					ratio(e.ToSmallest), texts(c.Baseline.Label), ratio(e.ToBaseline), []string{pairs}, texts(m.Note), sampling(m.Panel)))
			}
		}
	}
	return records
}

func rankRecords(r *reports.Report) [][]string {
	records := header("scenario,estimator,metric,n,truths,mean_rank,best")
	for _, c := range r.Contests {
		p, order := c.Panels[0], byLabel(c.Estimators)
		for _, ranking := range c.Rankings {
			for _, i := range order {
				place := ranking.Places[i]
				records = append(records, slices.Concat(texts(p.Scenario, c.Estimators[i].Label, p.Metric.Name), counts(ranking.N, ranking.Truths),
					numbers(place.Rank), counts(place.Best), texts(ranking.Noise.Label, store.Source(ranking.Counts))))
			}
		}
	}
	return records
}

func sweepRecords(r *reports.Report) [][]string {
	records := header("scenario,truth,estimator,metric,n,parameter,value,replicates,failures,mean,se,median,median_se,rms,rms_se")
	for _, s := range r.Sweeps() {
		for _, series := range s.Series {
			for i, x := range series.Cells {
				records = append(records, slices.Concat(texts(s.Scenario, s.Truth.Label, series.Label, s.Metric.Name), counts(s.N),
					texts(s.Parameter), numbers(series.Values[i]), counts(x.Replicates, x.Failures),
					numbers(x.Mean.Value, x.Mean.SE, x.Median.Value, x.Median.SE, x.RMS.Value, x.RMS.SE), sampling(series.Curves[i].Panel)))
			}
		}
	}
	return records
}

// byLabel returns the indices of a list in the order of its labels.
func byLabel(list []store.Named) []int {
	order := make([]int, len(list))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(list[i].Label, list[j].Label) })
	return order
}

func ratio(r reports.Ratio) []string { return numbers(r.Value, r.Low, r.High) }

// sampling returns the last columns of every file.
func sampling(p *reports.Panel) []string { return texts(p.Noise.Label, store.Source(p.Counts)) }

// EscapeCSV puts an apostrophe before a text that a spreadsheet would run as a formula.
func EscapeCSV(s string) string {
	if strings.IndexAny(s, "=+-@\t\r") == 0 {
		return "'" + s
	}
	return s
}

func texts(cells ...string) []string {
	for i, s := range cells {
		cells[i] = EscapeCSV(s)
	}
	return cells
}

func counts(values ...int) []string {
	cells := make([]string, len(values))
	for i, v := range values {
		cells[i] = strconv.Itoa(v)
	}
	return cells
}

// numbers writes NaN as an empty cell and infinities as Inf and -Inf, which R
// and pandas both read.
func numbers(values ...float64) []string {
	cells := make([]string, len(values))
	for i, v := range values {
		if !math.IsNaN(v) {
			cells[i] = strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+")
		}
	}
	return cells
}

func slope(s reports.Slope) []string { return numbers(s.Value, s.Low(), s.High()) }
