package undef

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var passedAsDefault = analyzers.New(analyzers.Doc{
	ID:       "undef/passed-as-default",
	Severity: rules.Warning,
	Summary:  "Passing undef gives the parameter its default, not undef",
	Why: `To a class, a define or an EPP template, "name => undef" is the same as leaving the parameter out: it takes its value from Hiera
or its default. Undef therefore cannot switch off something that is on by default. Pass what the code takes for "off",
such as false, or remove the line if the default is meant.`,
	Quiet: `A default that is undef, false, empty or computed. Undef in one branch of a selector, which is the usual way to ask for the
default, unless the parameter's type is Optional. An attribute that a resource default or a default body sets.`,
	Bad: `
class login (Optional[String] $banner = 'Authorised use only') {}
class { 'login': banner => undef }`,
	Good: `
class login (Variant[String, Boolean[false]] $banner = 'Authorised use only') {}
class { 'login': banner => false }`,
}, func(pass *analyzers.Pass) {
	for _, s := range index.Parsed(pass.Manifests()) {
		var defaulted []*syntax.Attribute
		assigned := map[string][]syntax.Expr{}
		s.Inspect(func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Class, *syntax.Define:
				clear(assigned)
			case *syntax.Assignment:
				name, given := analyzers.Named(n)
				assigned[name] = append(assigned[name], outcomes(given)...)
			case *syntax.ResourceDefaults:
				defaulted = append(defaulted, n.Attributes...)
			}
			for _, d := range declaredBy(n) {
				for _, attribute := range d.Attributes {
					if analyzers.AttributeNamed(defaulted, attribute.Name) == nil && analyzers.AttributeNamed(d.Defaults, attribute.Name) == nil {
						checkPassed(pass, s, d, attribute, assigned)
					}
				}
			}
			return true
		})
	}
}, supply)

// declaredBy returns what a resource expression or a call declares, with the attributes in hashes that are written out.
// The template that epp() is given stands for a type.
func declaredBy(n syntax.Node) (list []analyzers.Declaration) {
	switch n := n.(type) {
	case *syntax.Resource:
		list = analyzers.Declarations(n)
		for i, d := range list {
			if splat := analyzers.AttributeNamed(d.Attributes, "*"); splat != nil {
				list[i].Attributes = slices.Concat(d.Attributes, analyzers.AttributesIn(splat.Value))
			}
		}
	case *syntax.Call:
		if n.Name == "epp" && len(n.Args) == 2 {
			template, _ := index.Literal(n.Args[0])
			return []analyzers.Declaration{{Name: template, Attributes: analyzers.AttributesIn(n.Args[1])}}
		}
		name, ok := index.Literal(analyzers.Created(n))
		if ok && n.Name == "ensure_resource" && len(n.Args) == 3 {
			return []analyzers.Declaration{{Name: names.Canonical(name), Attributes: analyzers.AttributesIn(n.Args[2])}}
		}
		if ok && len(n.Args) == 2 {
			for _, resource := range analyzers.AttributesIn(n.Args[1]) {
				list = append(list, analyzers.Declaration{Name: names.Canonical(name), Attributes: analyzers.AttributesIn(resource.Value)})
			}
		}
	}
	return list
}

// checkPassed takes the values that the variables around the declaration may have.
func checkPassed(pass *analyzers.Pass, s *analyzers.Source, d analyzers.Declaration, attribute *syntax.Attribute, assigned map[string][]syntax.Expr) {
	values := outcomes(attribute.Value)
	if variable, ok := attribute.Value.(*syntax.Variable); ok {
		values = assigned[variable.Name]
	}
	i := slices.IndexFunc(values, isUndef)
	if i < 0 {
		return
	}
	target := pass.ClassOrDefine(d.Name)
	if file, err := pass.Env.FindTemplate(trace.Untracked, d.Name); target == nil && err == nil {
		target = &analyzers.Definition{Source: pass.Source(file)}
	}
	if target == nil || target.Param(attribute.Name) == nil {
		return
	}
	param := target.Param(attribute.Name)
	shape := flow.ShapeOf(pass.Repo, param.Type)
	if len(values) > 1 && (shape.Kinds&flow.Undef == 0 || shape.Kinds == flow.Any) {
		return
	}
	finding := analyzers.Finding{
		At: s.At(values[i]), Key: attribute.Name,
		Remedy: "pass the value that switches it off, or remove this if the default is meant",
	}
	if defaults := defaultsOf(pass, target, param); len(defaults) > 0 && !slices.ContainsFunc(defaults, mayBeNothing) {
		finding.Message = fmt.Sprintf("undef does not unset $%s of %s: the parameter takes its default", param.Name, d.Name)
		if pass.Reports(target.Source.Path) {
			finding.Related = target.Source.At(param).Related("the default is here")
		}
	} else if files := supply.Of(pass).filesSetting(d.Name + "::" + param.Name); d.IsClass && len(files) > 0 {
		finding.Message = fmt.Sprintf("undef does not unset $%s of %s: the parameter takes its value from Hiera, as in %s", param.Name, d.Name, files[0])
	} else {
		return
	}
	pass.Report(finding)
}

// defaultsOf returns what a default may be, looking through a variable of the parent class.
func defaultsOf(pass *analyzers.Pass, owner *analyzers.Definition, param *syntax.Param) []syntax.Expr {
	variable, isVariable := param.Default.(*syntax.Variable)
	class, isClass := owner.Node.(*syntax.Class)
	if !isVariable || !isClass || class.Parent == "" {
		return outcomes(param.Default)
	}
	if name, ok := strings.CutPrefix(names.Canonical(variable.Name), class.Parent+"::"); ok {
		return supply.Of(pass).assignedIn(pass, class.Parent)[name]
	}
	return nil
}

// mayBeNothing reports whether an expression is computed, or is a literal as good as no value.
func mayBeNothing(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Bool:
		return !e.Value
	case *syntax.String:
		return e.Value == ""
	case *syntax.Array:
		return len(e.Elements) == 0
	case *syntax.Hash:
		return len(e.Entries) == 0
	}
	kind, _ := kindOfLiteral(e)
	return kind <= flow.Undef
}
