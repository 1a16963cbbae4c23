//go:build !amd64 || purego

package vec

var useAVX2 = false

const noAVX2 = "vec: AVX2 kernel called in a portable build"

func fillAVX2(*Xoshiro, []uint64) { panic(noAVX2) }

func zigguratAVX2([]float64, []uint64, *[Layers + 1]float64, uint64, []uint32) int {
	panic(noAVX2)
}

func rescaleAVX2([]float64, []uint64, *[Layers]Affine, []uint32) int { panic(noAVX2) }

func summarizeAVX2(*sumLanes, []float64, float64, float64) { panic(noAVX2) }

func binAVX2([]Cell, []float64, float64, float64) { panic(noAVX2) }

func correlateAVX2(_, _, _ []float64) { panic(noAVX2) }

func countAVX2(_ *Bins, _, _ []float64) { panic(noAVX2) }

func selectAVX2(_, _ []float64, _, _ float64) int { panic(noAVX2) }

func addNormalAVX2(_, _ []float64, _, _, _ float64) { panic(noAVX2) }

func expAVX2(_, _ []float64) int { panic(noAVX2) }

func logAVX2(_, _ []float64) int { panic(noAVX2) }

func countLogAVX2(*LogBins, []uint8, []float64) { panic(noAVX2) }

func filterAVX2(_ *LogBins, _, _ []float64, _ []uint32) int { panic(noAVX2) }
