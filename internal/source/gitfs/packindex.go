package gitfs

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"sort"

	"golang.org/x/exp/mmap"
)

// The parts of a pack's index in version 2, in bytes. After the header and the fan-out table come the sorted hashes,
// a checksum for each, an offset for each, and the offsets that need more than 31 bits.
const (
	indexHeader      = "\xfftOc\x00\x00\x00\x02"
	fanOutStart      = len(indexHeader)
	hashesStart      = fanOutStart + 256*4
	hashSize         = len(Hash{})
	indexTrailerSize = 2 * hashSize
	largeOffsetFlag  = 1 << 31
)

// packIndex finds objects in a pack. It searches the file in place, because go-git's index costs time and memory for
// every object in the history: a third of a second for a million.
type packIndex struct {
	file  *mmap.ReaderAt
	count int
}

func openPackIndex(name string) (*packIndex, error) {
	file, err := mmap.Open(name)
	if err != nil {
		return nil, err
	}
	ix := &packIndex{file: file}
	ix.count = int(ix.uint32At(hashesStart - 4))
	header := make([]byte, len(indexHeader))
	ix.read(header, 0)
	if string(header) != indexHeader || file.Len() < ix.largeOffsetsStart()+indexTrailerSize {
		_ = file.Close() // nothing was written
		return nil, fmt.Errorf("%s is not a pack index of version 2", name)
	}
	return ix, nil
}

func (ix *packIndex) offsetsStart() int      { return hashesStart + ix.count*(hashSize+4) }
func (ix *packIndex) largeOffsetsStart() int { return ix.offsetsStart() + ix.count*4 }

// read leaves zeros for what lies past the end of a damaged file. No object has the hash or the offset zero.
func (ix *packIndex) read(into []byte, position int) { _, _ = ix.file.ReadAt(into, int64(position)) }

func (ix *packIndex) uint32At(position int) uint32 {
	var number [4]byte
	ix.read(number[:], position)
	return binary.BigEndian.Uint32(number[:])
}

func (ix *packIndex) hashAt(i int) (hash Hash) {
	ix.read(hash[:], hashesStart+i*hashSize)
	return hash
}

// search returns the number of the first hash that does not sort before a prefix of one or more bytes.
func (ix *packIndex) search(prefix []byte) int {
	first := ix.countBefore(int(prefix[0]))
	end := ix.countBefore(int(prefix[0]) + 1)
	return first + sort.Search(end-first, func(i int) bool {
		hash := ix.hashAt(first + i)
		return bytes.Compare(hash[:], prefix) >= 0
	})
}

// countBefore returns the number of hashes whose first byte is less than a number, from the fan-out table.
func (ix *packIndex) countBefore(firstByte int) int {
	if firstByte == 0 {
		return 0
	}
	return min(int(ix.uint32At(fanOutStart+4*(firstByte-1))), ix.count)
}

// offsetOf returns where an object starts in the pack.
func (ix *packIndex) offsetOf(hash Hash) (offset int64, found bool) {
	i := ix.search(hash[:])
	if i == ix.count || ix.hashAt(i) != hash {
		return 0, false
	}
	small := ix.uint32At(ix.offsetsStart() + i*4)
	if small < largeOffsetFlag {
		return int64(small), true
	}
	position := ix.largeOffsetsStart() + int(small-largeOffsetFlag)*8
	return int64(ix.uint32At(position))<<32 | int64(ix.uint32At(position+4)), true
}

func (ix *packIndex) withPrefix(prefix []byte) (hashes []Hash) {
	for i := ix.search(prefix); i < ix.count; i++ {
		hash := ix.hashAt(i)
		if !bytes.HasPrefix(hash[:], prefix) {
			break
		}
		hashes = append(hashes, hash)
	}
	return hashes
}
