package script

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// A message is what passes either way between this program and a worker. On the
// wire it is three little-endian doubles (the kind, the count of numbers and the
// bytes of text), then the numbers, then the fields, each ended by a separator.
// All is doubles so that R can write a reply in one call.
type message struct {
	kind    kind
	numbers []float64
	fields  []string
}

type kind int

// worker.R and worker.py repeat these numbers.
const (
	// To the worker.
	kindFit      kind = 1 // numbers: seed, probes, sample; fields: arguments
	kindEvaluate kind = 2 // numbers: points

	// Either way: the answer to kindEvaluate or kindNoise.
	kindValues kind = 3

	// From the worker. The fields of an estimate name its first numbers, which
	// are its parameters.
	kindReady    kind = 4 // fields: pairs of a role and a name, for fit's arguments
	kindFunction kind = 5 // numbers: parameters, values at the probes, and at the middle one among others
	kindGrid     kind = 6 // numbers: parameters, x, y
	kindError    kind = 7 // fields: the message
	kindLoaded   kind = 8 // before a reply; fields: triples of a role, a name and a value
	kindNoise    kind = 9 // before a reply; numbers: points at which the density of the noise is wanted
)

const (
	separator  = "\x1f"
	maxNumbers = 1 << 25 // from a worker
	maxText    = 1 << 22
	maxNodes   = 1 << 20 // of a grid
)

var (
	errGarbled  = errors.New("its reply is garbled")
	errTooLarge = errors.New("its reply is too large")
)

func appendNumbers(b []byte, x ...float64) []byte {
	for _, v := range x {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
	}
	return b
}

// append adds m's form on the wire to b.
func (m message) append(b []byte) []byte {
	text := len(m.fields)
	for _, f := range m.fields {
		text += len(f)
	}
	b = slices.Grow(b, 8*(3+len(m.numbers))+text)
	b = appendNumbers(appendNumbers(b, float64(m.kind), float64(len(m.numbers)), float64(text)), m.numbers...)
	for _, f := range m.fields {
		b = append(append(b, strings.ReplaceAll(f, separator, " ")...), separator...)
	}
	return b
}

// A decoder reads a worker's messages. Its memory grows with what arrives, not
// with what a header promises.
type decoder struct {
	from    io.Reader
	block   [4096]byte
	numbers []float64
}

// next returns a message whose numbers are valid until the following call.
func (d *decoder) next() (m message, err error) {
	head, err := d.read(3)
	if err != nil {
		return m, err
	}
	whole := func(x float64, lo, hi int) bool { return x == math.Trunc(x) && float64(lo) <= x && x <= float64(hi) }
	if !whole(head[0], int(kindValues), int(kindNoise)) || !whole(head[1], 0, 1<<30) || !whole(head[2], 0, maxText) {
		return m, errGarbled
	}
	count, length := int(head[1]), int(head[2])
	m.kind = kind(head[0])
	// The name of each parameter takes a byte or more.
	if m.kind == kindGrid && count > 2*maxNodes+length {
		return m, fmt.Errorf("%w: the grid has about %d nodes, and the limit is %d", errTooLarge, count/2, maxNodes)
	}
	if count > maxNumbers {
		return m, fmt.Errorf("%w: it has %d numbers, and the limit is %d", errTooLarge, count, maxNumbers)
	}
	if m.numbers, err = d.read(count); err != nil || length == 0 {
		return m, err
	}
	var text strings.Builder
	if _, err := io.CopyN(&text, d.from, int64(length)); err != nil {
		return m, err
	}
	fields, ok := strings.CutSuffix(text.String(), separator)
	if !ok {
		return m, errGarbled
	}
	m.fields = strings.Split(strings.ToValidUTF8(fields, "?"), separator)
	return m, nil
}

func (d *decoder) read(count int) ([]float64, error) {
	for d.numbers = d.numbers[:0]; len(d.numbers) < count; {
		b := d.block[:min(8*(count-len(d.numbers)), len(d.block))]
		if _, err := io.ReadFull(d.from, b); err != nil {
			return nil, err
		}
		for ; len(b) > 0; b = b[8:] {
			d.numbers = append(d.numbers, math.Float64frombits(binary.LittleEndian.Uint64(b)))
		}
	}
	return d.numbers, nil
}
