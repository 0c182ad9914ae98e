package flow

import (
	"encoding/binary"
	"strings"
)

// identity numbers values, so that the same expression on the same inputs is recognised.
type identity int32

// value is all that an expression may evaluate to.
type value struct {
	id           identity
	alternatives []alternative
}

// alternative is what a value is under one condition.
type alternative struct {
	when  formula
	kinds Kinds
	// constant says that the alternative is exactly text. Otherwise it is the opaque value id.
	constant    bool
	text        string
	id, subject identity
	trust       trust
	// narrow says that a type restricts it in a way that is not modelled, such as a pattern.
	narrow bool
	// keys are all those of a hash that is written out, or nil.
	keys []string
	// parameter is set for such a hash if it is a default.
	parameter *Origin
	// origin is set for an undef or an empty string that is worth reporting.
	origin *Origin
}

// literal is a constant.
type literal struct {
	kind Kinds
	text string
}

// maxAlternatives keeps long chains of selectors from multiplying.
const maxAlternatives = 48

// choices holds, for one opaque value, the condition under which it is each constant that it was
// compared with. They exclude each other. If $os is compared with 'a' and then with 'b', with the atoms p and q, it
// is 'a' under p and 'b' under "not p and q", and rest is "not p and not q".
type choices struct {
	is   map[literal]formula
	rest formula
	// texts are the strings among them, as first written.
	texts []string
}

func (a *analysis) intern(operation string, operands ...identity) identity {
	key := append(append(a.scratch[:0], operation...), 0)
	for _, id := range operands {
		key = binary.LittleEndian.AppendUint32(key, uint32(id))
	}
	a.scratch = key
	id, ok := a.identities[string(key)]
	if !ok {
		id = a.fresh()
		a.identities[string(key)] = id
	}
	return id
}

func (a *analysis) fresh() identity {
	a.lastID++
	return a.lastID
}

// freshCondition returns a condition that nothing else determines.
func (a *analysis) freshCondition() formula {
	id := a.fresh()
	return a.newAtom(atom{id, id, independent})
}

func (a *analysis) constant(kind Kinds, text string) value {
	v, ok := a.constants[literal{kind, text}]
	if !ok {
		id := a.fresh()
		v = value{id, a.arena.add(nil, alternative{when: always, kinds: kind, constant: true, text: text, id: id})}
		a.constants[literal{kind, text}] = v
	}
	return v
}

func (a *analysis) traced(kind Kinds, origin *Origin) value {
	alt := a.constant(kind, "").alternatives[0]
	alt.origin = origin
	return value{alt.id, a.arena.add(nil, alt)}
}

func (a *analysis) opaque(id identity, kinds Kinds) value {
	return value{id, a.arena.add(nil, alternative{when: always, kinds: kinds, id: id, subject: id, trust: correlated})}
}

func (a *analysis) boolean(f formula) value {
	v := value{id: a.intern("boolean", identity(f))}
	a.merge(&v, f, a.constant(Boolean, "true"))
	a.merge(&v, a.not(f), a.constant(Boolean, "false"))
	return v
}

// merge adds to v that it is w under a condition.
func (a *analysis) merge(v *value, when formula, w value) {
next:
	for _, alt := range w.alternatives {
		alt.when = a.and(when, alt.when)
		if alt.when == never {
			continue
		}
		if len(v.alternatives) >= maxAlternatives {
			alt = alternative{when: alt.when, kinds: Any, id: v.id, subject: v.id, trust: guarding}
		}
		for i, known := range v.alternatives {
			if known.id == alt.id && known.origin == alt.origin {
				v.alternatives[i].when = a.or(known.when, alt.when)
				continue next
			}
		}
		v.alternatives = a.arena.add(v.alternatives, alt)
	}
}

// where returns the condition under which v is an alternative that the test holds for.
func (a *analysis) where(v value, test func(alternative) formula) formula {
	f := never
	for _, alt := range v.alternatives {
		f = a.or(f, a.and(alt.when, test(alt)))
	}
	return f
}

func known(holds bool) formula {
	if holds {
		return always
	}
	return never
}

func (alt alternative) isTracedUndef() bool { return alt.origin != nil && alt.kinds == Undef }

func identities(values []value) []identity {
	ids := make([]identity, len(values))
	for i, v := range values {
		ids[i] = v.id
	}
	return ids
}

// derive returns the result of an operation that is not modelled.
func (a *analysis) derive(operation string, kinds Kinds, operands ...value) value {
	fromUndef := never
	subject := identity(0)
	for _, operand := range operands {
		for _, alt := range operand.alternatives {
			if alt.isTracedUndef() || alt.keys != nil || alt.trust == guarding {
				fromUndef = a.or(fromUndef, alt.when)
			} else if subject == 0 {
				subject = alt.subject
			}
		}
	}
	v := a.opaque(a.intern(operation, identities(operands)...), kinds)
	if subject != 0 {
		v.alternatives[0].subject = subject
	}
	if fromUndef != never {
		v.alternatives[0].when = a.not(fromUndef)
		v.alternatives = append(v.alternatives, alternative{when: fromUndef, kinds: kinds, id: a.intern("undef", v.id), trust: guarding})
	}
	return v
}

// is returns the condition under which an alternative equals a constant, as "==" compares.
func (a *analysis) is(alt alternative, kind Kinds, text string) formula {
	switch {
	case alt.kinds&kind == 0:
		return never
	case alt.constant:
		return known(strings.EqualFold(alt.text, text))
	case alt.kinds == Boolean && text == "false":
		return a.not(a.is(alt, Boolean, "true"))
	}
	c := a.compared[alt.id]
	if c == nil {
		c = &choices{is: map[literal]formula{}, rest: always}
		a.compared[alt.id] = c
	}
	key := literal{kind, strings.ToLower(text)}
	if _, ok := c.is[key]; !ok {
		picked := a.newAtom(atom{alt.id, alt.subject, alt.trust})
		c.is[key] = a.and(c.rest, picked)
		c.rest = a.without(c.rest, picked)
		if kind == String {
			c.texts = append(c.texts, text)
		}
	}
	return c.is[key]
}

func (a *analysis) isUndef(v value) formula {
	return a.where(v, func(alt alternative) formula { return a.is(alt, Undef, "") })
}

func (a *analysis) truth(v value) formula {
	return a.where(v, func(alt alternative) formula {
		return a.not(a.or(a.is(alt, Undef, ""), a.is(alt, Boolean, "false")))
	})
}

// question returns the outcome of a test of one alternative that is not modelled.
func (a *analysis) question(test identity, alt alternative) formula {
	answer := alternative{kinds: Boolean, id: a.intern("?", test, alt.id), subject: alt.subject, trust: max(alt.trust, correlated)}
	if alt.isTracedUndef() || alt.keys != nil {
		answer.trust = guarding
	}
	return a.is(answer, Boolean, "true")
}

func (a *analysis) equal(v, w value) formula {
	return a.where(v, func(x alternative) formula {
		return a.where(w, func(y alternative) formula {
			switch {
			case y.constant:
				return a.is(x, y.kinds, y.text)
			case x.constant:
				return a.is(y, x.kinds, x.text)
			}
			return a.question(y.id, x)
		})
	})
}

// texts returns the strings that v is known to be on some path.
func (v value) texts() (texts []string) {
	for _, alt := range v.alternatives {
		if alt.constant && alt.kinds == String {
			texts = append(texts, alt.text)
		}
	}
	return texts
}

// only returns the text of a value that is one constant string.
func (v value) only() (string, bool) {
	if texts := v.texts(); len(texts) == 1 && len(v.alternatives) == 1 {
		return texts[0], true
	}
	return "", false
}
