package catalog

import (
	"math"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ratebench/ratebench/sim"
)

// A law is a truth with what the cells of the matrix share.
type law struct {
	sim.Truth
	shape  sim.Shape
	edges  func() []float64      // cut the line finely: by mass, and towards each break
	scores map[string]*sync.Pool // by metric, each of which holds scorers
}

type scorer struct {
	score sim.Score
	err   error
}

func newLaw(t sim.Truth) *law {
	l := &law{Truth: t, shape: t.Shape(), scores: map[string]*sync.Pool{}}
	for _, name := range matrixMetrics {
		l.scores[name] = &sync.Pool{New: func() any {
			m, err := Metric(name)
			if err != nil {
				panic(err)
			}
			score, err := m.For(t)
			return &scorer{score, err}
		}}
	}
	l.edges = sync.OnceValue(func() []float64 {
		edges := slices.Clone(l.shape.Marks)
		for k := 1.0; k < 400; k++ {
			edges = append(edges, sim.Quantile(t, k/400))
		}
		for p := 0.02; p > 1e-13; p /= 1.5 {
			edges = append(edges, sim.Quantile(t, p), sim.Quantile(t, 1-p))
		}
		for _, b := range append([]float64{l.shape.Lo, l.shape.Hi}, l.shape.Breaks...) {
			for d := 1.0; d > 1e-13; d /= 2 {
				edges = append(edges, b-d, b, b+d)
			}
		}
		return edges
	})
	return l
}

func (l *law) measure(metric string, e sim.Estimate, s *sim.Sample) (float64, error) {
	m := l.scores[metric].Get().(*scorer)
	defer l.scores[metric].Put(m)
	if m.err != nil {
		return 0, m.err
	}
	return m.score(e, s)
}

// poles lists the errors that a pole of the truth makes infinite for any bounded
// estimate. The brute force cannot follow ise, sup or kl into one.
var poles = map[string]string{"bd8": "ise sup", "bd14": "ise sup kl", "bd18": "ise sup", "bd19": "ise sup", "bd15": "sup", "bd28": "sup"}

// checkByBruteForce compares the errors with plain sums, which share no code
// with the metrics.
func (c *cell) checkByBruteForce(e sim.Estimate, s *sim.Sample) {
	shape := shapeOf(e)
	// Sums cannot see spikes, or follow the ripples of the raw sinc estimate.
	if (shape.Kind == sim.Atoms) != (c.shape.Kind == sim.Atoms) || len(shape.Spikes) > 0 {
		return
	}
	if name := c.estimator.Name(); strings.Contains(name, "sinc") && strings.Contains(name, "raw") {
		if l1, ok := c.values["l1"]; ok && !math.IsInf(l1, 1) {
			c.fault("l1 is %g, not infinite", l1)
		}
		return
	}
	// Each value of a flat-top estimate is a sum over the whole sample.
	nodes := c.nodes(shape, s)
	if len(nodes) > 1<<19 || c.n > 10 && strings.Contains(c.estimator.Name(), "flattop") {
		return
	}
	want := c.sums(e, nodes)
	c.count("fits checked by brute force")
	if !shape.Signed && !(math.Abs(want["mass"]-1) < 1e-3) {
		c.fault("the mass is %g", want["mass"])
	}
	infinite, hasPole := poles[c.Name()]
	for _, name := range []string{"l1", "hellinger", "ks", "ise", "sup", "kl"} {
		got, ok := c.values[name]
		switch {
		case !ok:
		case slices.Contains(strings.Fields(infinite), name):
			if !math.IsInf(got, 1) {
				c.fault("%s is %g at a pole", name, got)
			}
		case hasPole && (name == "ise" || name == "kl"):
		case name == "kl" && want["kl far out"] > 1e-4*got: // much of it lies beyond the sums
			if got < want[name]*(1-accuracy) {
				c.fault("kl is %g, and a part of it is %g", got, want[name])
			}
		case name == "kl" && math.IsInf(got, 1) && (want["kl far out"] > 1e-3 || shape.Lo > c.shape.Lo || shape.Hi < c.shape.Hi):
		case got != want[name] && !(math.Abs(got-want[name]) <= accuracy*want[name]+1e-9):
			c.fault("%s is %.6g, and by brute force %.6g", name, got, want[name])
		}
	}
}

// A node has its weight in an integral. One with no weight serves the suprema.
type node struct{ x, w float64 }

func (c *cell) nodes(shape sim.Shape, s *sim.Sample) (nodes []node) {
	if shape.Kind == sim.Atoms {
		for x := 0.0; x < 2000; x++ {
			nodes = append(nodes, node{x, 1})
		}
		return nodes
	}
	lo, hi := s.Range()
	own := ascending(shape.Breaks, shape.Marks, []float64{shape.Lo, shape.Hi, lo, hi})
	width := max(shape.Width, shape.Scale)
	if width == 0 {
		width = (own[len(own)-1] - own[0] + 1e-6) / 1000
	}
	// A bump's tail may lie anywhere in a wide gap, or beyond the last mark.
	var graded []float64
	for i, x := range own {
		for d := width / 2; d < 1e9*width; d *= 1.5 {
			if i == 0 || x-d > own[i-1]+d {
				graded = append(graded, x-d)
			}
			if i == len(own)-1 || x+d < own[i+1]-d {
				graded = append(graded, x+d)
			}
		}
	}
	edges := ascending(own, graded, c.edges())
	const parts = 4
	var at, weights [3]float64
	quad.Legendre{}.FixedLocations(at[:], weights[:], 0, 1)
	slices.Sort(at[:]) // the weights are symmetric
	for i, b := range edges[1:] {
		a, inset := edges[i], 1e-14*max(math.Abs(edges[i]), math.Abs(b))
		if b-a < 200*inset || b-a < 1e-14 { // edges that differ by rounding
			continue
		}
		inset = max(4*inset, 1e-9*min(b-a, width))
		for part := 0.0; part < parts; part++ {
			nodes = append(nodes, node{a + max((b-a)*part/parts, inset), 0})
			for k := range at {
				nodes = append(nodes, node{a + (b-a)*(part+at[k])/parts, (b - a) * weights[k] / parts})
			}
		}
		nodes = append(nodes, node{b - inset, 0})
	}
	return nodes
}

func ascending(lists ...[]float64) []float64 {
	x := slices.DeleteFunc(slices.Concat(lists...), func(x float64) bool { return math.IsInf(x, 0) })
	slices.Sort(x)
	return slices.Compact(x)
}

// sums returns the distances. For L1 and Hellinger it adds only terms that the
// estimate bounds, so the truth's poles and tails need no care.
func (c *cell) sums(e sim.Estimate, nodes []node) map[string]float64 {
	x := make([]float64, len(nodes))
	for i, node := range nodes {
		x[i] = node.x
	}
	at := func(f func(dst, x []float64)) []float64 {
		y := make([]float64, len(x))
		f(y, x)
		return y
	}
	f, g, cdf := at(c.Density), at(e.Density), at(c.CDF)
	logG := make([]float64, len(x))
	if exact, ok := e.(sim.LogDensitier); ok {
		exact.LogDensity(logG, x)
	} else {
		for i := range g {
			logG[i] = math.Log(g[i])
		}
	}
	var mass, ise, sup, ks, kl, farOut float64
	l1, hellinger := 1.0, 1.0
	for i, node := range nodes {
		f, g, w := f[i], g[i], node.w
		mass += w * g
		if w == 0 || c.shape.Kind == sim.Atoms {
			ks = max(ks, math.Abs(mass-cdf[i]))
		}
		sup = max(sup, math.Abs(g-f))
		if w == 0 {
			continue
		}
		l1 += w * max(g-2*f, -g)
		hellinger += w * (g - 2*math.Sqrt(f)*math.Sqrt(g))
		ise += w * (g - f) * (g - f)
		if f > 0 {
			term := w * f * (math.Log(f) - logG[i])
			if kl += term; min(cdf[i], 1-cdf[i]) < 1e-10 && !math.IsInf(term, 0) {
				farOut += term
			}
		}
	}
	// A narrow peak may lie between the nodes around one that is nearly the highest.
	var near []float64
	for i := 1; i+1 < len(x) && c.shape.Kind != sim.Atoms && len(near) < 1<<14; i++ {
		if math.Abs(g[i]-f[i]) > 0.97*sup && nodes[i].w > 0 {
			near = append(near, floats.Span(make([]float64, 32), x[i-1], x[i+1])...)
		}
	}
	x = near
	sup = max(sup, floats.Distance(at(c.Density), at(e.Density), math.Inf(1)))
	return map[string]float64{"mass": mass, "l1": l1, "hellinger": hellinger, "ise": ise, "sup": sup, "ks": ks, "kl": kl + mass - 1, "kl far out": farOut}
}
