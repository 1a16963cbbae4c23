package cli

import (
	"io"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// A bar shows progress and the time left on a terminal, and nothing elsewhere.
// It appears when first told of progress, so a short run never draws it.
type bar struct {
	to       io.Writer
	progress *mpb.Progress
	bar      *mpb.Bar
}

func newBar(to io.Writer) *bar { return &bar{to: to} }

func (b *bar) show(done, total int64) {
	if b.bar == nil {
		b.progress = mpb.New(mpb.WithOutput(b.to), mpb.WithWidth(50))
		b.bar = b.progress.AddBar(total, mpb.BarRemoveOnComplete(),
			mpb.PrependDecorators(decor.NewPercentage("%d", decor.WC{W: 4})),
			mpb.AppendDecorators(decor.AverageETA(decor.ET_STYLE_GO), decor.Name(" left")))
	}
	b.bar.SetCurrent(done)
}

func (b *bar) remove() {
	if b.bar != nil {
		b.bar.Abort(true)
		b.progress.Wait()
	}
}
