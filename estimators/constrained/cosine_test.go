package constrained

import (
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// Fits to a narrow peak nearly vanish in places, and a bound that barely binds
// leaves them so.
func TestInformationIsBoundedNearZeros(t *testing.T) {
	const steps = 50_000
	x := floats.Span(make([]float64, steps+1), 0, 1)
	information := func(e sim.Estimate) (total float64) {
		h := tallyOf(e, x, 1).p
		for i := range steps {
			d := 2 * (math.Sqrt(h[i+1]) - math.Sqrt(h[i]))
			total += d * d * steps
		}
		return total
	}
	problems, failed, worst := testenv.Pick(24, 300), 0, 0.0
	for k := 1; k <= problems; k++ {
		e := Cosine{Q: 2 + k%testenv.Pick(3, 11), Upper: 1}
		s := testenv.Draw(t, truths.Truncate(truths.Normal(float64(k%7)/7, 0.03*float64(1+k%5)), 0, 1), 3+k%40, k)
		bound := information(testenv.Fit(t, e, s)) * []float64{0.5, 0.8, 0.95, 0.99}[k%4]
		e.Given = []Constraint{Fisher(bound)}
		if fit, err := e.Fit(s); errors.Is(err, ErrNotConverged) {
			failed++
		} else if err != nil {
			t.Error(err)
		} else {
			worst = max(worst, information(fit)/bound-1)
		}
	}
	t.Logf("%d of %d did not converge, and the others exceed the bound by at most %.2g", failed, problems, worst)
	if worst > 1e-3 || 100*failed > problems {
		t.Fail()
	}
}

func TestIntervalTooWideForTheSample(t *testing.T) {
	x, _ := testenv.Draw(t, truths.Exponential(1), 50, 1).Values(nil)
	outlier := testenv.Sample(t, append(x, 1e4)...)
	floats.AddConst(1e6, x)
	offset := testenv.Sample(t, x...)
	for _, s := range []*sim.Sample{outlier, offset} {
		if _, err := (Cosine{}).Fit(s); err == nil || !strings.Contains(err.Error(), "give lower and upper") {
			t.Errorf("the default interval gives %v", err)
		}
		if testenv.Fit(t, Cosine{Upper: 2e6}, s); len(s.TakeFlags()) != 1 {
			t.Error("a given interval is not flagged")
		}
	}
	if testenv.Fit(t, Cosine{Lower: 1e6}, offset); len(offset.TakeFlags()) != 0 {
		t.Error("a fitting interval is flagged")
	}
}
