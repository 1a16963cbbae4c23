//go:build !purego

package vec

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2

//go:noescape
func fillAVX2(state *Xoshiro, dst []uint64)

//go:noescape
func zigguratAVX2(dst []float64, words []uint64, widths *[Layers + 1]float64, sign uint64, slow []uint32) int

//go:noescape
func rescaleAVX2(x []float64, words []uint64, slots *[Layers]Affine, slow []uint32) int

//go:noescape
func summarizeAVX2(l *sumLanes, x []float64, shift, scale float64)

//go:noescape
func binAVX2(cells []Cell, x []float64, start, perStep float64)

//go:noescape
func correlateAVX2(dst, x, taps []float64)

//go:noescape
func countAVX2(b *Bins, counts, x []float64)

//go:noescape
func selectAVX2(dst, x []float64, lo, hi float64) int

//go:noescape
func addNormalAVX2(dst, x []float64, mean, perSD, height float64)

//go:noescape
func expAVX2(dst, x []float64) int

//go:noescape
func logAVX2(dst, x []float64) int

//go:noescape
func countLogAVX2(b *LogBins, counts []uint8, x []float64)

//go:noescape
func filterAVX2(b *LogBins, dst, x []float64, wanted []uint32) int
