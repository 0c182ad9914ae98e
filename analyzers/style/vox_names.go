package style

import (
	"slices"
	"strings"

	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/syntax"
)

var relativeClassnameInclusion = &Check{
	Name: "relative_classname_inclusion", Set: VoxPupuli,
	Summary: "A class is included with a leading ::",
	Why:     "Since Puppet 4 every class name is absolute.",
	Bad:     "include ::base",
	Good:    "include base",
	run: func(p *pass) {
		const message = "class included by absolute name (::$class)"
		for _, call := range p.calls {
			if builtin.TraitsOf(call.Name).Has(builtin.IncludesClasses) && !strings.HasPrefix(call.Name, "hiera") {
				p.reportAbsolute(call.Args, message)
			}
		}
		for body := range p.bodies("class") {
			p.reportAbsolute([]syntax.Expr{body.Title}, message)
		}
	},
}

var relativeClassnameReference = &Check{
	Name: "relative_classname_reference", Set: VoxPupuli,
	Summary: "A reference to a class has a leading ::",
	Why:     "Since Puppet 4 every class name is absolute.",
	Bad:     "Class['::base'] -> Class['app']",
	Good:    "Class['base'] -> Class['app']",
	run: func(p *pass) {
		for _, access := range p.accesses {
			if typeName(access) == "Class" {
				p.reportAbsolute(access.Keys, "absolute class name reference")
			}
		}
	},
}

// reportAbsolute reports the class names in a list, and in its arrays, that start with "::".
func (p *pass) reportAbsolute(list []syntax.Expr, message string) {
	for _, item := range list {
		for _, name := range elements(item) {
			written := p.Source(name)
			if strings.HasPrefix(strings.TrimLeft(written, `'"`), "::") {
				p.report(name, message, replace(name, strings.Replace(written, "::", "", 1)))
			}
		}
	}
}

// references returns the resource references that are values of relationship attributes or operands of
// arrows. Elsewhere a reference cannot be told from a data type with parameters.
func (s *source) references() []*syntax.Access {
	var found []*syntax.Access
	add := func(value syntax.Expr) {
		for _, e := range elements(value) {
			if access, ok := e.(*syntax.Access); ok && typeName(access) != "" {
				found = append(found, access)
			}
		}
	}
	s.Inspect(func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Attribute:
			if slices.Contains([]string{"before", "require", "notify", "subscribe"}, n.Name) {
				add(n.Value)
			}
		case *syntax.Relationship:
			add(n.Left)
			add(n.Right)
		}
		return true
	})
	return found
}

var referenceWithUnquotedTitle = &Check{
	Name: "resource_reference_with_unquoted_title", Set: VoxPupuli,
	Summary: "The title in a resource reference is not in quotes",
	Why:     "A title is a string, and many titles cannot be written as bare words.",
	Bad:     "Package[nginx] -> Service['nginx']",
	Good:    "Package['nginx'] -> Service['nginx']",
	run: func(p *pass) {
		for _, reference := range p.references() {
			for _, title := range reference.Keys {
				if p.isBareWord(title) {
					p.report(title, "unquoted title in resource reference", p.quote(title))
				}
			}
		}
	},
}

var referenceWithoutTitleCapital = &Check{
	Name: "resource_reference_without_title_capital", Set: VoxPupuli, IsError: true,
	Summary: "The title in a resource reference is a capitalised word",
	Why:     "Puppet reads the word as a type. Put it in quotes.",
	Bad:     "Class[Base] -> Class['app']",
	Good:    "Class['base'] -> Class['app']",
	run: func(p *pass) {
		for _, reference := range p.references() {
			if title := reference.Keys[0]; is[*syntax.TypeName](title) && typeName(reference) != "Resource" {
				p.report(title, "resource reference with a capitalised title")
			}
		}
	},
}

var referenceWithoutWhitespace = &Check{
	Name: "resource_reference_without_whitespace", Set: VoxPupuli, IsError: true,
	Summary: "A space parts a type from its bracket",
	Why:     "Puppet reads a type, and then an array.",
	Bad:     "$before = Service ['nginx']",
	Good:    "$before = Service['nginx']",
	run: func(p *pass) {
		for i, token := range p.tokens {
			if token.Kind == syntax.TokenTypeName && p.kindAt(i+1) == syntax.TokenSpace && p.kindAt(i+2) == syntax.TokenSpacedBracket {
				p.report(token, "whitespace between reference type and title")
			}
		}
	},
}

var topscopeVariable = &Check{
	Name: "topscope_variable", Set: VoxPupuli,
	Summary: "A variable of the module's own has a leading ::",
	Why:     "A qualified name is already absolute.",
	Bad:     "class app {\n  notice($::app::db::port)\n}",
	Good:    "class app {\n  notice($app::db::port)\n}",
	run: func(p *pass) {
		if len(p.definitions) == 0 {
			return
		}
		prefix := "::" + moduleOf(p.definitions[0].name) + "::"
		for _, variable := range p.variables {
			if strings.HasPrefix(variable.Name, prefix) {
				p.report(variable, "use $"+variable.Name[2:]+" instead of $"+variable.Name,
					replace(variable, strings.Replace(p.Source(variable), "::", "", 1)))
			}
		}
	},
}

var variableContainsUpcase = &Check{
	Name: "variable_contains_upcase", Set: VoxPupuli,
	Summary: "A variable's name has a capital letter",
	Why:     "This is the plugin's name for `variable_is_lowercase`. There is no fix, since templates and Hiera keys use the name too.",
	Bad:     "$maxClients = 10",
	Good:    "$max_clients = 10",
	run:     func(p *pass) { p.reportCapitals("variable contains capital letters") },
}
