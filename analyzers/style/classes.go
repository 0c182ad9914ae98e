package style

import (
	"slices"
	"strings"

	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

var autoloaderLayout = &Check{
	Name: "autoloader_layout", IsError: true,
	Summary: "A class or defined type is not in the file that its name implies",
	Why:     "Puppet looks for `app::db` in `app/manifests/db.pp`. With `--relative`, the module's folder may have any name.",
	Bad:     "class app::db {}",
	Good:    "class app {}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			module, rest, qualified := strings.Cut(d.name, "::")
			if !qualified {
				rest = "init"
			}
			expected := "/manifests/" + strings.ReplaceAll(rest, "::", "/") + ".pp"
			if !p.config.Relative {
				expected = "/" + module + expected
			}
			if !strings.HasSuffix("/"+p.Path, expected) {
				p.report(d.nameSpan, d.name+" not in autoload module layout")
			}
		}
	},
}

var classInheritsFromParamsClass = &Check{
	Name: "class_inherits_from_params_class", Set: Optional,
	Summary: "A class inherits from a params class",
	Why:     "Defaults are easier to find and to override as Hiera data in the module.",
	Bad:     "class app ($port = $app::params::port) inherits app::params {}",
	Good:    "class app ($port = 80) {}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			if d.class != nil && strings.HasSuffix(d.class.Parent, "::params") {
				p.report(d.class.ParentSpan, "class inheriting from params class")
			}
		}
	},
}

var codeOnTopScope = &Check{
	Name: "code_on_top_scope", Set: Optional,
	Summary: "Code is outside any class or defined type",
	Why:     "Such code runs for every node that loads the file.",
	Bad:     "include base",
	Good:    "class app {\n  include base\n}",
	run: func(p *pass) {
		reported := 0
		for _, token := range p.tokens {
			inside := func(d definition) bool { return d.Start <= token.Start && token.Start < d.End }
			if slices.Contains(layout, token.Kind) || slices.ContainsFunc(p.definitions, inside) || p.Line(token.Start) == reported {
				continue
			}
			reported = p.Line(token.Start)
			p.report(token, "code outside of class or define block")
		}
	},
}

var inheritsAcrossNamespaces = &Check{
	Name:    "inherits_across_namespaces",
	Summary: "A class inherits from one of another module",
	Why:     "Inheritance ties the class to the inside of the other module. Include that class instead.",
	Bad:     "class app inherits base {}",
	Good:    "class app {\n  include base\n}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			if d.class != nil && d.class.Parent != "" && moduleOf(d.class.Parent) != moduleOf(d.name) {
				p.report(d.class.ParentSpan, "class inherits across module namespaces")
			}
		}
	},
}

func moduleOf(name string) string {
	module, _, _ := strings.Cut(names.Relative(name), "::")
	return module
}

var namesContainingDash = &Check{
	Name: "names_containing_dash", IsError: true,
	Summary: "The name of a class or defined type has a dash",
	Why:     "Puppet refuses such a name. Use an underscore.",
	Bad:     "class my-app {}",
	Good:    "class my_app {}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			if strings.Contains(d.name, "-") {
				p.report(d.nameSpan, d.kind()+" name containing a dash")
			}
		}
	},
}

var namesContainingUppercase = &Check{
	Name: "names_containing_uppercase", IsError: true,
	Summary: "The name of a class or defined type has a capital letter",
	Why:     "Puppet looks for the file under the name in lower case.",
	Bad:     "class myApp {}",
	Good:    "class myapp {}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			if lower := strings.ToLower(d.name); lower != d.name {
				p.report(d.nameSpan, d.kind()+" '"+d.name+"' contains illegal uppercase", replace(d.nameSpan, lower))
			}
		}
	},
}

var nestedClassesOrDefines = &Check{
	Name:    "nested_classes_or_defines",
	Summary: "A class or defined type is defined inside a class",
	Why:     "It gets the outer name as a prefix, and is hard to find. Give it a file of its own.",
	Bad:     "class app {\n  class db {}\n}",
	Good:    "class app {\n  include app::db\n}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			if d.nested {
				p.report(p.keyword(d), d.kind()+" defined inside a class")
			}
		}
	},
}

// keyword returns the first token of a node, to report something that spans many lines.
func (s *source) keyword(n syntax.Node) syntax.Token { return s.tokens[s.tokenAt(n.Range().Start)] }

var parameterOrder = &Check{
	Name:    "parameter_order",
	Summary: "A parameter without a default follows one with a default",
	Why:     "Readers look for the required parameters at the top of the list.",
	Bad:     "class app ($port = 80, $host) {}",
	Good:    "class app ($host, $port = 80) {}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			afterOptional := false
			for _, param := range d.Params {
				if param.Default != nil {
					afterOptional = true
				} else if afterOptional {
					p.report(param.NameSpan, "optional parameter listed before required parameter")
				}
			}
		}
	},
}
