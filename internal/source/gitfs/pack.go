package gitfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	lru "github.com/hashicorp/golang-lru/v2"

	"puppet-impact/internal/base/files"
)

const (
	// Git makes no longer chain of deltas. A damaged pack can hold a loop.
	maxDeltaChain = 4095
	// Objects share the bases of their deltas, so the latest are kept: this many, of at most this size.
	keptBases, largestKeptBase = 1024, 128 << 10
)

// pack is a pack file and its index. It is safe for concurrent use.
type pack struct {
	index *packIndex
	file  *os.File
	// scanners holds *packfile.Scanner, each with a position of its own.
	scanners sync.Pool
	bases    *lru.Cache[int64, rawObject]
}

func openPack(name string) (*pack, error) {
	index, err := openPackIndex(strings.TrimSuffix(name, ".pack") + ".idx")
	if err != nil {
		return nil, err
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Join(err, index.file.Close())
	}
	p := &pack{index: index, file: file}
	p.scanners.New = func() any { return packfile.NewScanner(io.NewSectionReader(file, 0, math.MaxInt64)) }
	p.bases, _ = lru.New[int64, rawObject](keptBases) // fails only for a size below 1
	return p, nil
}

func (p *pack) close() error { return errors.Join(p.index.file.Close(), p.file.Close()) }

// objectAt returns the object at an offset. depth is the number of deltas that wait for it as their base.
func (p *pack) objectAt(offset int64, depth int) (rawObject, error) {
	header, data, err := p.inflate(offset)
	if err != nil || !header.Type.IsDelta() {
		return rawObject{header.Type, data}, err
	}
	if resultSize(data) > files.MaxSize {
		return rawObject{}, files.ErrTooLarge
	}
	if depth == maxDeltaChain {
		return rawObject{}, errors.New("its deltas form a loop")
	}
	base, err := p.baseOf(header, depth+1)
	if err != nil {
		return rawObject{}, err
	}
	data, err = packfile.PatchDelta(base.data, data)
	return rawObject{base.kind, data}, err
}

func (p *pack) baseOf(delta packfile.ObjectHeader, depth int) (rawObject, error) {
	offset := delta.OffsetReference
	if delta.Type == plumbing.REFDeltaObject {
		var found bool
		offset, found = p.index.offsetOf(delta.Reference)
		if !found {
			return rawObject{}, errors.New("the base of its delta is missing")
		}
	}
	if base, ok := p.bases.Get(offset); ok {
		return base, nil
	}
	base, err := p.objectAt(offset, depth)
	if err == nil && len(base.data) <= largestKeptBase {
		p.bases.Add(offset, base)
	}
	return base, err
}

// inflate returns an entry of the pack as it is stored: an object, or a delta.
func (p *pack) inflate(offset int64) (packfile.ObjectHeader, []byte, error) {
	scanner := p.scanners.Get().(*packfile.Scanner)
	defer p.scanners.Put(scanner)
	header, err := scanner.SeekObjectHeader(offset)
	if err != nil {
		return packfile.ObjectHeader{}, nil, err
	}
	if header.Length > files.MaxSize {
		return *header, nil, files.ErrTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, header.Length))
	_, _, err = scanner.NextObject(data)
	if err == nil && int64(data.Len()) != header.Length {
		err = io.ErrUnexpectedEOF
	}
	return *header, data.Bytes(), err
}

// resultSize returns the size of what a delta makes. A delta starts with the size of its base, and then that.
func resultSize(delta []byte) uint64 {
	_, length := binary.Uvarint(delta)
	size, _ := binary.Uvarint(delta[max(length, 0):])
	return size
}
