package hiera

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// parameter is the one of a class that a key sets.
type parameter struct {
	*syntax.Param
	class  *syntax.Class
	source *analyzers.Source
}

// owner returns the class or define that a key is named for, or nil, and the rest of the key.
func (c *corpus) owner(key string) (*analyzers.Definition, string) {
	split := strings.LastIndex(key, "::")
	if split <= 0 || key[:split] != names.Canonical(key[:split]) {
		return nil, ""
	}
	return c.ClassOrDefine(key[:split]), key[split+2:]
}

// parameter returns nil for a key that sets none.
func (c *corpus) parameter(key string) *parameter {
	if d, name := c.owner(key); d != nil {
		if class, ok := d.Node.(*syntax.Class); ok && d.Param(name) != nil {
			return &parameter{d.Param(name), class, d.Source}
		}
	}
	return nil
}

func (c *corpus) related(p *parameter) []analysis.RelatedInformation {
	if !c.Reports(p.source.Path) {
		return nil
	}
	return p.source.At(p.NameSpan).Related("the parameter")
}

// receivers returns the code that is seen to take a key's value.
func (c *corpus) receivers(key string) (list []receiver) {
	if p := c.parameter(key); p != nil {
		return []receiver{{valueType: p.Type, fallback: p.Default, variable: p.Name, scope: p.class}}
	}
	for _, call := range c.lookups(key) {
		list = append(list, call.receiver)
	}
	return list
}

// option is an entry of lookup_options.
type option struct {
	file *dataFile
	datafile.Pair
}

// options returns the entries of lookup_options, in any file, that name or match a key.
func (c *corpus) options(key string) (list []option) {
	for _, e := range slices.Concat(c.site()[hierasim.OptionsKey], c.module(moduleOf(key)).keys()[hierasim.OptionsKey]) {
		for _, pair := range e.Value.Pairs {
			if name := pair.Key.Text; name == key || strings.HasPrefix(name, "^") && matches(name, key) {
				list = append(list, option{e.file, pair})
			}
		}
	}
	return list
}

func matches(pattern, key string) bool {
	compiled, err := regex.Compile(pattern, 0)
	if err != nil {
		return false
	}
	ok, _ := compiled.Match(key) // a match that runs out of time is none
	return ok
}

func (c *corpus) hasOption(key, name string) bool {
	return slices.ContainsFunc(c.options(key), func(o option) bool { return o.Value.Field(name) != nil })
}

func (c *corpus) isSensitive(key string) bool {
	return slices.ContainsFunc(c.options(key), func(o option) bool {
		to := o.Value.Field("convert_to")
		return to != nil && strings.Contains(value.Display(to.Value), "Sensitive")
	})
}
