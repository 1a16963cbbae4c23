package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/runners"
)

func TestPastALimitNothingIsWritten(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "run")
	var metrics string
	for i := range 400 {
		metrics += fmt.Sprint(" --metric point:x=", i)
	}
	for line, want := range map[string]string{
		small + "--sizes 2^45":                                   "does not fit in memory",
		small + "--sizes 2^45 --counts":                          "2^44",
		small + "--replicates 100000001":                         "200000002 errors to store; the limits are",
		small + "--sizes 1..2^53x1.01" + metrics:                 "the limits are 1000000",
		small + "--sizes 1" + strings.Repeat(",1..2^53x1.01", 4): "over 10000 sizes",
		small + "--shard 1/10001":                                "N ≤ 10000",
		small + "--workers 4097":                                 "from 1 to 4096",
	} {
		bench(nil, line, "--out", dir).want(t, exitUsage, want)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the directory was made")
	}
	bench(nil, "fit --at 0"+strings.Repeat(",1", maxPoints)).want(t, exitUsage, "the limit is 100000")

	huge, err := os.Create(filepath.Join(t.TempDir(), "huge.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer huge.Close()
	if huge.Truncate(4<<30+1) == nil { // it takes no room
		bench(nil, "fit", huge.Name()).want(t, exitUsage, "limit of 4 GiB")
	}
}

// FuzzSizes checks that any text gives an error, or sizes within the limits that
// read back as themselves.
func FuzzSizes(f *testing.F) {
	for _, text := range []string{"100,400", "50..800", "2^4..2^9x4", "1e3..1e5x10, 2e5", "1..4x1.5", "1..2^53x1.01", "1..9xInf", "0x1p4"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sizes, err := parseSizes(text)
		if err != nil {
			return
		}
		if len(sizes) == 0 || len(sizes) > runners.MaxSizes || slices.Min(sizes) < 1 || slices.Max(sizes) > 1<<53 {
			t.Fatalf("%q gives %v", text, sizes)
		}
		again, err := parseSizes(strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", ","))
		if err != nil || !slices.Equal(again, sizes) {
			t.Fatalf("%q gives %v, which reads back as %v (%v)", text, sizes, again, err)
		}
	})
}
