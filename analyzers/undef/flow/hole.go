package flow

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/puppet/syntax"
)

// hole is a string that lacks an undef value under some condition. Code often builds such a string
// and then uses it only where it is whole, so a hole counts once the string is put to use.
type hole struct {
	use  Use
	when formula
}

// maxHoles bounds those that one variable carries.
const maxHoles = 16

// interpolate notes that a value is put into a string.
func (a *analysis) interpolate(v value, use Use) {
	if a.silent || a.inMessage {
		return
	}
	for _, alt := range v.alternatives {
		if alt.isTracedUndef() {
			use.Origin = alt.origin
			a.pass(hole{use, alt.when})
		}
	}
}

// pass hands a hole to the variable that is being assigned, or else reports it.
func (a *analysis) pass(h hole) {
	h.when = a.without(h.when, a.absent)
	switch {
	case a.inMessage || a.and(a.path, h.when) == never:
	case a.holes != nil:
		if len(*a.holes) < maxHoles {
			*a.holes = append(*a.holes, hole{h.use, a.and(a.path, h.when)})
		}
	case a.reachable(h.when):
		h.use.Always = a.alwaysReached(h.when)
		a.report(h.use)
	}
}

// evalHeld returns a value that a variable is to hold, and the holes in it.
func (a *analysis) evalHeld(e syntax.Expr) (v value, holes []hole) {
	outer := a.holes
	a.holes = &holes
	v = a.eval(e)
	a.holes = outer
	return v, holes
}

// resourceBody follows a resource. Holes in its attributes do not matter while it is absent.
func (a *analysis) resourceBody(body *syntax.ResourceBody) {
	holes := a.holes
	absent := a.absent
	a.holes = nil
	a.eval(body.Title)
	ensure := analyzers.AttributeNamed(body.Attributes, "ensure")
	if ensure != nil {
		a.absent = a.where(a.eval(ensure.Value), func(alt alternative) formula { return known(alt.constant && alt.text == "absent") })
	}
	for _, attribute := range body.Attributes {
		if attribute != ensure {
			a.eval(attribute.Value)
		}
	}
	a.holes = holes
	a.absent = absent
}
