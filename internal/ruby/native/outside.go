package native

import (
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
)

// causeCalls holds the name of the Ruby call behind each cause that NewCause has made, and causes holds each of
// those causes under its content. Both grow only with the number of different calls.
var causeCalls, causes sync.Map

// NewCause returns the cause of a value that one of Ruby's own calls, such as Time.now, takes from outside the repo.
func NewCause(call, why string) *value.Cause {
	content := value.Cause{Source: value.Outside, What: "Ruby's " + call, Why: why}
	cause, _ := causes.LoadOrStore(content, &content)
	causeCalls.Store(cause, call)
	return cause.(*value.Cause)
}

// CallOf returns the call that NewCause was given for a cause, and false for any other cause.
func CallOf(cause *value.Cause) (string, bool) {
	call, ok := causeCalls.Load(cause)
	if !ok {
		return "", false
	}
	return call.(string), true
}

// Outside returns the unknown result of the named call, which needs something from outside the repo, such as "DNS".
func (c Call) Outside(name, needs string) ruby.Value { return c.FromValue(c.outside(name, needs)) }

// Refuse aborts because the named call needs something from outside the repo.
func (c Call) Refuse(name, needs string) ruby.Value {
	unknown := c.outside(name, needs)
	c.Resume(&ruby.Abort{Reason: unknown.Cause.Why, Unknown: unknown})
	return nil
}

func (c Call) outside(name, needs string) *value.Unknown {
	return value.NewUnknown(NewCause(name, "it needs "+needs), "ruby "+name, value.Str(c.Inspect(ruby.NewArray(c.Args...)).Text()))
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
