package stdlib

import (
	"strings"

	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
	"puppet-impact/internal/ruby/parser"
)

const defaultOutput = ruby.Symbol(parser.Output)

// defineERB lets a template render another. The state of an ERB is its source and the name of its output variable.
func defineERB(class *ruby.Class) {
	native.Static(class, "new", 1, 4, func(c native.Call) ruby.Value {
		mode := setting(c, "trim_mode", 2, ruby.Nil)
		output := setting(c, "eoutvar", 3, defaultOutput)
		dashes := strings.Contains(c.Text(0), "<%-") || strings.Contains(c.Text(0), "-%>")
		if mode == ruby.Nil && dashes || mode != ruby.Nil && c.ToS(mode).Text() != "-" {
			c.CannotRun("ERB with a trim mode other than - is not supported")
		}
		return ruby.NewObject(class, ruby.NewArray(c.Args[0], output))
	}).Transparent()
	native.Method(class, "result", 0, 1, func(c native.Call) ruby.Value {
		state := native.Data[*ruby.Array](c.VM, c.Self).Items
		return c.Eval(state[0], c.Arg(0), func(source string, variables []string) (*parser.File, error) {
			return parser.ParseERBWithin(source, c.AsName(state[1]), variables)
		})
	}).Transparent()
}

// setting returns an argument that can be given by name or by position.
func setting(c native.Call, name string, position int, otherwise ruby.Value) ruby.Value {
	if v := c.Option(name); v != nil {
		return v
	}
	if _, named := c.Arg(position).(*ruby.Hash); named || position >= len(c.Args) {
		return otherwise
	}
	return c.Args[position]
}
