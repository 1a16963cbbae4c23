package script

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

var (
	identifier = regexp.MustCompile(`^[\pL_.][\pL\d_.]*$`)
	integer    = regexp.MustCompile(`^[-+]?\d+$`)
	infinity   = regexp.MustCompile(`^[-+]?[Ii]nf$`)
)

func checkArg(key, value string) error {
	switch {
	case !identifier.MatchString(key):
		return fmt.Errorf("the key %q is not the name of an argument", key)
	case key == "noise":
		return fmt.Errorf("the key noise is not for options: fit is told the noise of the sample, as set by --noise")
	case key == "file" || key == "interpreter":
		return fmt.Errorf("the key %s belongs to the estimator, and cannot be an argument of fit", key)
	case strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("the value of %s holds a control character", key)
	}
	return nil
}

// arguments returns fit's arguments as triples of key, type and value. The keys
// of the noise begin with a dollar sign.
func arguments(args map[string]string, noise sim.Truth) (fields []string) {
	for _, key := range slices.Sorted(maps.Keys(args)) {
		kind, value := typed(args[key])
		fields = append(fields, key, kind, value)
	}
	if noise == nil {
		return fields
	}
	family, params := "other", map[string]float64{}
	if p, ok := noise.(sim.Parametric); ok {
		family, _, _ = strings.Cut(noise.Name(), ":")
		maps.Copy(params, p.Params())
	}
	switch family {
	case "normal":
		params["sd"] = params["sigma"]
	case "laplace":
		params["sd"] = math.Sqrt2 * params["scale"]
	}
	for _, key := range slices.Sorted(maps.Keys(params)) {
		fields = append(fields, "$"+key, "number", exact(params[key]))
	}
	return append(fields, "$name", "text", noise.Name(), "$family", "text", family)
}

// typed returns the type as which a value arrives, and its form on the way.
func typed(value string) (kind, form string) {
	if n := len(value); n >= 2 && value[0] == value[n-1] && (value[0] == '\'' || value[0] == '"') {
		return "text", value[1 : n-1]
	}
	if lower := strings.ToLower(value); lower == "true" || lower == "false" {
		return "boolean", lower
	}
	if integer.MatchString(value) {
		return "integer", value
	}
	if infinity.MatchString(value) {
		return "number", value
	}
	if x, err := spec.ParseNumber(value); err == nil {
		return "number", exact(x)
	}
	return "text", value
}

// exact writes x in hexadecimal, since R may round decimal digits wrongly.
func exact(x float64) string { return strconv.FormatFloat(x, 'x', -1, 64) }

// A signature lists the arguments of fit.
type signature struct {
	sample          string   // the first
	named, required []string // of the rest
	open            bool     // whether it takes any other
}

// check refuses keys that fit does not take, and the lack of one that it needs.
func (s signature) check(args map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(args)) {
		switch {
		case key == s.sample:
			return fmt.Errorf("the key %s is fit's name for the sample", key)
		case s.open || slices.Contains(s.named, key):
		default:
			return spec.Unknown("key", key, append(slices.Clone(s.named), "file", "interpreter", "label"))
		}
	}
	for _, key := range s.required {
		if _, ok := args[key]; !ok && key != "noise" {
			return fmt.Errorf("fit has no default for %s, so it needs %[1]s=", key)
		}
	}
	return nil
}
