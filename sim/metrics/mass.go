package metrics

import "github.com/ratebench/ratebench/sim"

// Mass returns the integral of the estimate e, fitted to s, over the line.
// The law near only guides the search: it should lie where most of s does.
func Mass(e sim.Estimate, s *sim.Sample, near sim.Truth) (float64, error) {
	if _, ok := discreteShape(near); ok {
		if err := checkDiscrete(near); err != nil {
			return 0, err
		}
		near = spread(near)
	}
	truth, err := survey(near)
	if err != nil {
		return 0, err
	}
	m := &measurer{truth: truth, window: line}
	mass := 0.0
	switch err := m.begin(m.standIn(e, false), s); err {
	case nil:
	case errNoDensity:
		masses := make([]float64, len(m.shape.Breaks))
		e.Density(masses, m.shape.Breaks)
		for _, p := range masses {
			mass += p
		}
		return mass, nil
	default:
		return 0, err
	}
	for _, spike := range m.shape.Spikes {
		mass += spike.Mass
	}
	err = m.integrate(m.layEdges(line), tolerance/10, func(panels []panel) {
		mass += estimateMass(panels)
	})
	return mass, err
}

// estimateMass returns the estimate's mass in panels whose loss takes no logs.
func estimateMass(panels []panel) (mass float64) {
	for i := range panels {
		mass += panels[i].estimateMass()
	}
	return mass
}

func (p *panel) estimateMass() float64 { return (p.b - p.a) * boole(&p.g) }
