//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ratebench/ratebench/reports/tables"
)

func timeFits() []tables.Table {
	t := newTable("One fit, in ms: "+strings.Join(classNames, " / "), 1, "Estimator")
	for _, n := range sizes() {
		t.Columns = append(t.Columns, tables.Column{Name: fmt.Sprint("n = ", n), Right: true})
	}
	var all []cell
	for _, s := range subjects() {
		if s.script {
			continue
		}
		row := []string{s.name}
		for _, n := range sizes() {
			var times []string
			for _, truth := range s.classes() {
				if truth != "" {
					all = append(all, measure(s.name, truth, n)[0])
					times = append(times, all[len(all)-1].String())
				}
			}
			row = append(row, strings.Join(times, " / "))
		}
		t.Rows = append(t.Rows, row)
	}
	return []tables.Table{t, slowestTen("The slowest fits", all)}
}

// The goal for a distance.
const (
	goalTime = 5 * time.Millisecond
	goalSize = 10_000
)

func timeDistances() []tables.Table {
	byEstimate := newTable(fmt.Sprintf("One metric at n = %d, in ms, over all metrics and benchmark truths", goalSize), 1,
		"Estimate", "Median", "Slowest", "Which", fmt.Sprint("Over ", goalTime))
	byEstimate.Columns[3].Right = false
	var all []cell
	for _, s := range subjects() {
		if s.script || s.tuned || !slices.Contains(sizes(), goalSize) {
			continue
		}
		var cells []cell
		for _, truth := range s.benchmarks() {
			cells = append(cells, measure(s.name, truth, goalSize, metricNames()...)...)
		}
		// A quick refusal is no distance.
		cells = slices.DeleteFunc(cells, func(c cell) bool { return c.Failure != "" && c.Time <= goalTime })
		if len(cells) == 0 {
			continue
		}
		slices.SortStableFunc(cells, slowerFirst)
		over := 0
		for over < len(cells) && cells[over].Time > goalTime {
			over++
		}
		byEstimate.Rows = append(byEstimate.Rows, []string{
			s.name, cells[len(cells)/2].String(), cells[0].String(), cells[0].Metric + " on " + cells[0].Truth, fmt.Sprint(over, " of ", len(cells)),
		})
		all = append(all, cells...)
	}
	return []tables.Table{byEstimate, metricsBySize(), slowestTen("The slowest metrics", all)}
}

func metricsBySize() tables.Table {
	t := newTable("One metric of the default kde, in ms: "+strings.Join(classNames, " / "), 1, "Metric")
	kde := subject{name: "kde"}
	if !onlyEstimators.MatchString(kde.name) {
		return t
	}
	names := slices.DeleteFunc(metricNames(), func(m string) bool { return strings.HasPrefix(m, "param") })
	for _, name := range names {
		t.Rows = append(t.Rows, []string{name})
	}
	for _, n := range sizes() {
		t.Columns = append(t.Columns, tables.Column{Name: fmt.Sprint("n = ", n), Right: true})
		times := make([][]string, len(names))
		for _, truth := range kde.classes() {
			if truth != "" && len(names) > 0 {
				for i, c := range measure(kde.name, truth, n, names...) {
					times[i] = append(times[i], c.String())
				}
			}
		}
		for i := range names {
			t.Rows[i] = append(t.Rows[i], strings.Join(times[i], " / "))
		}
	}
	return t
}
