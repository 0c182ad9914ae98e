package native

import (
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
)

// CausePrefix starts the What of every cause that this package makes.
const CausePrefix = "Ruby's "

// Outside returns the unknown result of the named call, which needs something from outside the repo, such as "DNS".
func (c Call) Outside(name, needs string) ruby.Value { return c.FromValue(c.outside(name, needs)) }

// Refuse aborts because the named call needs something from outside the repo.
func (c Call) Refuse(name, needs string) ruby.Value {
	unknown := c.outside(name, needs)
	c.Resume(&ruby.Abort{Reason: unknown.Cause.Why, Unknown: unknown})
	return nil
}

func (c Call) outside(name, needs string) *value.Unknown {
	cause := &value.Cause{Source: value.Outside, What: CausePrefix + name, Why: "it needs " + needs}
	return value.NewUnknown(cause, "ruby "+name, value.Str(c.Inspect(ruby.NewArray(c.Args...)).Text()))
}

// Unknowns defines class methods whose result is a value from outside.
func Unknowns(class *ruby.Class, names, needs string) {
	for name := range strings.FieldsSeq(names) {
		Static(class, name, 0, ruby.Variadic, func(c Call) ruby.Value {
			if c.Block != nil {
				c.Refuse(class.Name()+"."+name, needs)
			}
			return c.Outside(class.Name()+"."+name, needs)
		})
	}
}

// Refused defines constants that cannot be used at all, because of what they need.
func Refused(under *ruby.Class, names, needs string) {
	for name := range strings.FieldsSeq(names) {
		under.LazyConst(name, func(vm *ruby.VM) ruby.Value { return Call{VM: vm}.Refuse(name, needs) })
	}
}
