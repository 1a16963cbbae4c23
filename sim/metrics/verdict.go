package metrics

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// A verdict is what a panel's nodes show.
type verdict struct {
	value   float64
	doubt   float64 // a bound on its error, which adds up over panels
	scatter float64 // an error of either sign, which adds up in squares
	guess   float64 // doubt that halving cannot remove
	excess  float64 // the integral of g - f, unless the loss takes logs
	byMass  bool    // the value comes from the truth's mass, not from the nodes
	combed  bool    // it has been searched for hidden steps
}

// assess gives p its value, and as its doubt the largest of three signs of error:
// the fourth difference, the misfit at its probes, and mass that its nodes miss.
// Its probes are those of the batch in [from, to).
func (m *measurer) assess(p *panel, from, to int) {
	w, mass, b := p.b-p.a, p.cdfB-p.cdfA, &m.batch
	f, g, empty := &p.f, &p.g, 0.0
	if m.loss.takesLogs() {
		empty = math.Inf(-1)
	}
	// In a gap of a declared estimate, the truth's mass is all there is to know.
	if g[2] == empty && p.isLevel() && len(m.sorted) == 0 && m.loss.isMassWhereEmpty() && mass > reliableMass {
		p.value, p.excess, p.byMass = mass, -mass, true
		return
	}
	meanF := boole(f)
	p.value, p.excess = w*boole(&p.loss), w*(boole(g)-meanF)

	// |g-f| has a kink at each crossing, but g-f has none: fit that instead.
	y := &p.loss
	if m.loss == absolute {
		y = new(p.differences())
	}
	var q quartic
	q.fit(y)
	misfit := 0.0
	for i := from; i < to; i++ {
		probe := b.loss[i]
		if m.loss == absolute {
			probe = b.g[i] - b.f[i]
		}
		misfit = max(misfit, math.Abs(probe-q.at((b.x[i]-p.a)/w)))
	}
	fourth := math.Abs(y[0] - 4*y[1] + 6*y[2] - 4*y[3] + y[4])
	doubt := max(misfit, fourth*(1.0/12))
	crossingDoubt := doubt
	if m.sketched && from < to {
		// Among so many panels, most of the doubt cancels, and a pair of crossings
		// between two nodes cannot matter.
		p.scatter, doubt, crossingDoubt = w*doubt/2, m.sharedDoubt(p, y, misfit, fourth), math.Inf(1)
	}
	if m.loss == absolute {
		p.value = w * q.meanAbs(crossingDoubt)
	}
	// Mass that the CDF has and the nodes have not is a hidden peak of the truth.
	if missed := math.Abs(mass - w*meanF); missed > cdfNoise {
		doubt = max(doubt, m.effect(p, f[2], missed/w))
	}
	p.doubt = w * doubt

	// On a step that the truth stays clear of, L1 is a difference of masses.
	if m.loss == absolute && m.shape.Kind == sim.Steps && mass > 100*reliableMass && math.Abs(q[0]) > q.swing()+8*doubt {
		p.excess = w*g[2] - mass
		p.value, p.doubt, p.scatter, p.byMass = math.Abs(p.excess), 0, 0, true
	}
}

// sharedDoubt returns the part of a panel's doubt that may have one sign in
// thousands of panels alike. The fourth difference is the error of a far cruder
// rule. It guards against the odd panel whose probe sees nothing, and such
// accidents cancel.
func (m *measurer) sharedDoubt(p *panel, y *[5]float64, misfit, fourth float64) float64 {
	doubt := misfit / 4 // the quartic's mean is much better than its value at one point
	if m.loss.isSteepWhere(min(p.g[0], p.g[4]), p.g[2]) {
		doubt *= 2
	}
	// A tail that dies before the second node is beyond the probe's sight. Then the
	// fourth difference is the whole change, and a twelfth of it is the error. On an
	// exponential, that share falls about as the fourth power of their ratio.
	if change := math.Abs(y[0]-y[2]) + math.Abs(y[4]-y[2]); 4*fourth > change {
		ratio := fourth / max(change, fourth)
		doubt = max(doubt, fourth*(1.0/12)*ratio*ratio*ratio*ratio)
	}
	return doubt
}

// effect returns how much the loss in the middle of p would change if the true
// density there, f, were higher by rise.
func (m *measurer) effect(p *panel, f, rise float64) (most float64) {
	if m.loss.takesLogs() && rise < f/100 {
		// This bounds it for each divergence, and takes no logarithm.
		return rise / f * (2*(p.loss[2]+math.Sqrt(p.loss[2])*math.Sqrt(f)) + rise)
	}
	more := m.loss.encode(f + rise)
	for _, change := range [...]float64{m.loss.at(more, p.g[2]) - p.loss[2], m.loss.at(more, m.loss.encode(f))} {
		if !math.IsInf(change, 0) {
			most = max(most, math.Abs(change))
		}
	}
	return most
}

const (
	// cdfNoise is the error allowed for in a difference of the truth's CDF.
	cdfNoise = 1e-13

	// reliableMass is the least such difference that is right within the tolerance.
	reliableMass = 1e4 * cdfNoise
)

// settle gives a value to a panel too narrow to halve. The truth's mass there
// is known even if its density is not, which is what settles poles.
func (m *measurer) settle(p *panel) {
	w, mass := p.b-p.a, p.cdfB-p.cdfA
	f, g := p.f, p.g
	if m.loss.takesLogs() {
		vec.Exp(g[:], g[:])
	}
	p.value, p.excess, p.byMass = w*p.loss[2], w*boole(&g)-mass, true
	if mass > 1e3*cdfNoise && f[2] > 0 {
		p.value = w * m.loss.at(m.loss.encode(mass/w), p.g[2])
	}
	for _, s := range m.truth.singular {
		if (s.side > 0 && s.at != p.a) || (s.side < 0 && s.at != p.b) {
			continue
		}
		if power := m.loss.growth(s.order) * s.order; power < 0 && !m.loss.diverges(s.order) {
			// The loss follows distance^power, and node 2 is halfway out.
			p.value = w * p.loss[2] * math.Exp2(power) / (1 + power)
		} else if m.loss == forwardKL && s.order < 0 {
			p.value += mass * (math.Log1p(s.order) - s.order/(1+s.order))
		}
	}
	// All that takes the estimate to be level here.
	if highest := slices.Max(g[:]); highest > 1.1*slices.Min(g[:]) {
		p.guess = w * m.loss.at(m.loss.encode(highest/2), m.loss.encode(highest))
	}
}

// settleSliver gives p no value, unless the truth has a pole there whose mass
// the estimate cannot match.
func (m *measurer) settleSliver(p *panel) {
	const pole = 1024 // times the truth's usual density
	mass := p.cdfB - p.cdfA
	*p = panel{a: p.a, b: p.b, next: p.next}
	if mass*m.truth.iqr > pole*floorWidth(m.unit, p.a) {
		p.excess = -mass
		if m.loss.isMassWhereEmpty() {
			p.value = mass
		}
	}
}
