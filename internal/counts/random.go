package counts

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/mathext"

	"github.com/ratebench/ratebench/internal/vec"
)

// A stream is SplitMix64. It starts in a nanosecond, so each cell has its own.
// Counts are whole float64s throughout.
type stream uint64

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// newStream returns stream number index of those with this key.
func newStream(key, index uint64) stream { return stream(mix(key ^ mix(index))) }

func (s *stream) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	return mix(uint64(*s))
}

// uniform returns a value strictly between 0 and 1.
func (s *stream) uniform() float64 { return vec.Unit(s.next()) }

// binomial returns the successes in n trials of chance p.
func (s *stream) binomial(n, p float64) float64 {
	switch {
	case p > 0.5:
		return n - s.binomial(n, 1-p)
	case p <= 0 || n == 0:
		return 0
	case p == 0.5 && n <= 1024:
		return s.tosses(int(n))
	case n*p*(1-p) > nearlyNormal:
		return s.rounded(n*p, n*p*(1-p), 1-2*p)
	case n*p < 10:
		return s.invert(n, p)
	}
	return s.reject(n, p)
}

// nearlyNormal is the variance above which a count is drawn by rounded.
const nearlyNormal = 1e4

// rounded returns a count with this mean and variance, whose third cumulant is
// skew times its variance. It has a binomial's CDF to about 0.01/variance.
func (s *stream) rounded(mean, variance, skew float64) float64 {
	z := s.normal()
	return math.Floor(mean + math.Sqrt(variance-1.0/12)*z + skew*(z*z-1)*(1.0/6) + 0.5)
}

// normal is the ziggurat method of Marsaglia and Tsang (2000), for one value.
func (s *stream) normal() float64 {
	z := &layers
	for {
		word := s.next()
		i := word & 255
		x := float64(int64(word)>>11) * 0x1p-52 * z.width[i]
		switch {
		case math.Abs(x) < z.width[i+1]:
			return x
		case i == 0:
			return math.Copysign(-mathext.NormalQuantile(s.uniform()*math.Erfc(z.width[1]/math.Sqrt2)/2), x)
		case z.height[i]+s.uniform()*(z.height[i+1]-z.height[i]) < math.Exp(-x*x/2):
			return x
		}
	}
}

// layers cover exp(-x²/2) in equal areas. The first stands for the tail too.
var layers = func() (z struct{ width, height [257]float64 }) {
	const tail = 3.6541528853610088
	z.width[1], z.height[1] = tail, math.Exp(-tail*tail/2)
	area := tail*z.height[1] + math.Sqrt(math.Pi/2)*math.Erfc(tail/math.Sqrt2)
	z.width[0], z.height[256] = area/z.height[1], 1
	for i := 2; i < 256; i++ {
		z.height[i] = z.height[i-1] + area/z.width[i-1]
		z.width[i] = math.Sqrt(-2 * math.Log(z.height[i]))
	}
	return z
}()

// tosses returns the heads among n fair coins.
func (s *stream) tosses(n int) float64 {
	heads := 0
	for ; n > 64; n -= 64 {
		heads += bits.OnesCount64(s.next())
	}
	return float64(heads + bits.OnesCount64(s.next()>>(64-n)))
}

// invert searches the binomial CDF upwards from 0.
func (s *stream) invert(n, p float64) float64 {
	none, odds := math.Exp(n*math.Log1p(-p)), p/(1-p)
	for {
		u := s.uniform()
		for k, mass := 0.0, none; mass > 0; k++ {
			if u -= mass; u <= 0 {
				return k
			}
			mass *= odds * (n - k) / (k + 1)
		}
	}
}

// reject is Hörmann's (1993) transformed rejection, for p ≤ 1/2 and np ≥ 10.
// Its logarithms are arranged not to cancel however large n is.
func (s *stream) reject(n, p float64) float64 {
	variance := n * p * (1 - p)
	sd := math.Sqrt(variance)
	b := 1.15 + 2.53*sd
	a := -0.0873 + 0.0248*b + 0.01*p
	for {
		u, v := s.uniform()-0.5, s.uniform()
		edge := 0.5 - math.Abs(u)
		k := math.Floor((2*a/edge+b)*u + n*p + 0.5)
		if edge >= 0.07 && v*b <= 0.92*b-4.2 {
			return k
		}
		if k < 0 || k > n {
			continue
		}
		height := math.Log(v * (2.83*b + 5.1) * sd * edge * edge / (b * (a + b*edge*edge)))
		mode := math.Floor((n + 1) * p)
		d := k - mode
		if far := math.Abs(d); far > 15 && far < variance/2-1 {
			// The log of the mass, over that at the mode, is within slack of the normal's.
			per := 1 / variance
			normal, slack := -d*d/2*per, far*per*(((far/3+0.625)*far+1.0/6)*per+0.5)
			if height < normal-slack {
				return k
			} else if height > normal+slack {
				continue
			}
		}
		if height <= d*math.Log(p*(n-mode+1)/((1-p)*(mode+1)))-
			(k+0.5)*math.Log1p(d/(mode+1))-(n-k+0.5)*math.Log1p(-d/(n-mode+1))+
			stirling(mode)+stirling(n-mode)-stirling(k)-stirling(n-k) {
			return k
		}
	}
}

// stirling returns what Stirling's formula for Γ(k+1) lacks of log k!.
func stirling(k float64) float64 {
	if k < 10 {
		logFactorial, _ := math.Lgamma(k + 1)
		return logFactorial - (k+0.5)*math.Log(k+1) + k + 1 - math.Log(2*math.Pi)/2
	}
	r := 1 / (k + 1)
	return r * (1.0/12 - r*r*(1.0/360-r*r*(1.0/1260)))
}

// hypergeometric returns how many of the marked items are among so many drawn
// from total, without replacement.
func (s *stream) hypergeometric(marked, total, drawn float64) (hits float64) {
	if marked == total {
		return drawn
	}
	if 2*drawn > total {
		return marked - s.hypergeometric(marked, total, total-drawn)
	}
	if min(drawn, marked) <= 16 {
		drawn, marked = min(drawn, marked), max(drawn, marked)
		for i := 0.0; i < drawn; i++ {
			if s.uniform()*(total-i) < marked-hits {
				hits++
			}
		}
		return hits
	}
	p, share := drawn/total, marked/total
	if variance := drawn * share * (1 - share) * (total - drawn) / (total - 1); variance > nearlyNormal/10 {
		return s.rounded(drawn*share, variance, (1-2*p)*(1-2*share))
	}
	// Take each item with chance p, and then drop or add the few that make it right.
	hits = s.binomial(marked, p)
	taken := hits + s.binomial(total-marked, p)
	if taken > drawn {
		return hits - s.hypergeometric(hits, taken, taken-drawn)
	}
	return hits + s.hypergeometric(marked-hits, total-taken, drawn-taken)
}
