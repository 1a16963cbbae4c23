package sim

// A Claim is a statement that a run can support or contradict: a [Rate], a
// [Value], a [Bound], a [Law], an [Order], a [Beats] or a [Share]. Claims are
// data, stored with the run, so that any program can judge them later.
//
// Every kind has these fields. Truth, Estimator and Metric pick the error
// curves, by label or by name; empty means each, with a verdict apiece, and
// Truth may be [Worst]. ExpectFalse marks a control or a misprint, which should
// be contradicted. Source says who makes the claim, and where.
type Claim interface{ isClaim() }

// Worst, as a claim's Truth, is the worst case over the study's truths: at each
// size, the one with the largest mean error (root mean square, if signed).
const Worst = "worst case"

// A Rate claims that the error is proportional to n^Exponent · (log n)^Log.
type Rate struct {
	Truth     string    `json:"truth,omitempty"`
	Estimator string    `json:"estimator,omitempty"`
	Metric    string    `json:"metric,omitempty"`
	Statistic Statistic `json:"statistic,omitempty"`

	Exponent float64 `json:"exponent"`
	Log      float64 `json:"log,omitempty"`
	AtMost   bool    `json:"at_most,omitempty"` // an O(·) claim: faster is fine too

	// OfLog claims a logarithmic rate instead, (log n)^Exponent. The error's
	// logarithm is then regressed on log log n.
	OfLog bool `json:"of_log,omitempty"`

	// Margin is how far the slope may lie from Exponent. Zero means 0.03,
	// doubled on a squared scale.
	Margin float64 `json:"margin,omitempty"`

	ExpectFalse bool   `json:"expect_false,omitempty"`
	Source      string `json:"source,omitempty"`
}

// A Value claims that n^Power times the error equals Want: at every size, at
// the size N, or in the Limit.
type Value struct {
	Truth     string    `json:"truth,omitempty"`
	Estimator string    `json:"estimator,omitempty"`
	Metric    string    `json:"metric,omitempty"`
	Statistic Statistic `json:"statistic,omitempty"`

	// Over, if set, names an estimator whose error on the same samples divides
	// this one's. The statistic must then be Mean or MSE.
	Over string `json:"over,omitempty"`

	Power float64 `json:"power,omitempty"`
	Want  float64 `json:"want"`
	N     int     `json:"n,omitempty"`
	Limit bool    `json:"limit,omitempty"`

	// Margin is how far the error may lie from Want, as a fraction of it. Zero
	// means 0.03, doubled on a squared scale. If Want is 0 it is absolute, and
	// must be given.
	Margin float64 `json:"margin,omitempty"`

	ExpectFalse bool   `json:"expect_false,omitempty"`
	Source      string `json:"source,omitempty"`
}

// A Bound claims that n^Power times the error is at most By, or at least:
// at every size, or at the size N.
type Bound struct {
	Truth     string    `json:"truth,omitempty"`
	Estimator string    `json:"estimator,omitempty"`
	Metric    string    `json:"metric,omitempty"`
	Statistic Statistic `json:"statistic,omitempty"`
	Over      string    `json:"over,omitempty"` // as for Value

	Power   float64 `json:"power,omitempty"`
	By      float64 `json:"by"`
	AtLeast bool    `json:"at_least,omitempty"`
	N       int     `json:"n,omitempty"`

	// Margin is how far past the bound the error may lie, as a fraction of it.
	// A bound that is attained needs one, or no run could support it.
	Margin float64 `json:"margin,omitempty"`

	ExpectFalse bool   `json:"expect_false,omitempty"`
	Source      string `json:"source,omitempty"`
}

// A Law claims that n^Power times the error, divided by Scale, tends in
// distribution to Limit. If Scale is 0 the errors are standardised instead, by
// their own mean and standard deviation, and Limit must be NormalLaw.
type Law struct {
	Truth     string `json:"truth,omitempty"`
	Estimator string `json:"estimator,omitempty"`
	Metric    string `json:"metric,omitempty"`

	Limit LimitLaw `json:"limit"`
	Power float64  `json:"power,omitempty"`
	Scale float64  `json:"scale,omitempty"`

	// Margin is the Kolmogorov distance allowed. Zero means 0.03.
	Margin float64 `json:"margin,omitempty"`

	ExpectFalse bool   `json:"expect_false,omitempty"`
	Source      string `json:"source,omitempty"`
}

// A LimitLaw is a standard distribution.
type LimitLaw string

const (
	NormalLaw      LimitLaw = "normal"
	ExponentialLaw LimitLaw = "exponential"
	KolmogorovLaw  LimitLaw = "kolmogorov" // of the supremum of a Brownian bridge's absolute value
)

// An Order claims that on every single sample, Factor · error^Power is at most
// another error: that of ThanEstimator in ThanMetric. An empty name there means
// the same as this side's, and a zero Factor or Power means 1.
type Order struct {
	Truth     string `json:"truth,omitempty"`
	Estimator string `json:"estimator,omitempty"`
	Metric    string `json:"metric,omitempty"`

	Factor        float64 `json:"factor,omitempty"`
	Power         float64 `json:"power,omitempty"`
	ThanEstimator string  `json:"than_estimator,omitempty"`
	ThanMetric    string  `json:"than_metric,omitempty"`

	ExpectFalse bool   `json:"expect_false,omitempty"`
	Source      string `json:"source,omitempty"`
}

// A Beats claims that Estimator has a smaller error than Than: at every size, or
// at the size N. It is judged on paired samples, and corrected for the number of
// comparisons that the claim makes, over all its truths and metrics too.
// An empty Than means each other estimator.
type Beats struct {
	Truth     string    `json:"truth,omitempty"`
	Estimator string    `json:"estimator,omitempty"`
	Metric    string    `json:"metric,omitempty"`
	Statistic Statistic `json:"statistic,omitempty"` // Mean or Median; RMS or MSE if signed

	Than string `json:"than,omitempty"`
	N    int    `json:"n,omitempty"`

	ExpectFalse bool   `json:"expect_false,omitempty"`
	Source      string `json:"source,omitempty"`
}

// A Share claims that on the fraction Want of the samples the error is below
// Below, or below that of the estimator Than: at every size, or at the size N.
// It places a single published figure as a percentile. Against another estimator,
// signed errors are compared by their size.
type Share struct {
	Truth     string `json:"truth,omitempty"`
	Estimator string `json:"estimator,omitempty"`
	Metric    string `json:"metric,omitempty"`

	Below float64 `json:"below,omitempty"`
	Than  string  `json:"than,omitempty"`
	Want  float64 `json:"want"`
	N     int     `json:"n,omitempty"`

	// Margin is how far the fraction may lie from Want. Zero means 0.03.
	Margin float64 `json:"margin,omitempty"`

	ExpectFalse bool   `json:"expect_false,omitempty"`
	Source      string `json:"source,omitempty"`
}

func (Beats) isClaim() {}
func (Share) isClaim() {}
func (Rate) isClaim()  {}
func (Value) isClaim() {}
func (Bound) isClaim() {}
func (Law) isClaim()   {}
func (Order) isClaim() {}

// A Statistic is a summary of the errors of a cell's replicates.
//
// A claim's empty Statistic means the mean of a distance, the root mean square
// of a signed error, and the integrated squared bias of a profile. A Rate takes
// a distance's median instead if its mean is infinite or too heavy-tailed.
type Statistic string

const (
	Mean   Statistic = "mean"   // of a distance
	Median Statistic = "median" // of a distance
	RMS    Statistic = "rms"    // of a signed error
	MSE    Statistic = "mse"    // of a signed error

	Bias     Statistic = "bias"     // of a signed error; of a profile, ∫|bias|
	Variance Statistic = "variance" // of any error; of a profile, its integral

	SquaredBias Statistic = "bias2" // of a profile, ∫bias²
	SD          Statistic = "sd"    // of a profile, the standard deviation's integral
)
