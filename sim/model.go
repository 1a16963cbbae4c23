package sim

// A Model says how samples arise.
type Model struct {
	Truth Truth

	// Noise, if not nil, is the law of an independent error that is added to
	// each value. Estimates are still measured against Truth.
	Noise Truth

	// Counts draws bin counts in place of values, at a cost that barely depends
	// on n. The views that need the values then fail with errors.ErrUnsupported.
	Counts bool
}

// Key returns the key of a sample. Replicates count from 1.
func (m Model) Key(seed uint64, n, replicate int) Key {
	key := Key{Seed: seed, Truth: m.Truth.Name(), N: n, Replicate: replicate}
	if m.Noise != nil {
		key.Noise = m.Noise.Name()
	}
	return key
}

// Draw returns the sample that a run with this seed draws as this replicate.
func (m Model) Draw(seed uint64, n, replicate int) (*Sample, error) {
	s := new(Sample)
	if err := s.Redraw(m, m.Key(seed, n, replicate)); err != nil {
		return nil, err
	}
	return s, nil
}

// Draw returns a sample of values from t, without noise.
func Draw(t Truth, seed uint64, n, replicate int) (*Sample, error) {
	return Model{Truth: t}.Draw(seed, n, replicate)
}
