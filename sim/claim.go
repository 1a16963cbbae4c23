package sim

// A Claim is a statement that a run can support or contradict. Claims are
// data, stored with the run, so that any program can judge them later.
// [Rate] is the only kind.
type Claim interface{ isClaim() }

// A Rate claims that the error is proportional to n^Exponent · (log n)^Log.
type Rate struct {
	// Truth, Estimator and Metric pick the error curves, by label or by name.
	// Empty means each, with a verdict apiece.
	Truth     string `json:"truth,omitempty"`
	Estimator string `json:"estimator,omitempty"`
	Metric    string `json:"metric,omitempty"`

	// Statistic is the summary whose rate is claimed. Empty means the mean of
	// a distance (its median, if the mean is infinite or too heavy-tailed) and
	// the root mean square of a signed error.
	Statistic Statistic `json:"statistic,omitempty"`

	Exponent float64 `json:"exponent"`
	Log      float64 `json:"log,omitempty"`

	// Margin is how far the slope may lie from Exponent. Zero means 0.03,
	// doubled on a squared scale.
	Margin float64 `json:"margin,omitempty"`

	AtMost      bool   `json:"at_most,omitempty"`      // an O(·) claim: faster is fine too
	ExpectFalse bool   `json:"expect_false,omitempty"` // a control, which should be contradicted
	Source      string `json:"source,omitempty"`       // who says so, and where
}

func (Rate) isClaim() {}

// A Statistic is a summary of the errors of a cell's replicates.
type Statistic string

// Mean and Median summarise distances; the others summarise signed errors.
const (
	Mean     Statistic = "mean"
	Median   Statistic = "median"
	Bias     Statistic = "bias"
	Variance Statistic = "variance"
	RMS      Statistic = "rms"
)
