package store

// A Sweep places a scenario at one value of a parameter.
type Sweep struct {
	Parameter string            `json:"parameter"`
	Value     float64           `json:"value"`
	OfNoise   bool              `json:"of_noise,omitempty"`
	Series    map[string]string `json:"series"` // by estimator
}
