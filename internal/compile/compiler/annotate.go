package compiler

import (
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

// annotated names an annotation of one value: that very value, and not an equal one.
type annotated struct {
	annotation value.Type
	subject    value.Value
}

var clearAnnotation = value.Str("clear")

// annotate reads, sets or clears an annotation, which lasts for the compile.
func annotate(k call) value.Value {
	k.expect(2, 3)
	if skipped := k.undecidedBy(k.args...); skipped != nil {
		return skipped
	}
	c := k.f.c
	t, ok := k.args[0].(value.Type)
	if !ok || !types.IsAnnotation(t) {
		c.refuse(k.pos, "annotate() needs a type that inherits from Annotation, not %s", value.Inspect(k.args[0]))
	}
	key := annotated{types.Unalias(t), k.args[1]}
	held := c.annotations[key]
	attributes := types.DeclaredAnnotation(key.subject, t)
	switch sets := len(k.args) == 3; {
	case sets && attributes != nil:
		c.refuse(k.pos, "annotate() cannot change an annotation that a type declares")
	case sets && value.Eql(k.args[2], clearAnnotation):
		delete(c.annotations, key)
		return orUndef(held)
	case sets:
		attributes = k.args[2]
	case held != nil:
		return held
	case attributes == nil && k.block != nil:
		var err error
		if attributes, err = k.block.Call(); err != nil {
			panic(c.adopt(k.pos, err))
		}
	}
	if isUndef(orUndef(attributes)) {
		return value.Undef
	} else if skipped := k.undecidedBy(attributes); skipped != nil {
		return skipped
	}
	made, err := types.New(t, []value.Value{k.hash(attributes)})
	c.check(k.pos, err)
	if c.annotations == nil {
		c.annotations = map[annotated]value.Value{}
	}
	c.annotations[key] = made
	return made
}
