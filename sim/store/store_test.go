package store

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"testing"
)

// testdata/format1 is a run as format version 1 stores it, and must open whole
// in every release.
func TestFormat1OpensWhole(t *testing.T) {
	const dir = "testdata/format1"
	m, err := ReadManifest(dir)
	if err != nil {
		t.Fatal(err)
	}
	s := m.Request[0]
	if m.Seed != 1 || m.Build.Arch != "amd64" || s.Truths[1] != (Named{"bd8", "peak"}) || !s.Metrics[1].Squared || !s.Metrics[2].Signed ||
		!slices.Equal(s.Sizes, []int{1, 10, 20}) || len(s.Claims) != 6 || s.Claims[5].Rate.Exponent != -0.4 || s.Claims[5].Rate.Truth != "bd8" {
		t.Errorf("the manifest reads as %+v", m)
	}
	checkRows(t, dir, m, 144)
}

// So must testdata/format1-full, which has what a run may lack: noise, counts, a
// sweep, a script, claims that compare, and a checksum.
func TestFormat1OpensWithItsOptionalFields(t *testing.T) {
	const dir = "testdata/format1-full"
	m, err := ReadManifest(dir)
	if err != nil {
		t.Fatal(err)
	}
	var stored, again any
	data, _ := os.ReadFile(filepath.Join(dir, manifestName))
	written, _ := json.Marshal(m)
	if err := errors.Join(json.Unmarshal(data, &stored), json.Unmarshal(written, &again)); err != nil || !reflect.DeepEqual(stored, again) {
		t.Errorf("the manifest reads as %s (%v)", written, err)
	}
	checkRows(t, dir, m, 10)
}

// checkRows compares the run's rows with DIR-rows.csv, which is what pyarrow read.
func checkRows(t *testing.T, dir string, m *Manifest, count int) {
	file, err := os.Open(dir + "-rows.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	number := func(text string) float64 { x, _ := strconv.ParseFloat(text, 64); return x }
	var got, want []Row
	for _, r := range records[1:] {
		want = append(want, Row{r[0], r[1], r[2], r[3], r[4], r[5], int64(number(r[6])), int64(number(r[7])),
			number(r[8]), r[9], r[10], r[11], float32(number(r[12])), float32(number(r[13]))})
	}
	if err := Scan(dir, m, func(_ Build, rows []Row) { got = append(got, rows...) }); err != nil || len(got) != count || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%v; the rows read as\n%v", err, got)
	}

	results, err := Load(dir, m, m.Request)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range want {
		fits := results.Cells[r.Cell()]
		if fmt.Sprint(fits.Values[r.Replicate-1]) != fmt.Sprint(r.Value) || fits.Build[r.Replicate-1] == 0 || fits.Failure != r.Failure {
			t.Errorf("%+v loads as %+v", r, fits)
		}
	}
}

// Enough rows to span several pages and parts, each written twice.
func TestRoundTripDropsDuplicates(t *testing.T) {
	const count = 300_000
	d, err := Lock(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	m := &Manifest{Format: Format, Request: []Scenario{{
		Name: "s", Truths: []Named{{Name: "t"}}, Estimators: []Named{{Name: "e"}}, Metrics: []Metric{{Name: "m"}}, Sizes: []int{5}, Replicates: count + 1,
	}}}
	rows := make([]Row, count)
	for i := range rows {
		rows[i] = Row{Scenario: "s", Truth: "t", Source: Values, Estimator: "e", Metric: "m", N: 5, Replicate: int64(count - i), Value: math.Sqrt(float64(count - i))}
		if i%3 == 0 {
			rows[i].Flags = "a" + FlagSeparator + strconv.Itoa(i%2)
		}
	}
	w := d.NewWriter()
	if err := errors.Join(d.Begin(m), w.Write(rows), w.Write(rows), w.Write(rows[:10]), w.Flush()); err != nil {
		t.Fatal(err)
	}
	results, err := Load(d.Path, m, m.Request)
	if err != nil {
		t.Fatal(err)
	}
	fits := results.Cells[rows[0].Cell()]
	for i, v := range fits.Values[:count] {
		if v != math.Sqrt(float64(i+1)) {
			t.Fatalf("replicate %d has %v", i+1, v)
		}
	}
	if fits.Build[count] != 0 || fits.Flags["a"] != count/3 || fits.Flags["1"] != count/6 {
		t.Errorf("the missing replicate has build %d, and the flags are %v", fits.Build[count], fits.Flags)
	}
}

func ExampleLoad() {
	m, err := ReadManifest("testdata/format1")
	if err != nil {
		panic(err)
	}
	results, err := Load("testdata/format1", m, m.Request)
	if err != nil {
		panic(err)
	}
	fmt.Println(results.Cells[Cell{Scenario: "adhoc", Truth: "bd8", Estimator: "mle", Metric: "ise", N: 10}].Values)
	// Output: [+Inf +Inf +Inf +Inf]
}
