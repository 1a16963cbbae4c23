package plots_test

import (
	"bytes"
	"fmt"
	"image/png"
	"log"

	"github.com/ratebench/ratebench/reports/plots"
)

func ExampleLogLog() {
	n := plots.Span{Text: "n", Italic: true}
	file, err := plots.LogLog(plots.Figure{
		Title:  plots.Plain("Standard normal"),
		XLabel: plots.Text{{Text: "Sample size "}, n},
		YLabel: plots.Plain("Mean error"),
		Series: []plots.Series{{
			Label: plots.Plain("kde (slope −0.381)"),
			Points: []plots.Point{
				{X: 100, Y: 0.087, Low: 0.081, High: 0.093},
				{X: 1000, Y: 0.036, Low: 0.034, High: 0.038},
				{X: 10000, Y: 0.015, Low: 0.014, High: 0.016},
			},
			Fit: &plots.Power{Factor: 0.5, Exponent: -0.381},
		}},
		References: []plots.Reference{
			{Label: plots.Text{n, {Text: "−2/5", Raised: true}}, Exponent: -0.4},
		},
	}, "png")
	if err != nil {
		log.Fatal(err)
	}
	config, err := png.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.Width, "by", config.Height, "pixels")
	// Output: 1800 by 1080 pixels
}
