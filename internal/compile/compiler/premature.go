package compiler

import (
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/names"
)

// question is one of defined() or getvar() to which the answer was no. It asks for a resource or a variable.
type question struct {
	pos       *catalog.Pos
	reference value.Value
	variable  string
}

// noteUnsetVariable notes a variable that is not set, if it is one of a class.
func (c *compilation) noteUnsetVariable(pos *catalog.Pos, name string) {
	if name = names.Relative(name); strings.Contains(name, "::") {
		c.questions = append(c.questions, question{pos: pos, variable: name})
	}
}

// premature returns the questions that the finished compile would answer otherwise.
func (c *compilation) premature() (found []Premature) {
	for _, p := range c.questions {
		if split := strings.LastIndex(p.variable, "::"); split > 0 {
			class := names.Canonical(p.variable[:split])
			if r := c.resourceOf(classType, class); r != nil && c.classVariable(class, p.variable[split+2:]) != nil {
				found = append(found, Premature{Pos: p.pos, Name: "$" + p.variable, Declared: r.at})
			}
		} else if r := c.resolve(p.pos, p.reference); r != nil {
			found = append(found, Premature{Pos: p.pos, Name: r.ShownRef(), Declared: r.at})
		}
	}
	return found
}
