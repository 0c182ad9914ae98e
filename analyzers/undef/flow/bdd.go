package flow

import "slices"

// formula is a Boolean function of atoms, as a node of a reduced, ordered decision diagram.
// Equal functions are equal numbers, so a condition cannot hold exactly if it is never.
//
// With the atoms a and b, "a and b" is the node {atom: b, no: never, yes: A}, where A is {atom: a, no: never, yes: always}.
// To add "and not a", ite goes down both sides of b, finds never on each, and so returns never.
type formula int32

const (
	never formula = iota
	always
)

// maxSteps bounds the work on one body.
// maxBorrowedSteps bounds that on a class which is followed for the sake of another body.
const (
	maxSteps         = 400_000
	maxBorrowedSteps = 4_000
)

// tooComplex is the panic that ends the analysis of a body.
type tooComplex struct{}

// decision tests an atom. Later atoms are nearer the root, so a further test on a path costs one node.
type decision struct {
	atom    int32
	no, yes formula
}

// bddBuilder owns the formulas of one analysis.
type bddBuilder struct {
	nodes []decision
	// buckets and next chain the nodes that hash alike, so that none is made twice.
	buckets, next []formula
	// choices remembers results of ite, each in the place of an earlier one that hashes alike.
	// It is as long as buckets. Maps would take most of the time of an analysis.
	choices []choice
	atoms   []atom
	budget  int
}

type choice struct{ test, yes, no, result formula }

// atom is one yes-or-no question about the inputs of a body.
type atom struct {
	// group is shared by the atoms that together say what one value is, and subject by all that
	// derive from one value.
	group, subject identity
	trust          trust
}

// trust is how far an atom can be taken as independent of the others.
type trust uint8

const (
	// independent atoms are the caller's free choice of parameters.
	independent trust = iota
	// correlated atoms are about facts and the results of functions, which may imply each other.
	correlated
	// guarding atoms are about something computed from undef: the test may be there to exclude it.
	guarding
)

// reset forgets all formulas, and keeps their memory.
func (l *bddBuilder) reset(budget int) {
	const firstSize = 256
	l.budget = budget
	l.atoms = l.atoms[:0]
	l.nodes = append(l.nodes[:0], decision{atom: -1}, decision{atom: -1})
	l.next = append(l.next[:0], never, never)
	l.resize(firstSize)
}

// resize takes a power of two.
func (l *bddBuilder) resize(size int) {
	l.buckets = slices.Grow(l.buckets[:0], size)[:size]
	l.choices = slices.Grow(l.choices[:0], size)[:size]
	clear(l.buckets)
	clear(l.choices)
	for f := always + 1; int(f) < len(l.nodes); f++ {
		d := l.nodes[f]
		slot := l.slot(formula(d.atom), d.no, d.yes)
		l.next[f] = l.buckets[slot]
		l.buckets[slot] = f
	}
}

func (l *bddBuilder) slot(a, b, c formula) int {
	const mixer = 0x9e3779b97f4a7c15
	return int(((uint64(a)*mixer+uint64(b))*mixer+uint64(c))*mixer>>40) & (len(l.buckets) - 1)
}

func (l *bddBuilder) spend() {
	l.budget--
	if l.budget < 0 {
		panic(tooComplex{})
	}
}

func (l *bddBuilder) newAtom(a atom) formula {
	l.atoms = append(l.atoms, a)
	return l.node(decision{int32(len(l.atoms) - 1), never, always})
}

func (l *bddBuilder) node(d decision) formula {
	if d.no == d.yes {
		return d.no
	}
	slot := l.slot(formula(d.atom), d.no, d.yes)
	for f := l.buckets[slot]; f != never; f = l.next[f] {
		if l.nodes[f] == d {
			return f
		}
	}
	f := formula(len(l.nodes))
	l.nodes = append(l.nodes, d)
	l.next = append(l.next, l.buckets[slot])
	l.buckets[slot] = f
	if 2*len(l.nodes) > len(l.buckets) {
		l.resize(4 * len(l.buckets))
	}
	return f
}

// ite returns "if test then yes else no", from which and, or and not follow. It splits all three on their topmost atom,
// and solves the two halves.
func (l *bddBuilder) ite(test, yes, no formula) formula {
	switch {
	case test == always || yes == no:
		return yes
	case test == never:
		return no
	case yes == always && no == never:
		return test
	}
	if c := l.choices[l.slot(test, yes, no)]; c.test == test && c.yes == yes && c.no == no {
		return c.result
	}
	l.spend()
	top := max(l.nodes[test].atom, l.nodes[yes].atom, l.nodes[no].atom)
	t := l.split(test, top)
	y := l.split(yes, top)
	n := l.split(no, top)
	f := l.node(decision{top, l.ite(t.no, y.no, n.no), l.ite(t.yes, y.yes, n.yes)})
	l.choices[l.slot(test, yes, no)] = choice{test, yes, no, f}
	return f
}

func (l *bddBuilder) split(f formula, top int32) decision {
	if l.nodes[f].atom == top {
		return l.nodes[f]
	}
	return decision{top, f, f}
}

func (l *bddBuilder) and(f, g formula) formula     { return l.ite(f, g, never) }
func (l *bddBuilder) or(f, g formula) formula      { return l.ite(f, always, g) }
func (l *bddBuilder) not(f formula) formula        { return l.ite(f, never, always) }
func (l *bddBuilder) without(f, g formula) formula { return l.ite(g, never, f) }

// forAll returns the condition under which f holds for all values of the selected atoms. For "a or b" with b
// selected that is "a": only then is the formula true whichever way b goes.
func (l *bddBuilder) forAll(f formula, selected func(atom) bool) formula {
	done := map[formula]formula{never: never, always: always}
	var visit func(formula) formula
	visit = func(f formula) formula {
		result, ok := done[f]
		if !ok {
			l.spend()
			d := l.nodes[f]
			no := visit(d.no)
			yes := visit(d.yes)
			if selected(l.atoms[d.atom]) {
				result = l.and(no, yes)
			} else {
				result = l.node(decision{d.atom, no, yes})
			}
			done[f] = result
		}
		return result
	}
	return visit(f)
}

// support returns the groups and the subjects of the atoms that f depends on, and whether any is correlated.
func (l *bddBuilder) support(f formula) (groups, subjects map[identity]bool, isCorrelated bool) {
	groups = map[identity]bool{}
	subjects = map[identity]bool{}
	l.forAll(f, func(a atom) bool {
		groups[a.group] = true
		subjects[a.subject] = true
		isCorrelated = isCorrelated || a.trust == correlated
		return false
	})
	return groups, subjects, isCorrelated
}
