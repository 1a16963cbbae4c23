//go:build unix

// Timings measures the CPU time of every estimator, metric and class of truth,
// and of the commands, and prints the tables of docs/speed.md.
//
// Usage, from the repository's root (`make bench` does it all):
//
//	go run ./internal/timings [FLAGS] [fits|distances|commands|store|func]...
//
// To profile one cell:
//
//	go run ./internal/timings -cpuprofile cpu.out -cell "kde t:df=0.5 10000 l1"
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/ratebench/ratebench/reports/tables"
)

var (
	bench      = flag.String("bench", "bin/bench", "the built command")
	limit      = flag.Duration("cap", 2*time.Second, "CPU time after which a fit or a distance is given up")
	seed       = flag.Uint64("seed", 1, "of the samples")
	verbose    = flag.Bool("v", false, "print each cell to standard error")
	oneCell    = flag.String("cell", "", "time only `ESTIMATOR TRUTH N [METRIC...]`, in this process")
	cpuProfile = flag.String("cpuprofile", "", "write a profile of func, or of -cell repeated for a second, to this `file`")

	onlyEstimators = pattern("estimators")
	onlyTruths     = pattern("truths")
	onlyMetrics    = pattern("metrics")
	onlySizes      = pattern("sizes")
)

func pattern(name string) *regexp.Regexp {
	r := regexp.MustCompile("")
	flag.TextVar(r, name, regexp.MustCompile(""), "time only the "+name+" that match this `regexp`")
	return r
}

type part struct {
	name string
	time func() []tables.Table
}

// A child's peak memory starts from its parent's, so the store goes first.
var parts = []part{{"store", timeStore}, {"fits", timeFits}, {"distances", timeDistances}, {"commands", timeCommands}, {"func", timeFunc}}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *cpuProfile != "" {
		f, err := os.Create(*cpuProfile)
		check(err)
		check(pprof.StartCPUProfile(f))
		defer pprof.StopCPUProfile()
	}
	if *oneCell != "" {
		serve(strings.Fields(*oneCell))
		return
	}
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			log.Fatalf("there is no part %q; there are fits, distances, commands, store and func", name)
		}
	}
	for _, p := range parts {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), p.name) {
			start := time.Now()
			_, err := os.Stdout.Write(append(tables.Markdown(p.time()...), '\n'))
			check(err)
			log.Printf("%s took %.0f s", p.name, time.Since(start).Seconds())
		}
	}
}

// A cell is the time of one fit, or of one metric of it.
type cell struct {
	Estimator, Truth, Metric string
	N                        int
	Time                     time.Duration
	Capped                   bool   // it was given up after Time
	Failure                  string // then Time is that taken to fail
}

// String returns the milliseconds.
func (c cell) String() string {
	switch {
	case c.N == 0:
		return ""
	case c.Capped:
		return "over " + digits(1e3*c.Time.Seconds())
	case c.Failure != "":
		return "fails"
	}
	return digits(1e3 * c.Time.Seconds())
}

func (c cell) logged() cell {
	if *verbose {
		log.Printf("%s\t%s\t%d\t%s\t%.3f\t%s\t%s", c.Estimator, c.Truth, c.N, c.Metric, 1e3*c.Time.Seconds(), c, c.Failure)
	}
	return c
}

// digits gives at least two significant ones, and no exponent.
func digits(v float64) string {
	decimals := 0
	for scaled := v; scaled < 9.95 && decimals < 4; scaled *= 10 {
		decimals++
	}
	return fmt.Sprintf("%.*f", decimals, v)
}

func slowerFirst(a, b cell) int { return cmp.Compare(b.Time, a.Time) }

// slowestTen lists each estimator once, so that one cause does not fill the list.
func slowestTen(title string, cells []cell) tables.Table {
	t := newTable(title, 2, "Estimator", "Truth", "n", "ms")
	listed := map[string]bool{}
	for _, c := range slices.SortedStableFunc(slices.Values(cells), slowerFirst) {
		if len(t.Rows) < 10 && !listed[c.Estimator] {
			listed[c.Estimator] = true
			t.Rows = append(t.Rows, []string{strings.TrimSuffix(c.Estimator+", "+c.Metric, ", "), c.Truth, fmt.Sprint(c.N), c.String()})
		}
	}
	return t
}

// newTable sets all but the first few columns as numbers.
func newTable(title string, texts int, columns ...string) tables.Table {
	t := tables.Table{Title: title}
	for i, name := range columns {
		t.Columns = append(t.Columns, tables.Column{Name: name, Right: i >= texts, Optional: true})
	}
	return t
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
