// Package plots draws figures for papers. It only renders: it knows nothing of
// runs or statistics.
//
// A figure is 6 by 3.6 inches, and grows when its text needs the room. One that
// would exceed 600 square inches is an error. Text is drawn as outlines of
// Liberation Serif, so PNG (at 300 dpi), SVG and PDF look alike and need no
// fonts, but their text cannot be selected. Tabs and line breaks are drawn as
// spaces, and any other character that would not show as a box.
//
// The same figure gives the same bytes. To that end, the first PDF fixes the
// default dates of package fpdf for the whole process. All functions are safe
// for concurrent use.
package plots

// A Figure is a set of series over common axes, with sample size along x.
type Figure struct {
	Title, XLabel, YLabel Text
	Series                []Series
	References            []Reference
	Note                  Text // a line of small print below the axes; may be empty
}

// A Series is one estimator's points.
type Series struct {
	Label  Text
	Style  int     // picks colour and shape; an estimator keeps it across figures
	Points []Point // ascending in X
	Fit    *Power  // a fitted line across the points, or nil
}

// A Point has an error bar from Low to High. They are NaN if it has none.
type Point struct{ X, Y, Low, High float64 }

// A Power is the function Factor·x^Exponent.
type Power struct{ Factor, Exponent float64 }

// A Reference is a labelled slope to compare the series with.
type Reference struct {
	Label    Text
	Exponent float64
	Near     int // the index of the series to draw it beside
}

// Text is a line of text in spans. It has no markup, so users' text stays text.
type Text []Span

// A Span is a piece of text in one style.
type Span struct {
	Text           string
	Italic, Raised bool
}

// Plain returns s as it is, in one span.
func Plain(s string) Text { return Text{{Text: s}} }
