package store

import "github.com/ratebench/ratebench/sim"

// A Claim has one pointer set, that of its kind. It is about one curve, by
// canonical names.
type Claim struct {
	Rate  *sim.Rate  `json:"rate,omitempty"`
	Value *sim.Value `json:"value,omitempty"`
	Bound *sim.Bound `json:"bound,omitempty"`
	Law   *sim.Law   `json:"law,omitempty"`
	Order *sim.Order `json:"order,omitempty"`
	Beats *sim.Beats `json:"beats,omitempty"`
	Share *sim.Share `json:"share,omitempty"`

	// Family is how many pairs of curves a Beats was made of, this one included.
	Family int `json:"family,omitempty"`
}

// NewClaim returns a copy of c. No field is set unless c is one of package
// sim's structs.
func NewClaim(c sim.Claim) Claim {
	switch c := c.(type) {
	case sim.Rate:
		return Claim{Rate: &c}
	case sim.Value:
		return Claim{Value: &c}
	case sim.Bound:
		return Claim{Bound: &c}
	case sim.Law:
		return Claim{Law: &c}
	case sim.Order:
		return Claim{Order: &c}
	case sim.Beats:
		return Claim{Beats: &c}
	case sim.Share:
		return Claim{Share: &c}
	}
	return Claim{}
}

// A Subject holds the fields that claims of all kinds share. Its pointers lead
// into the claim.
type Subject struct {
	Truth, Estimator, Metric *string

	// OtherEstimator and OtherMetric, where not empty, name a second curve.
	OtherEstimator, OtherMetric *string

	Statistic   sim.Statistic
	ExpectFalse bool
	Source      string
}

// Subject returns false for a claim of no known kind.
func (c Claim) Subject() (Subject, bool) {
	none := new(string)
	if k := c.Rate; k != nil {
		return Subject{&k.Truth, &k.Estimator, &k.Metric, none, none, k.Statistic, k.ExpectFalse, k.Source}, true
	}
	if k := c.Value; k != nil {
		return Subject{&k.Truth, &k.Estimator, &k.Metric, &k.Over, none, k.Statistic, k.ExpectFalse, k.Source}, true
	}
	if k := c.Bound; k != nil {
		return Subject{&k.Truth, &k.Estimator, &k.Metric, &k.Over, none, k.Statistic, k.ExpectFalse, k.Source}, true
	}
	if k := c.Law; k != nil {
		return Subject{&k.Truth, &k.Estimator, &k.Metric, none, none, "", k.ExpectFalse, k.Source}, true
	}
	if k := c.Order; k != nil {
		return Subject{&k.Truth, &k.Estimator, &k.Metric, &k.ThanEstimator, &k.ThanMetric, "", k.ExpectFalse, k.Source}, true
	}
	if k := c.Beats; k != nil {
		return Subject{&k.Truth, &k.Estimator, &k.Metric, &k.Than, none, k.Statistic, k.ExpectFalse, k.Source}, true
	}
	if k := c.Share; k != nil {
		return Subject{&k.Truth, &k.Estimator, &k.Metric, &k.Than, none, "", k.ExpectFalse, k.Source}, true
	}
	return Subject{}, false
}

// Asymptotic reports whether the claim is about large n, so that larger sizes
// bear on it.
func (c Claim) Asymptotic() bool {
	return c.Rate != nil || c.Law != nil || c.Value != nil && c.Value.Limit
}
