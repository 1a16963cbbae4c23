package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// dataFile writes text to a new file, and returns its path.
func dataFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

type fitOutput struct {
	Estimator          string
	N                  int
	Parameters, Errors map[string]float64
	X, Density, CDF    []float64
}

func fitAsJSON[T any](t *testing.T, path, flags string) (out T) {
	t.Helper()
	r := bench(nil, "fit --format json "+flags, path)
	if err := json.Unmarshal([]byte(r.stdout), &out); err != nil || r.status != 0 {
		t.Fatalf("%s: %v, status %d: %s", flags, err, r.status, r.stderr)
	}
	return out
}

const fewValues = "x\n0.5\n1.5\nNA\n1.75\n3.25\n"

func TestFitFormats(t *testing.T) {
	path := dataFile(t, "x.csv", fewValues)
	const flags = "--estimator histogram:h=1 --at 0.5,1.5,-1 "
	r := bench(nil, "fit --format json "+flags, path)
	if want := `{"estimator":"histogram:h=1","n":4,"parameters":{"h":1},"x":[0.5,1.5,-1],"density":[0.25,0.5,0]}` + "\n"; r.stdout != want {
		t.Errorf("got %s", r.stdout)
	}
	r.want(t, 0, "skipped 1 missing value (line 4)")
	r = bench(nil, "fit --format csv "+flags+"--estimator ecdf:label==1+1", path)
	if want := "x,histogram:h=1,'=1+1\n0.5,0.25,0.25\n1.5,0.5,0.5\n-1,0,0\n"; r.stdout != want {
		t.Errorf("got %s", r.stdout)
	}
	r.want(t, 0, "n=4, h=1")
	bench(nil, "fit", path, "--estimator", "kde:h=2,label=a\x1b[1m").want(t, 0, `a\x1b[1m`, "h=2", "n = 4, mean 1.75")
	if list := fitAsJSON[[]fitOutput](t, path, "--estimator kde --estimator ecdf"); len(list) != 2 || list[1].CDF[len(list[1].CDF)-1] != 1 {
		t.Errorf("got %v", list)
	}
}

func TestFitReadsStandardInput(t *testing.T) {
	defer func(f *os.File) { os.Stdin = f }(os.Stdin)
	path := dataFile(t, "data.svg", "1 2 6")
	for line, status := range map[string]int{"fit": 0, "fit -": 0, "fit --plot " + path: 2} {
		os.Stdin, _ = os.Open(path)
		bench(nil, line).want(t, status, map[int]string{0: "n = 3, mean 3", 2: "overwrite"}[status])
		os.Stdin.Close()
	}
}

func TestFitAgainstATruth(t *testing.T) {
	path := dataFile(t, "x.csv", "0.1 0.2 0.3 0.75")
	// The heights are 1.5 and 0.5.
	out := fitAsJSON[fitOutput](t, path, "--estimator histogram:h=0.5 --truth uniform --metric l1 --metric ise")
	if math.Abs(out.Errors["l1"]-0.5) > 1e-9 || math.Abs(out.Errors["ise"]-0.25) > 1e-9 {
		t.Errorf("got %v", out.Errors)
	}
	if out = fitAsJSON[fitOutput](t, path, "--estimator ecdf --truth uniform"); math.Abs(out.Errors["ks"]-0.45) > 1e-9 {
		t.Errorf("got %v", out.Errors)
	}
	bench(nil, "fit --format json --at 0 --estimator histogram:h=0.5 --truth normal --metric kl", path).want(t, 0, `"errors":{"kl":"Inf"}`)
	out = fitAsJSON[fitOutput](t, path, "--estimator kde:h=amise --truth normal")
	if want := math.Pow(4.0/3/4, 0.2); math.Abs(out.Parameters["h"]/want-1) > 1e-3 {
		t.Errorf("the oracle's h is %v, want %v", out.Parameters["h"], want)
	}
}

func TestFitGrids(t *testing.T) {
	mass := func(out fitOutput) (sum float64) {
		for i := 1; i < len(out.X); i++ {
			sum += (out.X[i] - out.X[i-1]) * (out.Density[i] + out.Density[i-1]) / 2
		}
		return sum
	}
	// Trapezoids give the exact mass only if the grid has both sides of each jump.
	path := dataFile(t, "x.csv", fewValues)
	for _, e := range []string{"histogram:h=0.37", "kde:kernel=uniform,h=0.123", "mle:family=uniform"} {
		if got := mass(fitAsJSON[fitOutput](t, path, "--estimator "+e)); math.Abs(got-1) > 1e-12 {
			t.Errorf("%s has mass %v on its grid", e, got)
		}
	}
	out := fitAsJSON[fitOutput](t, dataFile(t, "x.csv", "1 2 3 4 5 6 7 8 9 1e9"), "--estimator kde:h=0.01")
	if last := slices.Max(out.X); last > 20 || math.Abs(mass(out)-0.9) > 1e-6 {
		t.Errorf("with an outlier, the grid ends at %v and holds mass %v", last, mass(out))
	}
	if out = fitAsJSON[fitOutput](t, path, "--estimator ecdf"); fmt.Sprint(out.X, out.CDF) != "[0.5 1.5 1.75 3.25] [0.25 0.5 0.75 1]" {
		t.Errorf("the ECDF is %v at %v", out.CDF, out.X)
	}
	out = fitAsJSON[fitOutput](t, dataFile(t, "x.csv", "0 1 1 2 5"), "--estimator mle:family=poisson")
	if fmt.Sprint(out.X[:7]) != "[0 1 2 3 4 5 6]" || math.Abs(out.Density[0]-math.Exp(-1.8)) > 1e-12 {
		t.Errorf("the masses are %v at %v", out.Density, out.X)
	}
}

func TestFitPlots(t *testing.T) {
	for _, data := range []string{fewValues, "7", "0 0", "1e-300 3e-300 7e-300", "1e300 3e300 -7e300"} {
		path := dataFile(t, "x.csv", data)
		plot := filepath.Join(filepath.Dir(path), "p.SVG")
		bench(nil, "fit --estimator kde:h=1 --estimator ecdf --plot "+plot, path).want(t, 0)
		if svg := read(t, plot); !strings.Contains(svg, "<path") || strings.Contains(svg, "NaN") {
			t.Errorf("%s: the plot is broken", data)
		}
	}
}

func TestFitErrors(t *testing.T) {
	path := dataFile(t, "x.png", "-1 2 4")
	link := filepath.Join(filepath.Dir(path), "link.png")
	if err := os.Link(path, link); err != nil {
		t.Fatal(err)
	}
	for flags, want := range map[string]string{
		"--plot " + link: "overwrite", "--plot x.jpg": ".png", "--format xml": "xml", "--at 1,a": `"a"`, "--at=": "empty",
		"--metric l1": "--truth", "--estimator kdee": "kde", "--estimator kde:h=oracle": "truth", "other.csv": "second",
		"--estimator kde --estimator kde": "two estimators", "--estimator ecdf --truth normal --metric l1": "does not apply",
	} {
		bench(nil, "fit "+flags, path).want(t, 2, want)
	}
	if read(t, path) != "-1 2 4" {
		t.Error("the data file changed")
	}
	bench(nil, "fit", path+".absent").want(t, 2, "absent")
	bench(nil, "fit", dataFile(t, "x.csv", "1\nabc\n2\n")).want(t, 2, "x.csv: line 2")
	bench(nil, "fit --estimator mle:family=exponential --estimator kde:h=3", path).want(t, 1, "mle:family=exponential failed", "h=3")
}
