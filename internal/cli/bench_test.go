package cli

import (
	"io"
	"strings"
	"testing"
)

// BenchmarkRun is for profiles; `make speed` has the timings that count.
func BenchmarkRun(b *testing.B) {
	for _, c := range [][2]string{
		{"headline", ""},
		{"kde-large", "--truth mw6 --estimator kde:h=normal --sizes 1024..1048576 --replicates 200"},
		{"kde-small", "--truth mw6 --estimator kde:h=normal --sizes 50..800 --replicates 10000"},
		{"kde-sj", "--truth mw10 --estimator kde:h=sj --sizes 100..6400 --replicates 1000"},
		{"normal-mle", "--truth normal --estimator mle --sizes 128..131072 --replicates 2000"},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				args := append(strings.Fields("bench run --formats csv "+c[1]), "--out", b.TempDir())
				if status := Main(args, io.Discard, io.Discard, nil); status != exitOK {
					b.Fatalf("exit status %d", status)
				}
			}
		})
	}
}
