package flow

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/puppet/syntax"
)

// undefInString is a string into which a value is interpolated that is undef under some condition. Code often builds such a
// string and then uses it only where the value is set, so it is reported only where it is put to use:
//
//	$option = "--proxy=${proxy}"              # held by $option, under "$proxy is undef"
//	if $proxy { exec { "curl ${option}": } }  # used under "$proxy is set", so not reported
type undefInString struct {
	use  Use
	when formula
}

// maxUndefStrings bounds the strings that one variable carries.
const maxUndefStrings = 16

// interpolate notes that a value is put into a string.
func (a *analysis) interpolate(v value, use Use) {
	if a.silent || a.inMessage {
		return
	}
	for _, alt := range v.alternatives {
		if alt.isTracedUndef() {
			use.Origin = alt.origin
			a.holdOrReport(undefInString{use, alt.when})
		}
	}
}

// holdOrReport hands a string with an undef in it to the variable that is being assigned, or else reports it.
func (a *analysis) holdOrReport(h undefInString) {
	h.when = a.without(h.when, a.absent)
	switch {
	case a.inMessage || a.and(a.path, h.when) == never:
	case a.undefStrings != nil:
		if len(*a.undefStrings) < maxUndefStrings {
			*a.undefStrings = append(*a.undefStrings, undefInString{h.use, a.and(a.path, h.when)})
		}
	case a.reachable(h.when):
		h.use.Always = a.alwaysReached(h.when)
		a.report(h.use)
	}
}

// evalHeld returns a value that a variable is to hold, and the strings in it that may have an undef.
func (a *analysis) evalHeld(e syntax.Expr) (v value, undefStrings []undefInString) {
	outer := a.undefStrings
	a.undefStrings = &undefStrings
	v = a.eval(e)
	a.undefStrings = outer
	return v, undefStrings
}

// resourceBody follows a resource. An undef in its attributes does not matter while it is absent.
func (a *analysis) resourceBody(body *syntax.ResourceBody) {
	undefStrings := a.undefStrings
	absent := a.absent
	a.undefStrings = nil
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
	a.undefStrings = undefStrings
	a.absent = absent
}
