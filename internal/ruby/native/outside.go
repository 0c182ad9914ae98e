package native

import (
	"path"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
)

// causeCalls holds the name of the Ruby call behind each cause that NewCause has made, and causes holds each of
// those causes under its content. Both grow only with the number of different calls and paths.
var causeCalls, causes sync.Map

// NewCause returns the cause of a value that one of Ruby's own calls, such as Time.now, takes from outside the repo.
func NewCause(call, why string) *value.Cause { return internCause(call, value.Cause{Why: why}) }

func internCause(call string, content value.Cause) *value.Cause {
	content.Source = value.Outside
	content.What = "Ruby's " + call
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
	return c.unknown(name, NewCause(name, "it needs "+needs))
}

func (c Call) unknown(name string, cause *value.Cause) *value.Unknown {
	return value.NewUnknown(cause, "ruby "+name, value.Str(c.Inspect(ruby.NewArray(c.Args...)).Text()))
}

// OutsidePath is Outside for a call that needs a file or folder which only the server has. The cause names the
// path unless it is secret.
func (c Call) OutsidePath(name, file string) *ruby.Unknown {
	cause := value.Cause{
		Why:    "it needs a file outside the repo, the module path and the mapped paths",
		Remedy: "map its folder to a local one, with --path-map or under path_map in .puppet-impact.yaml",
	}
	if !c.InSecret() {
		cause.Why = "it needs " + file + ", which is outside the repo, the module path and the mapped paths"
		if path.IsAbs(file) {
			cause.Flag = "--path-map " + path.Dir(file) + "=DIR"
		}
	}
	return c.FromValue(c.unknown(name, internCause(name, cause))).(*ruby.Unknown)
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
