package truths_test

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new truths to testdata/draws.tsv")

// Stored runs depend on these values. The last one also shows how much
// randomness the blocks before it used. The flag never changes a stored line.
func TestGoldenDraws(t *testing.T) {
	const path = "testdata/draws.tsv"
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	stored := map[string][]string{}
	for line := range strings.Lines(string(data)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		stored[fields[0]] = fields[1:]
	}
	for _, truth := range all(t) {
		x, name := draw(truth, 1201), truth.Name()
		got := []float64{x[0], x[1], x[2], x[1200]}
		switch {
		case stored[name] == nil && *update:
			data = fmt.Appendf(data, "%s\t%.15g\t%.15g\t%.15g\t%.15g\n", name, got[0], got[1], got[2], got[3])
		case len(stored[name]) != len(got):
			t.Errorf("%s has no stored draws; if it is new, run with -update", name)
		}
		for i, text := range stored[name] {
			if want, _ := strconv.ParseFloat(text, 64); !near(got[i], want, 1e-12) {
				t.Errorf("%s draws %v, want %v", name, got, stored[name])
				break
			}
		}
	}
	if *update {
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
