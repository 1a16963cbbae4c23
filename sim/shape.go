package sim

// A Shape tells the error integrals where a density needs care.
type Shape struct {
	Kind Kind

	// Lo and Hi bound the support. They may be infinite.
	Lo, Hi float64

	// Breaks lists, in ascending order, the jumps, kinks, poles and isolated
	// zeros. The ends of the support need not be listed.
	Breaks []float64

	// Zeros lists the Breaks at which an estimate vanishes like the square of the
	// distance, or faster.
	Zeros []float64

	// Marks lists, in ascending order, further points so placed that no peak
	// lies unseen between two of them: about every four standard deviations
	// across a normal bump. A truth needs them only for narrow peaks.
	Marks []float64

	// Scale, if positive, says that the density is a mixture of normals with
	// standard deviations of Scale or more, and negligible beyond its Marks.
	Scale float64

	// Width, if positive, is about the width of an estimate's narrowest bump:
	// its bandwidth or its bin width.
	Width float64

	// Signed says that the density may be negative.
	Signed bool

	// Tabulated says that an estimate is known only from a lattice, which keeps
	// its integrals but not the far tails on which divergences depend. Rough adds
	// that it varies within a step, so the lattice misses its extremes too.
	Tabulated, Rough bool

	// Spikes lists the parts of an estimate that lie too far from zero for a
	// float64 to resolve them. They have no Breaks or Marks.
	Spikes []Spike
}

// A Kind is the nature of a law between its breaks.
type Kind int

const (
	Smooth Kind = iota // a density that is smooth between Breaks
	Steps              // a density that is constant between Breaks
	Atoms              // no density: all mass lies on Breaks, and Density gives masses
)

// A Spike stands for a narrow bump: a box with the same mass and the same
// integral of its square. Peak is the bump's own greatest height.
type Spike struct{ At, Mass, Width, Peak float64 }

// A Grid holds values at the nodes Origin + k·Step. It is sparse, for outliers
// and heavy tails: the value is zero at nodes that no run covers.
type Grid struct {
	Origin, Step float64
	Runs         []Run // ascending and disjoint
}

// A Run holds the value Y[i] at node number First+i.
type Run struct {
	First int
	Y     []float64
}

// Node returns the position of node number k.
func (g Grid) Node(k int) float64 { return g.Origin + float64(float64(k)*g.Step) }
