package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/sim/spec"
)

type smoother struct {
	Order  int      `key:"order,k" default:"2"`
	Method string   `key:"method" default:"fast" choices:"fast|exact"`
	From   *float64 `key:"from"`
}

var entries = []spec.Entry[smoother]{spec.Define("smoother", "", func(s smoother) smoother { return s })}

func Example() {
	s, err := spec.Parse("estimator", "smoother:k=3,method=fast,from=1/4", entries)
	fmt.Println(spec.Name("smoother", s), err)
	// Output: smoother:from=0.25,order=3 <nil>
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"smother":               `unknown estimator "smother"; did you mean "smoother"?`,
		"smoother:odrer=1":      `did you mean "order"?`,
		"smoother:method=Exact": `did you mean "exact"?`,
		"smoother:k=1,order=1":  "given twice",
		"smoother:k=1.5":        "not a whole number",
		"smoother:from=1/0":     "not a finite number",
		"smoother:from":         "expected key=value",
		"smoother:":             "expected key=value",
	} {
		if _, err := spec.Parse("estimator", text, entries); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestCutLabel(t *testing.T) {
	for text, want := range map[string][2]string{
		"a":                    {"a", ""},
		"a:label=x":            {"a", "x"},
		"a:h=1,label=x, y=2":   {"a:h=1", "x, y=2"},
		"a:label=x,h=1":        {"a:h=1", "x"},
		"a:k=2,label=(x),h=1":  {"a:k=2,h=1", "(x)"},
		"0.5*a+0.5*b:label=ab": {"0.5*a+0.5*b", "ab"},
	} {
		if rest, label := spec.CutLabel(text); [2]string{rest, label} != want {
			t.Errorf("%s: got %q and %q", text, rest, label)
		}
	}
}
