// Peers times bench beside R and Python on the same work, in one run, and checks
// that their mean errors agree. It exits 1 if a goal is missed.
//
// Usage, from the repository's root (`make speed` does it all):
//
//	internal/peers/setup DIR
//	go run ./internal/peers -bench bin/bench -env DIR [WORKLOAD...]
package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ratebench/ratebench/reports/tables"
)

type workload struct {
	name, args string
	peers      []peer
}

type peer struct {
	variant, title string
	goal           float64
}

var workloads = []workload{
	{"kde-large", "--truth mw6 --estimator kde:h=normal --sizes 1024..1048576 --replicates 200", []peer{{"kdepy", "KDEpy", 5}, {"numba", "Numba", 2}, {"self", "one worker", 1.85}}},
	{"kde-small", "--truth mw6 --estimator kde:h=normal --sizes 50..800 --replicates 10000", []peer{{"r", "KernSmooth", 25}, {"numba", "Numba", 2}}},
	{"kde-sj", "--truth mw10 --estimator kde:h=sj --sizes 100..6400 --replicates 1000", []peer{{"r", "R", 10}}},
	{"normal-mle", "--truth normal --estimator mle:family=normal --sizes 128..131072 --replicates 2000", []peer{{"numpy", "NumPy", 5}, {"self", "one worker", 1.85}}},
	{"grenander", "--truth exponential --estimator grenander --sizes 256..262144 --replicates 400", []peer{{"scipy", "SciPy", 6}}},
	{"log-concave", "--truth normal --estimator logconcave --sizes 100..1600 --replicates 40", []peer{{"r", "logcondens", 30}}},
	{"logspline", "--truth mw6 --estimator logspline --sizes 10000 --replicates 200", []peer{{"r-forge", "logspline", 10}}},
}

// otherMethod marks the workloads whose peer is not quite the same estimator, so
// that our error need only be no greater. R's logspline adds and deletes knots
// one by one, where ours keeps them at quantiles.
var otherMethod = map[string]bool{"logspline": true}

var (
	bench  = flag.String("bench", "bin/bench", "the built command")
	env    = flag.String("env", "bin/peers", "the directory given to setup")
	rounds = flag.Int("rounds", 5, "timings of each program, of which the median counts")
)

const workers = 2

// A timing is one run: its seconds, and its mean error at each size.
type timing struct {
	Seconds  float64
	Mean, SE []float64
}

func main() {
	flag.Parse()
	table := tables.Table{Title: fmt.Sprintf("Median seconds of %d rounds, on %d cores", *rounds, workers)}
	for i, name := range []string{"workload", "peer", "peer's", "ours", "ratio", "goal", "largest z"} {
		table.Columns = append(table.Columns, tables.Column{Name: name, Right: i >= 2})
	}
	missed := false
	for _, w := range workloads {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), w.name) {
			continue
		}
		for _, p := range w.peers {
			// Turn about, so that a slow spell of the machine falls on both.
			var ours, theirs []timing
			for range *rounds {
				ours, theirs = append(ours, w.runBench(workers)), append(theirs, w.runPeer(p))
			}
			us, them := median(ours), median(theirs)
			ratio, z := them.Seconds/us.Seconds, 0.0
			for i := range us.Mean {
				excess := (us.Mean[i] - them.Mean[i]) / math.Hypot(us.SE[i], them.SE[i])
				if z = max(z, excess); !otherMethod[w.name] {
					z = max(z, -excess)
				}
			}
			goal := fmt.Sprint(p.goal)
			if ratio < p.goal || !(z < 4) {
				goal, missed = goal+" MISSED", true
			}
			table.Rows = append(table.Rows, []string{w.name, p.title, fmt.Sprintf("%.2f", them.Seconds), fmt.Sprintf("%.3f", us.Seconds), fmt.Sprintf("%.2f", ratio), goal, fmt.Sprintf("%.1f", z)})
		}
	}
	os.Stdout.Write(tables.Markdown(table))
	if missed {
		os.Exit(1)
	}
}

func median(t []timing) timing {
	slices.SortFunc(t, func(a, b timing) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return t[len(t)/2]
}

// runBench times the whole process, from its start to stored results.
func (w workload) runBench(workers int) (t timing) {
	dir, err := os.MkdirTemp("", "peers")
	check(err)
	defer os.RemoveAll(dir)
	start := time.Now()
	output(*bench, slices.Concat([]string{"run", "--metric", "l1", "--formats", "csv", "--out", dir, "--workers", strconv.Itoa(workers)}, strings.Fields(w.args))...)
	t.Seconds = time.Since(start).Seconds()

	summary, err := os.ReadFile(filepath.Join(dir, "summary.csv"))
	check(err)
	rows, err := csv.NewReader(bytes.NewReader(summary)).ReadAll()
	check(err)
	column := func(name string) (values []float64) {
		for _, row := range rows[1:] {
			v, err := strconv.ParseFloat(row[slices.Index(rows[0], name)], 64)
			check(err)
			values = append(values, v)
		}
		return values
	}
	t.Mean, t.SE = column("mean"), column("se")
	return t
}

// runPeer returns the peer's own timing, which leaves out its start-up.
func (w workload) runPeer(p peer) (t timing) {
	program, script := filepath.Join(*env, "py", "bin", "python"), "peers.py"
	switch p.variant {
	case "self":
		return w.runBench(1)
	case "r":
		program, script = "Rscript", "peers.R"
	case "r-forge":
		program, script = filepath.Join(*env, "rlogspline", "bin", "Rscript"), "peers.R"
	}
	check(json.Unmarshal(output(program, filepath.Join("internal", "peers", script), w.name, p.variant, strconv.Itoa(workers)), &t))
	return t
}

func output(program string, args ...string) []byte {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	check(err)
	return out
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
