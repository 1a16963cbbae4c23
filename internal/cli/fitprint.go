package cli

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/runners"
)

// Default grids have at most about this many even steps.
const tablePoints, filePoints = 40, 1000

// A fitColumn holds a curve at the points to print.
type fitColumn struct {
	name         string
	density, cdf []float64 // cdf only for an ECDF
}

func (c fitColumn) shown() []float64 {
	if c.cdf != nil {
		return c.cdf
	}
	return c.density
}

// columns evaluates the estimates and then the truth.
func (s *scene) columns(x []float64) (list []fitColumn, err error) {
	onlyECDFs := !slices.ContainsFunc(s.fits, func(f *fitted) bool { return !f.ecdf })
	for i, c := range s.curves() {
		column := fitColumn{name: c.label, density: c.densities(x...)}
		isTruth := i == len(s.fits)
		if isTruth {
			column.name = "truth"
		} else if k := slices.IndexFunc(column.density, math.IsNaN); k >= 0 {
			return nil, findings(fmt.Sprintf("%s failed: its density at %g is NaN", c.label, x[k]))
		}
		if c.ecdf || isTruth && onlyECDFs {
			column.cdf = c.cdf(x...)
		}
		list = append(list, column)
	}
	return list, nil
}

func (a *app) printFit(s *scene, format string, r fitRequest) (err error) {
	defer recoverAs(&err)
	x := r.at
	if len(x) == 0 {
		if format == "table" {
			x = s.grid(tablePoints, false)
		} else {
			x = s.grid(filePoints, true)
		}
		if s.outside > 0 {
			a.say(fmt.Sprintf("the grid stops short of %d of the values, which are far out; they are fitted, and --at evaluates anywhere", s.outside))
		}
	}
	columns, err := s.columns(x)
	if err != nil {
		return err
	}
	var out []byte
	switch format {
	case "json":
		out, err = s.json(x, columns, len(r.estimators) > 1)
	case "csv":
		out = csvOf(x, columns)
		for _, f := range s.fits {
			facts := []string{"n=" + strconv.Itoa(len(s.values)), parameterText(f.Params, exact)}
			for _, m := range f.Scores {
				facts = append(facts, m.Metric+"="+scoreText(m, exact))
			}
			a.say(f.label + ": " + strings.Join(slices.DeleteFunc(append(facts, f.Flags...), func(s string) bool { return s == "" }), ", "))
		}
	default:
		out = tables.Text(s.fitTable(), s.valueTable(x, columns))
	}
	if err == nil {
		_, err = a.stdout.Write(out)
	}
	return err
}

// exact writes every bit of v, and infinities as R and pandas read them.
func exact(v float64) string { return strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+") }

func rounded(v float64) string { return strings.TrimPrefix(strconv.FormatFloat(v, 'g', 6, 64), "+") }

func parameterText(params map[string]float64, number func(float64) string) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(params)) {
		parts = append(parts, key+"="+number(params[key]))
	}
	return strings.Join(parts, ", ")
}

func scoreText(m runners.Measurement, number func(float64) string) string {
	if m.Err != nil {
		return "failed"
	}
	return number(m.Value)
}

// summary describes the sample in a line.
func (s *scene) summary() string {
	mean, sd := s.sample.Moments()
	lo, hi := s.sample.Range()
	d := 6
	if sd < 1e-3*math.Abs(mean) { // times, say, which differ in their last digits
		d = 15
	}
	return fmt.Sprintf("n = %d, mean %.*g, sd %.6g, min %.*g, median %.*g, max %.*g", s.sample.Len(), d, mean, sd, d, lo, d, s.sample.Quantile(0.5), d, hi)
}

func (s *scene) fitTable() tables.Table {
	t := tables.Table{Title: s.summary(), Columns: []tables.Column{
		{Name: "estimator"}, {Name: "parameters", Wrap: 50, Optional: true}, {Name: "flags", Wrap: 40, Optional: true},
	}}
	for _, m := range s.fits[0].Scores {
		t.Columns = append(t.Columns, tables.Column{Name: m.Metric, Right: true})
	}
	for _, f := range s.fits {
		row := []string{f.label, parameterText(f.Params, rounded), strings.Join(f.Flags, "; ")}
		for _, m := range f.Scores {
			row = append(row, scoreText(m, rounded))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (s *scene) valueTable(x []float64, columns []fitColumn) tables.Table {
	t := tables.Table{Title: "Density", Columns: []tables.Column{{Name: "x", Right: true}}}
	kinds := make([]string, len(columns))
	for i, c := range s.curves() {
		if kinds[i] = t.Title; columns[i].cdf != nil {
			kinds[i] = "Distribution function"
		} else if c.discrete() {
			kinds[i] = "Probability"
		}
	}
	t.Title = kinds[0]
	for i, c := range columns {
		if kinds[i] != t.Title {
			c.name += " (" + strings.ToLower(kinds[i]) + ")"
		}
		t.Columns = append(t.Columns, tables.Column{Name: c.name, Right: true})
	}
	for i, v := range x {
		row := []string{strconv.FormatFloat(v, 'g', 16, 64)}
		if short := exact(v); len(short) < len(row[0]) {
			row[0] = short
		}
		for _, c := range columns {
			row = append(row, rounded(c.shown()[i]))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// csvOf returns x and the columns beside it.
func csvOf(x []float64, columns []fitColumn) []byte {
	var b bytes.Buffer
	w := csv.NewWriter(&b) // a bytes.Buffer cannot fail
	record := []string{"x"}
	for _, c := range columns {
		record = append(record, tables.EscapeCSV(c.name))
	}
	_ = w.Write(record)
	for i, v := range x {
		record[0] = exact(v)
		for k, c := range columns {
			record[k+1] = exact(c.shown()[i])
		}
		_ = w.Write(record)
	}
	w.Flush()
	return b.Bytes()
}

// A jsonNumber is "Inf" or "-Inf" if it is infinite, and null if it is NaN.
type jsonNumber float64

func (n jsonNumber) MarshalJSON() ([]byte, error) {
	switch v := float64(n); {
	case math.IsNaN(v):
		return []byte("null"), nil
	case math.IsInf(v, 0):
		return json.Marshal(exact(v))
	default:
		return json.Marshal(v)
	}
}

func jsonNumbers(values []float64) (list []jsonNumber) {
	for _, v := range values {
		list = append(list, jsonNumber(v))
	}
	return list
}

type fitJSON struct {
	Estimator  string                `json:"estimator"`
	N          int                   `json:"n"`
	Parameters map[string]jsonNumber `json:"parameters"`
	X          []jsonNumber          `json:"x"`
	Density    []jsonNumber          `json:"density"`
	CDF        []jsonNumber          `json:"cdf,omitempty"`
	Errors     map[string]jsonNumber `json:"errors,omitempty"`
	Flags      []string              `json:"flags,omitempty"`
}

func (s *scene) json(x []float64, columns []fitColumn, array bool) ([]byte, error) {
	var list []fitJSON
	for i, f := range s.fits {
		j := fitJSON{
			Estimator: f.label, N: len(s.values), Parameters: map[string]jsonNumber{}, Errors: map[string]jsonNumber{},
			X: jsonNumbers(x), Density: jsonNumbers(columns[i].density), CDF: jsonNumbers(columns[i].cdf), Flags: f.Flags,
		}
		for key, v := range f.Params {
			j.Parameters[key] = jsonNumber(v)
		}
		for _, m := range f.Scores {
			j.Errors[m.Metric] = jsonNumber(m.Value)
		}
		list = append(list, j)
	}
	var value any = list[0]
	if array {
		value = list
	}
	out, err := json.Marshal(value)
	return append(out, '\n'), err
}
