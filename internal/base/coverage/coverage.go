// Package coverage records which parts of the edited files ran, on any node.
//
// Code is translated once for all nodes. The translator registers each part that may or may not run as a
// Unit, and the translated code marks the unit when it runs. A replayed Ruby call need not mark anything,
// since the run that was recorded did.
//
// For example, these units nest, and a fleet of Debian nodes runs the first two:
//
//	class ntp {                    // the class
//	  if $debian { package {...} } // the first branch
//	  else { fail('...') }         // the second branch
//	}
package coverage

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// Span is a range of bytes in a file, from Start to before End.
type Span struct{ Start, End int }

// Contains reports whether the byte at an offset lies in the span.
func (s Span) Contains(offset int) bool { return s.Start <= offset && offset < s.End }

// Overlaps reports whether the spans share a byte.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Unit is code that runs as a whole or not at all, apart from the units inside it.
type Unit struct{ ran atomic.Bool }

// MarkRun records that the unit ran. The unit may be nil.
func (u *Unit) MarkRun() {
	// Loading first keeps the cores from writing to one place for every node.
	if u != nil && !u.ran.Load() {
		u.ran.Store(true)
	}
}

// Recorder holds the units of one revision. It is safe for concurrent use, and a nil one watches no file.
type Recorder struct {
	mu    sync.Mutex
	files map[string]map[Span]*Unit
}

// Watch starts to record a file. Call it before any of the file's code is translated. The path is as
// package files spells it, with symlinks resolved.
func (r *Recorder) Watch(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.files == nil {
		r.files = map[string]map[Span]*Unit{}
	}
	if r.files[path] == nil {
		r.files[path] = map[Span]*Unit{}
	}
}

// Watches reports whether a file is recorded. Code in other files is translated without any marks.
func (r *Recorder) Watches(path string) bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.files[path] != nil
}

// Unit registers a part of a file, and returns nil if the file is not watched. Whoever registers a unit
// must register all the units inside it too, since these would else count as run along with it.
func (r *Recorder) Unit(path string, span Span) *Unit {
	if !r.Watches(path) {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.files[path][span] == nil {
		r.files[path][span] = new(Unit)
	}
	return r.files[path][span]
}

// Ran returns a test for whether the byte at an offset of a file has run so far: whether the smallest unit
// around it has. A byte in no unit has not, as its class or template was never even translated.
func (r *Recorder) Ran(path string) func(offset int) bool {
	type state struct {
		Span
		ran bool
		// outer is the index of the nearest unit around this one, or -1.
		outer int
	}
	var units []state
	r.mu.Lock()
	for span, unit := range r.files[path] {
		units = append(units, state{Span: span, ran: unit.ran.Load()})
	}
	r.mu.Unlock()
	// In this order, the units around an offset are the last one that starts by then and those around that one.
	slices.SortFunc(units, func(a, b state) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	innermost := func(candidate, offset int) int {
		for candidate >= 0 && !units[candidate].Contains(offset) {
			candidate = units[candidate].outer
		}
		return candidate
	}
	for i := range units {
		units[i].outer = innermost(i-1, units[i].Start)
	}
	return func(offset int) bool {
		started := sort.Search(len(units), func(i int) bool { return units[i].Start > offset })
		i := innermost(started-1, offset)
		return i >= 0 && units[i].ran
	}
}
