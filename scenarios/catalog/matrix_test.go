package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// The main variants of each estimator. The first list meets samples without
// noise, and the second samples with it.
var (
	plainVariants = strings.Fields(`
		kde kde:kernel=laplace kde:kernel=uniform kde:kernel=epanechnikov kde:kernel=flattop,h=0.7 kde:h=0.8*n^-0.2
		kde:h=lscv kde:h=isj kde:h=double kde:h=amise kde:h=oracle kde:from=0 kde:from=0,boundary=linear
		histogram histogram:h=cv histogram:h=scott,origin=range histogram:h=0.5 histogram:h=oracle
		mle mle:family=exponential mle:family=uniform mle:family=poisson mle:family=binomial,m=20 mle:family=geometric mle:family=bernoulli
		leastsquares leastsquares:family=exponential leastsquares:family=uniform leastsquares:family=poisson
		moments moments:family=uniform spacings spacings:family=exponential quantile quantile:family=uniform ecdf
		good good:h=0.5 grenander convex logconcave monotone unimodal
		em ems nems nems:data=smoothed,h=0.3 gooddeconv gooddeconv:roughness=1 fourier fourier:kernel=sinc fourier:kernel=tikhonov
		logspline logspline:knots=5 logspline:knots=bic,from=0 rootsieve rootsieve:dim=6
		convsieve convsieve:h=0.3 convsieve:kernel=laplace histsieve histsieve:h=aic
		cosine cosine:shape=decreasing cosine:lower=-4,upper=4,q=10,shape=unimodal cosine:lower=-4,upper=4,mean=-1..1,variance=..2,fisher=2
		pmf:support=0..40 pmf:support=0..40,shape=unimodal,mean=..6 table:rows=4,columns=8 table:rows=4,columns=8,rowlaw=binomial,columnlaw=binomial`)
	noisyVariants = strings.Fields(`
		kde em em:steps=20 ems nems nems:data=smoothed,h=0.3 nems:h=0.3,from=0 gooddeconv gooddeconv:roughness=1
		fourier fourier:output=raw fourier:kernel=sinc fourier:kernel=sinc,output=raw fourier:kernel=tikhonov,output=clipped
		fourier:kernel=tikhonov,output=constrained,h=0.3 rootsieve histsieve`)

	matrixNoises = []sim.Truth{truths.Normal(0, 0.5), truths.Laplace(0, 0.3)}
	matrixSizes  = []int{1, 2, 10, 1000}

	matrixMetrics = strings.Fields(`l1 l2 ise sup tv hellinger kl kl:first=estimate pearson pearson:first=estimate ks
		l1:to=0.3 l1:from=0.3 point:x=1 param:name=mu`)
)

// Every estimator meets every truth with every metric, and gives a right value,
// an honest infinity or a failure that names its cause. The quick run takes a
// few cells of each estimator, and the long run all.
func TestMatrix(t *testing.T) {
	var laws []*law
	for _, entry := range truths.Families() {
		truth, err := truths.Parse(entry.Name)
		if err != nil {
			t.Fatal(err)
		}
		laws = append(laws, newLaw(truth))
	}
	all, outcomes := slices.Concat(plainVariants, noisyVariants), &tally{counts: map[string]int{}}
	for _, entry := range Estimators() {
		named := func(text string) bool { return strings.HasPrefix(text+":", entry.Name+":") }
		if !slices.ContainsFunc(all, named) && entry.Name != "r" && entry.Name != "python" {
			t.Errorf("%s is not in the matrix", entry.Name)
		}
	}
	t.Cleanup(func() { outcomes.log(t) })
	for i, text := range all {
		noisy, name := i >= len(plainVariants), text
		if noisy {
			name = "noisy " + text
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			estimator, err := Estimator(text)
			if err != nil {
				t.Fatal(err)
			}
			fitted := 0
			for j, law := range laws {
				for k, n := range matrixSizes {
					// The quick run is spared most large samples, which cost the most.
					if turn := 7*i + j + 11*k; !testenv.Long() && (turn%len(laws) != 0 || n > 10 && i%8 != 0) {
						continue
					}
					c := cell{t: t, tally: outcomes, law: law, n: n, estimator: estimator.(sim.LabeledEstimator).Estimator}
					if noisy {
						c.noise = matrixNoises[(j+k)%len(matrixNoises)]
					}
					if c.run() {
						fitted++
					}
				}
			}
			// EM alone needs noise.
			if testenv.Long() && fitted == 0 && name != "em" {
				t.Error("no fit succeeded")
			}
		})
	}
}

// A cell is one fit, with its errors.
type cell struct {
	t *testing.T
	*tally
	*law
	noise     sim.Truth
	n         int
	estimator sim.Estimator

	values map[string]float64 // by metric, where it gave one
}

func (c *cell) String() string {
	text := fmt.Sprintf("--truth %s --estimator %s --sizes %d", c.Name(), c.estimator.Name(), c.n)
	if c.noise != nil {
		text += " --noise " + c.noise.Name()
	}
	return text
}

func (c *cell) fault(format string, args ...any) {
	c.t.Helper()
	c.t.Errorf("%s: %s", c, fmt.Sprintf(format, args...))
}

// hang is hundreds of times what the slowest cell takes.
const hang = 10 * time.Minute

// run reports whether there was an estimate.
func (c *cell) run() bool {
	defer time.AfterFunc(hang, func() { panic(c.String() + " hangs") }).Stop()
	defer func() {
		if r := recover(); r != nil {
			c.fault("panic: %v\n%s", r, debug.Stack())
		}
	}()
	s, err := sim.Model{Truth: c.Truth, Noise: c.noise}.Draw(1, c.n, 1)
	estimator := c.estimator
	if oracle, ok := estimator.(sim.Oracle); ok && err == nil {
		estimator, err = oracle.Given(c.Truth)
	}
	var e sim.Estimate
	if err == nil {
		e, err = estimator.Fit(s)
	}
	if !c.succeeded("fits", err) {
		return false
	}
	if p, ok := e.(sim.Parametric); ok {
		for key, v := range p.Params() {
			if math.IsNaN(v) {
				c.fault("the parameter %s is NaN", key)
			}
		}
	}
	c.values = map[string]float64{}
	for _, name := range matrixMetrics {
		v, err := c.measure(name, e, s)
		if !c.succeeded("errors", err) {
			continue
		}
		c.values[name] = v
		if signed := strings.HasPrefix(name, "point") || strings.HasPrefix(name, "param"); math.IsNaN(v) || v < 0 && !signed {
			c.fault("%s is %g", name, v)
		}
		if math.IsInf(v, 0) {
			c.count("errors that are infinite")
		}
	}
	c.checkInequalities(e)
	c.checkByBruteForce(e, s)
	return true
}

// unnamed matches the messages that give no cause.
var unnamed = regexp.MustCompile(`NaN|density is [+-]Inf|panic|runtime error|^.{0,20}$`)

func (c *cell) succeeded(what string, err error) bool {
	switch {
	case err == nil:
		c.count(what + " that have a value")
	case unnamed.MatchString(err.Error()):
		c.fault("the failure %q names no cause", err)
	case errors.Is(err, errors.ErrUnsupported):
		c.count(what + " that do not apply")
	default:
		c.count(what + " that fail by name")
	}
	return err == nil
}

// accuracy is what the metrics promise.
const accuracy = 0.003

// checkInequalities tests what holds between the distances of any two laws. A
// distance that is missing is NaN here, and so passes.
func (c *cell) checkInequalities(e sim.Estimate) {
	v := func(name string) float64 {
		if value, ok := c.values[name]; ok {
			return value
		}
		return math.NaN()
	}
	atMost := func(what string, a, b float64) {
		if a > b*(1+2*accuracy)+1e-12 {
			c.fault("%s is false: %g against %g", what, a, b)
		}
	}
	equal := func(what string, a, b float64) { atMost(what, a, b); atMost(what, b, a) }
	l1, hellinger := v("l1"), v("hellinger")
	equal("tv = l1/2", v("tv"), l1/2)
	equal("l2² = ise", v("l2")*v("l2"), v("ise"))
	equal("l1 is the sum of its windows", v("l1:to=0.3")+v("l1:from=0.3"), l1)
	atMost("ise ≤ sup·l1", v("ise"), v("sup")*l1)
	atMost("ks ≤ l1", v("ks"), l1)
	if !slices.Contains(c.shape.Breaks, 1) && c.shape.Lo != 1 && c.shape.Hi != 1 { // sup ignores single points
		atMost("|point| ≤ sup", math.Abs(v("point:x=1")), v("sup"))
	}
	if shapeOf(e).Signed {
		return
	}
	atMost("l1 ≤ 2", l1, 2)
	atMost("ks ≤ 1", v("ks"), 1)
	atMost("ks ≤ tv", v("ks"), l1/2)
	atMost("hellinger ≤ l1", hellinger, l1)
	atMost("l1² ≤ hellinger·(4 - hellinger)", l1*l1, hellinger*(4-hellinger))
	for _, first := range []string{"", ":first=estimate"} {
		kl, pearson := v("kl"+first), v("pearson"+first)
		atMost("hellinger ≤ kl"+first, hellinger, kl)
		atMost("l1²/2 ≤ kl"+first, l1*l1/2, kl)
		atMost("kl ≤ log(1 + pearson)"+first, kl, math.Log1p(pearson))
		atMost("l1² ≤ pearson"+first, l1*l1, pearson)
	}
}

func shapeOf(e sim.Estimate) sim.Shape {
	if shaper, ok := e.(sim.Shaper); ok {
		return shaper.Shape()
	}
	return sim.Shape{Lo: math.Inf(-1), Hi: math.Inf(1)}
}

// A tally counts outcomes.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (y *tally) count(outcome string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.counts[outcome]++
}

func (y *tally) log(t *testing.T) {
	for _, outcome := range slices.SortedFunc(maps.Keys(y.counts), cmp.Compare) {
		t.Logf("%d %s", y.counts[outcome], outcome)
	}
}
