package datafile

import (
	"strings"
	"sync"
)

// batch is how many blocks are read at once.
const batch = 32

// addRest adds the remaining lines. Each block is first tried on its own, in
// parallel; one whose meaning may depend on its neighbours is then read in order.
func (c *collector) addRest(src *source) error {
	for {
		if err := c.checkValues(c.before + len(c.values)); err != nil {
			return err
		}
		src.readAhead(batch)
		if src.block == "" && len(src.pending) == 0 {
			return src.err
		}
		parts, ends := make([]*collector, len(src.pending)), make([]int, len(src.pending))
		var group sync.WaitGroup
		number := src.number + strings.Count(src.block, "\n")
		for i, block := range src.pending {
			alone := &source{block: block, number: number, skip: src.skip, done: true}
			lines := strings.Count(block, "\n")
			number += lines
			ends[i] = number
			group.Go(func() { parts[i] = c.table.try(alone, lines+1) })
		}
		group.Wait()
		for src.block != "" || len(src.pending) > 0 {
			if i := len(parts) - len(src.pending); src.block == "" && parts[i] != nil && c.gap.count == 0 && c.stray == nil {
				c.join(parts[i])
				src.number, src.pending = ends[i], src.pending[1:]
			} else if l, ok := src.next(); !ok {
				return src.err
			} else if err := c.add(l); err != nil {
				return err
			}
		}
	}
}

// try collects a block, or returns nil if it holds anything but plain rows.
func (t *table) try(src *source, lines int) *collector {
	c := &collector{table: t}
	c.values = make([]float64, 0, lines)
	for l, ok := src.next(); ok; l, ok = src.next() {
		if c.add(l) != nil || c.gap.count+c.comments.count > 0 {
			return nil
		}
	}
	if src.err != nil || src.skipped.count > 0 {
		return nil
	}
	return c
}

// join appends what try collected from the next block.
func (c *collector) join(next *collector) {
	c.reading.join(&next.reading)
	c.missing.join(next.missing)
	c.short.join(next.short)
	if len(next.values) > 0 {
		c.last = next.last
	}
}
