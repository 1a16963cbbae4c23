package reports

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// Describe puts a claim of the scenario s in words.
func Describe(c store.Claim, s store.Scenario) string {
	subject, _ := c.Subject()
	what := *subject.Metric
	if subject.Statistic != "" {
		what = string(subject.Statistic) + " of " + what
	}
	other := label(s.Estimators, *subject.OtherEstimator)
	scaled := func(power float64) string {
		text := what
		if other != "" {
			text += " over " + other + "'s"
		}
		if power != 0 {
			text = strings.TrimSuffix("n^"+Fraction(power), "^1") + " × " + text
		}
		return text
	}
	at := func(n int) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprint(" at n = ", n)
	}
	var words string
	switch {
	case c.Rate != nil:
		words = what + " has rate " + describeRate(*c.Rate)
	case c.Value != nil && c.Value.Limit:
		words = fmt.Sprintf("%s tends to %.5g", scaled(c.Value.Power), c.Value.Want)
	case c.Value != nil:
		words = fmt.Sprintf("%s = %.5g%s", scaled(c.Value.Power), c.Value.Want, at(c.Value.N))
	case c.Bound != nil && c.Bound.AtLeast:
		words = fmt.Sprintf("%s ≥ %.5g%s", scaled(c.Bound.Power), c.Bound.By, at(c.Bound.N))
	case c.Bound != nil:
		words = fmt.Sprintf("%s ≤ %.5g%s", scaled(c.Bound.Power), c.Bound.By, at(c.Bound.N))
	case c.Law != nil && c.Law.Scale == 0:
		words = fmt.Sprintf("standardised %s tends to the %s law", what, c.Law.Limit)
	case c.Law != nil:
		words = strings.Replace(fmt.Sprintf("%s / %.5g tends to the %s law", scaled(c.Law.Power), c.Law.Scale, c.Law.Limit), " / 1 ", " ", 1)
	case c.Beats != nil:
		words = fmt.Sprintf("beats %s in %s%s", other, what, at(c.Beats.N))
	case c.Share != nil && other != "":
		words = fmt.Sprintf("%s is smaller than %s's on %.4g%% of samples%s", what, other, 100*c.Share.Want, at(c.Share.N))
	case c.Share != nil:
		words = fmt.Sprintf("%s < %.5g on %.4g%% of samples%s", what, c.Share.Below, 100*c.Share.Want, at(c.Share.N))
	default:
		words = describeOrder(*c.Order, other)
	}
	return fmt.Sprintf("%s on %s: %s", label(s.Estimators, *subject.Estimator), setting(label(s.Truths, *subject.Truth), s.Noise, s.Counts), words)
}

func describeRate(c sim.Rate) string {
	rate := "n^" + Fraction(c.Exponent)
	if c.OfLog {
		rate = "(log n)^" + Fraction(c.Exponent)
	} else if c.Log != 0 {
		rate += " (log n)^" + Fraction(c.Log)
	}
	if c.AtMost {
		return "O(" + rate + ")"
	}
	return rate
}

func describeOrder(c sim.Order, other string) string {
	left, right := c.Metric, cmp.Or(c.ThanMetric, c.Metric)
	if c.Power != 0 && c.Power != 1 {
		left += "^" + Fraction(c.Power)
	}
	if c.Factor != 0 && c.Factor != 1 {
		left = Fraction(c.Factor) + " × " + left
	}
	if other != "" {
		right = other + "'s " + right
	}
	return left + " ≤ " + right + " on every sample"
}

func label(list []store.Named, name string) string {
	for _, n := range list {
		if n.Name == name {
			return n.Label
		}
	}
	return name
}

// Fraction writes an exponent as a simple fraction, such as -2/5, if it is one.
func Fraction(x float64) string {
	for bottom := 1.0; bottom <= 15; bottom++ {
		if top := math.Round(x * bottom); math.Abs(x*bottom-top) < 1e-9 {
			return strings.TrimSuffix(fmt.Sprintf("%.0f/%.0f", top+0, bottom), "/1")
		}
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}
