package flow

// arena hands out the lists of alternatives of one analysis, which makes a few for every expression.
type arena struct {
	blocks [][]alternative
	// used counts the blocks that are in use, and free is what is left of the last of those.
	used int
	free []alternative
}

const blockSize = 1024

// rewind makes all that was handed out free again.
func (r *arena) rewind() {
	r.used = 0
	r.free = nil
}

// add appends to a list, as append does.
func (r *arena) add(list []alternative, alt alternative) []alternative {
	size := max(1, 2*len(list))
	if len(list) < cap(list) || size > blockSize {
		return append(list, alt)
	}
	if len(r.free) < size {
		if r.used == len(r.blocks) {
			r.blocks = append(r.blocks, make([]alternative, blockSize))
		}
		r.free = r.blocks[r.used]
		r.used++
	}
	list = append(r.free[:0:size], list...)
	r.free = r.free[size:]
	return append(list, alt)
}
