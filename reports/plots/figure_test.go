package plots

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

var (
	formats = []string{"png", "svg", "pdf"}
	kinds   = map[string]func(Figure, string) ([]byte, error){"LogLog": LogLog, "Slopes": Slopes}

	nan, inf = math.NaN(), math.Inf(1)
)

const hostile = "=a_b & <i>50%</i> | ../c ^{2} $x$ \\ (\n\t\x00\x1b\xff\u200b ö±β− 漢"

// rate returns the reference n^(-num/den).
func rate(num, den, near int) Reference {
	label := Text{{Text: "n", Italic: true}, {Text: fmt.Sprintf("−%d/%d", num, den), Raised: true}}
	return Reference{Label: label, Exponent: -float64(num) / float64(den), Near: near}
}

// decay returns noisy errors that fall from start at the given rate, over
// n = 128, …, 131072.
func decay(name string, style int, start, exponent float64) Series {
	rng := rand.New(rand.NewPCG(1, uint64(style)))
	s := Series{
		Label: Plain(name + minus(fmt.Sprintf(" (slope %.3f)", exponent))),
		Style: style,
		Fit:   &Power{start * math.Pow(128, -exponent), exponent},
	}
	for n := 128.0; n <= 131072; n *= 2 {
		y := s.Fit.Factor * math.Pow(n, exponent) * (1 + 0.03*rng.NormFloat64())
		s.Points = append(s.Points, Point{n, y, 0.88 * y, 1.12 * y})
	}
	return s
}

func figure(series []Series, refs ...Reference) Figure {
	return Figure{
		Title:      Plain("Hölder density, β = 2"),
		XLabel:     Text{{Text: "Sample size "}, {Text: "n", Italic: true}},
		YLabel:     Text{{Text: "Mean "}, {Text: "L", Italic: true}, {Text: "2", Raised: true}, {Text: " error"}},
		Note:       Plain("Bars show ±2 standard errors over 200 replicates."),
		Series:     series,
		References: refs,
	}
}

func three() Figure {
	return figure([]Series{
		decay("mle", 0, 0.07, -1.0/2),
		decay("kde:h=normal", 1, 0.12, -2.0/5),
		decay("histogram", 2, 0.2, -1.0/3),
	}, rate(1, 2, 0), rate(2, 5, 1), rate(1, 3, 2))
}

func many(n int, name string) Figure {
	f := figure(nil, rate(1, 2, 0), rate(2, 5, n/2), rate(1, 3, n-1))
	for i := range n {
		t := float64(i) / float64(n)
		f.Series = append(f.Series, decay(fmt.Sprintf(name, i), i, 0.08+0.2*t, -0.5+0.2*t))
	}
	return f
}

// localSlopes returns f with each series replaced by its slopes between sizes.
func localSlopes(f Figure) Figure {
	series := f.Series
	f.Series, f.YLabel = nil, Plain("Local slope")
	for _, s := range series {
		pts := s.Points
		if len(pts) > 1 {
			s.Points = nil
		}
		for i := 1; i < len(pts); i++ {
			a, b := pts[i-1], pts[i]
			y := math.Log(b.Y/a.Y) / math.Log(b.X/a.X)
			s.Points = append(s.Points, Point{math.Sqrt(a.X) * math.Sqrt(b.X), y, y - 0.06, y + 0.06})
		}
		f.Series = append(f.Series, s)
	}
	return f
}

func points(ps ...Point) []Series { return []Series{{Label: Plain("kde"), Points: ps}} }

// gallery returns figures that must all come out legible.
func gallery() map[string]Figure {
	wordy := three()
	wordy.Title = Plain(strings.Repeat("A title that goes on and on. ", 6) + hostile)
	wordy.YLabel = Plain("Mean integrated squared error relative to that of the oracle bandwidth")
	wordy.Note = Plain(strings.Repeat("Small print. ", 20))
	wordy.Series[0].Label = Plain(hostile)
	wordy.Series[1].Label = Plain(strings.Repeat("kernel=epanechnikov,", 10))
	wordy.References[0].Label = Plain(hostile)

	same := three()
	same.References = []Reference{rate(2, 5, 1), rate(4, 10, 1), rate(3, 7, 1), rate(3, 8, -1), rate(1, 3, 99)}

	return map[string]Figure{
		"three":  three(),
		"twelve": many(12, "kde:kernel=epanechnikov,h=lscv,grid=%d"),
		"thirty": many(30, "k%d"),
		"wordy":  wordy,
		"same":   same,
		"flat":   figure([]Series{decay("kde:h=0.5", 0, 0.043, 0)}, rate(2, 5, 0)),
		"one":    figure(points(Point{1000, 0.03, 0.025, 0.035}), rate(2, 5, 0)),
		"narrow": figure(points(Point{1e8, 2.0001e-7, nan, nan}, Point{1.0002e8, 2e-7, nan, nan})),
		"vast":   figure(points(Point{1e-300, 1e300, nan, nan}, Point{1, 1, 0, inf}, Point{1e300, 1e-300, nan, nan}), rate(1, 2, 0)),
		"bars":   figure(points(Point{100, 0.1, -0.1, 0.3}, Point{200, 0.07, 1e-12, 0.14}, Point{400, 0.05, 0.04, inf}), rate(1, 2, 0)),
		"bare":   {Series: []Series{{Points: decay("", 0, 1, -4).Points}}},
	}
}
