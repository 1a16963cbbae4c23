package truths_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// exact holds values from the defining formulas, by mpmath at 60 digits or more.
var exact = []struct {
	truth              string
	x, logDensity, cdf float64
}{
	{"normal", -37, -685.4189385332047, 5.725571222524577e-300},
	{"normal", -1000000000000.0, -5e+23, 0.0},
	{"mw10", 0.3, -1.389833726632761, 0.6110957344862592},
	{"mw10", -30, -451.6120857137646, 2.4533569635740936e-198},
	{"mw10", 1000000000000.0, -5e+23, 1.0},
	{"laplace:mu=1,scale=2", -1000, -501.8862943611199, 2.1606370140769277e-218},
	{"exponential:rate=3", 1e-300, 1.0986122886681098, 3e-300},
	{"exponential:rate=3", 1000000.0, -2999998.9013877115, 1.0},
	{"cauchy:scale=0.5", -1e+300, -1383.3889328628368, 1.5915494309189532e-301},
	{"cauchy:scale=0.5", 0.2, -0.6000027104077281, 0.6211189415908434},
	{"t", -1e-09, -1.0008888496235098, 0.4999999996324474},
	{"t", -2, -2.695484570397917, 0.0696629842794216},
	{"t", -1e+50, -459.32068287109644, 1.1026577908435839e-150},
	{"t", -1e+200, -1840.871738667524, 0.0},
	{"t:df=0.1", -1e+300, -763.02942323055, 4.1738031371732015e-31},
	{"t:df=100000", -0.9, -1.3239434429471275, 0.18406120897643308},
	{"t:df=100000", -1.1, -1.5239434229475963, 0.13566738493949784},
	{"t:df=100000", -30, -448.9104894774856, 3.6892684361111166e-197},
	{"gamma:rate=1e-30,shape=0.01", 1e-300, 678.5775172132913, 0.0005040472728599954},
	{"gamma:shape=0.5", 5e-324, 371.64767101776596, 2.508114666398235e-162},
	{"gamma:shape=0.5", 2, -2.9189385332046727, 0.9544997361036416},
	{"gamma:shape=2", 1e-100, -230.25850929940458, 5e-201},
	{"gamma:shape=100000", 90000.0, -542.6216073659954, 1.9782570322356404e-235},
	{"gamma:shape=100000", 98500, -18.024069466030138, 9.382554994077996e-07},
	{"gamma:shape=100000", 100000.0, -6.67540209902312, 0.5004205221103651},
	{"beta:a=0.5,b=3", 1e-310, 356.8361508929395, 1.8749999999999973e-155},
	{"beta:a=0.5,b=3", 0.3, -0.1759020068520679, 0.8400694725735485},
	{"beta:a=100000,b=100000", 0.48, -154.2492916958963, 6.371237476732216e-72},
	{"beta:a=100000,b=100000", 0.4999, 5.873243760040361, 0.4643650813520244},
	{"bd3", 1e-100, -230.25850929940458, 5e-201},
	{"bd3", 100, -4995.394829814012, 1.0},
	{"bd5", -600, -600.0, 2.6503965530043108e-261},
	{"bd5", 10000.0, -10000.0, 1.0},
	{"bd7", -6, -397.4287934927351, 6.210136486566067e-176},
	{"bd7", 10000.0, -10000.0, 1.0},
	{"bd8", 1e-300, 344.6946167685469, 1e-150},
	{"bd9", 1.0000000000009095, -0.6931471805613095, 4.5474735088615393e-13},
	{"bd9", 1e+300, -1036.8564390278805, 1.0},
	{"bd10", -1e+300, -1037.5495862084404, 5e-151},
	{"bd12", 1e-12, -355.0245813717208, 2.359497088812896e-168},
	{"bd12", 1e-300, -237895.5583821629, 0.0},
	{"bd14", -1e-300, 677.6998980584054, 0.49855235172698914},
	{"bd14", -0.13, 0.6141047259759195, 0.00985697919661031},
	{"bd15", 1e-300, 6.537814919904156, 6.917755278982137e-298},
	{"bd18", 1e-300, 344.4688254159022, 7.978845608028654e-151},
	{"bd19", -1e-300, 458.49946777693634, 0.5},
	{"bd19", -8000, -208.00901536898076, 2.7536241186062337e-89},
	{"bd20", 1e-05, -299.6515249999425, 4.613453995809462e-138},
	{"bd20", 1e+300, -1036.8564390278805, 1.0},
	{"bd25", -1.09, -5.0072889232249596, 3.34077177055997e-05},
	{"bd27", 1e-300, -693.0781129912077, 0.5},
	{"bd28", 1e-300, 5.844667739344212, 3.4588776394910685e-298},
	{"bd28", 0.75, -0.1779452865059312, 0.6845939820294316},
	{"normal:from=0", 1e-200, -0.22579135264472744, 7.978845608028653e-201},
	{"normal:from=0", 0.0001, -0.22579135764472744, 7.978845594730578e-05},
	{"normal:from=8", 8.00000000000091, 2.094498626702601, 7.386341269199482e-12},
	{"normal:from=8", 8.1, 1.28949862670988, 0.5582741025938908},
	{"normal:from=8", 1000000.0, -499999999965.9055, 1.0},
	{"normal:from=33", 33.01, 3.167373736533507, 0.2813295926899611},
	{"normal:from=33", 45, -464.50257626346655, 1.0},
	{"exponential:from=50", 50.00000000093132, -9.313225746154785e-10, 9.313225741817976e-10},
	{"exponential:from=50", 1000, -950.0, 1.0},
	{"bd19:from=0", 1e-300, 459.1926149574963, 7.978845608028654e-101},
	{"(0.5*normal:mu=-20+0.5*normal:mu=20):from=-5,to=5", -4.99, 1.8692491319470803, 0.06995173500506217},
	{"(0.5*normal:mu=-20+0.5*normal:mu=20):from=-5,to=5", 0, -84.78755368749297, 0.5},
}

func TestExactValues(t *testing.T) {
	for _, c := range exact {
		tol := 1e-12
		if strings.Contains(c.truth, "100000") {
			tol = 1e-9 // terms of size shape·log(shape), or 1e6, cancel
		}
		truth := parse(t, c.truth)
		if got := logDensity(truth, c.x); !(math.Abs(got-c.logDensity) <= tol*max(1, math.Abs(c.logDensity))) {
			t.Errorf("%s at %g: log density %.16g, want %.16g", c.truth, c.x, got, c.logDensity)
		}
		if got, want := density(truth, c.x), math.Exp(c.logDensity); want > 1e-305 && !near(got, want, tol) {
			t.Errorf("%s at %g: density %.16g, want %.16g", c.truth, c.x, got, want)
		}
		if got := cdf(truth, c.x); !near(got, c.cdf, tol) {
			t.Errorf("%s at %g: CDF %.16g, want %.16g", c.truth, c.x, got, c.cdf)
		}
	}
}

func TestDensityAtBreaks(t *testing.T) {
	for _, c := range []struct {
		truth   string
		x, want float64
	}{
		{"uniform", 0, 1}, {"uniform", 1, 1}, {"exponential:rate=2", 0, 2},
		{"gamma:rate=2", 0, 2}, {"gamma:shape=0.5", 0, inf}, {"gamma:shape=2", 0, 0},
		{"beta:a=1,b=3", 0, 3}, {"beta:a=3,b=1", 1, 3}, {"beta:b=0.5", 1, inf}, {"beta", 1, 0},
		{"bd8", 0, inf}, {"bd9", 1, 0.5}, {"bd12", 0, 0}, {"bd14", 0, inf}, {"bd15", 0, inf}, {"bd18", 0, inf},
		{"bd19", 0, inf}, {"bd20", 0, 0}, {"bd25", 0.1, 2}, {"bd26", 1, 0.25}, {"bd27", 0, 0}, {"bd28", 1, inf},
		{"bd13:from=0.5", 0.5, 1 / 4.5}, {"bd19:from=0", 0, inf},
		{"0.5*uniform+0.5*uniform:min=1,max=3", 1, 0.25}, // not both sides at once
	} {
		truth := parse(t, c.truth)
		if f, logF := density(truth, c.x), logDensity(truth, c.x); !near(f, c.want, 1e-14) || !near(math.Exp(logF), c.want, 1e-14) {
			t.Errorf("%s at %g: density %g and log density %g, want density %g", c.truth, c.x, f, logF, c.want)
		}
	}
}

// roughness returns the integral of the squared density.
func roughness(truth sim.Truth) float64 {
	var sum float64
	edges := panels(truth)
	for i, b := range edges[1:] {
		sum += integrate(truth, 2, edges[i], b)
	}
	return sum
}

func TestRoughness(t *testing.T) {
	rootPi := math.Sqrt(math.Pi)
	for prefix, table := range map[string][]float64{
		"mw": {0.282095, 0.376834, 0.556937, 0.615242, 2.359242, 0.233871, 0.282130, 0.263134,
			0.225284, 0.370246, 0.236026, 0.274500, 0.243572, 0.282201, 0.282240},
		"bd": {1, 0.5, rootPi / 4, 0.25, 1.0 / 6, 0.5 / math.Pi, 0.25, inf, 0.125, 0.0625, 0.5 / rootPi,
			math.Exp(0.25) / 2 / rootPi, 0.325, inf, 2, 2.0 / 3, 1.2, inf, inf, 0.1875,
			0.250751, 0.263134, 0.370246, 0.282201, 0.8, 1.375, 1.0 / 15, 2 - math.Pi*math.Pi/12},
	} {
		for i, want := range table {
			truth := parse(t, fmt.Sprint(prefix, i+1))
			if want == inf {
				// f² is integrable at 0 only if x·f² tends to 0.
				if f := density(truth, 1e-300); f*1e-150 < 0.1 {
					t.Errorf("%s is square integrable", truth.Name())
				}
			} else if got := roughness(truth); !(math.Abs(got-want) < 5e-7) { // six decimals are given
				t.Errorf("%s: got %.7f, want %.7f", truth.Name(), got, want)
			}
		}
	}
}

func TestStandardNormalIsTheStream(t *testing.T) {
	got, want := make([]float64, 700), make([]float64, 700)
	truths.Normal(0, 1).Draw(got, sim.NewStream(sim.Key{}))
	sim.NewStream(sim.Key{}).Normal(want)
	if !slices.Equal(got, want) {
		t.Error("the values differ")
	}
}
