package plots

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg/draw"
)

// The fractions of the range of the data that are left free at each end.
const xPad, yPad = 0.06, 0.06

// LogLog draws errors against sample size on log-log axes, and returns the file
// in the given format: "png", "svg" or "pdf".
//
// Each series has its fitted line, or else its points joined. Each reference is
// a short dashed guide in free space beside its series, or beside the first
// that has points if its own has none. One that fits nowhere is listed in the
// legend as not drawn. Points that are not positive and finite are left out,
// as are references that are not finite.
func LogLog(f Figure, format string) ([]byte, error) {
	p, traces, guides, err := arrangeLogLog(f)
	if err != nil {
		return nil, err
	}
	return p.render(format, func(c draw.Canvas) {
		drawGuides(c, guides)
		drawTraces(c, traces)
	})
}

func arrangeLogLog(f Figure) (*page, []trace, []guide, error) {
	curves, l, err := curvesOf(f, true)
	if err != nil {
		return nil, nil, nil, err
	}
	refs := slices.DeleteFunc(slices.Clone(f.References), func(r Reference) bool { return !finite(r.Exponent) })
	l.x = l.x.pad(xPad)

	// A flat curve should look flat, and a guide beside it not upright.
	least := 0.2
	for _, r := range refs {
		least = max(least, min(1, math.Abs(r.Exponent)*l.x.span()/2))
	}
	y := coverBars(l.y, curves).widen(least)

	// Leave more and more room until every guide has a place.
	var (
		p        *page
		traces   []trace
		guides   []guide
		unplaced []Reference
	)
	try := func(pad float64) bool {
		l.y = y.pad(pad)
		p, traces = l.arrange(), nil
		for _, c := range curves {
			traces = append(traces, c.trace(p, 0))
		}
		guides, unplaced = placeGuides(p, traces, refs)
		return len(unplaced) == 0
	}
	const mostPad = 0.5
	if try(yPad) || try(0.2) || try(mostPad) {
		return p, traces, guides, nil
	}

	// A longer legend moves the frame, which may leave out further guides.
	for len(unplaced) > 0 {
		for _, r := range unplaced {
			label := append(slices.Clone(r.Label), Span{Text: " (no room to draw)"})
			l.entries = append(l.entries, entry{label: label, line: guideLine})
		}
		refs = refs[:0]
		for _, g := range guides {
			refs = append(refs, g.ref)
		}
		try(mostPad)
	}
	return p, traces, guides, nil
}
