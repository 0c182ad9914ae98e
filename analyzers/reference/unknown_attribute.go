package reference

import (
	"fmt"
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var unknownAttribute = analyzers.New(analyzers.Doc{
	ID:       "reference/unknown-attribute",
	Severity: rules.Error,
	Summary:  "A resource or a class is given an attribute that it does not have",
	Why: `Every node that reaches the declaration stops compiling. For a default, a collector or a type that a module defines
in Ruby, the finding is a warning until a node is seen to fail.`,
	Quiet: "Attributes that come from a hash, which show when a node is compiled.",
	Bad:   `file { '/etc/motd': onwer => 'root' }`,
	Good:  `file { '/etc/motd': owner => 'root' }`,
}, func(pass *analyzers.Pass) {
	for _, s := range index.Parsed(pass.Manifests()) {
		s.Inspect(func(n syntax.Node) bool {
			for _, d := range attributeLists(n) {
				checkAttributes(pass, s, d)
			}
			return true
		})
	}
})

// attributeLists returns the attributes that a node gives to resources of a type that is written out.
func attributeLists(n syntax.Node) []analyzers.Declaration {
	var typeName syntax.Expr
	var attributes []*syntax.Attribute
	switch n := n.(type) {
	case *syntax.Resource:
		return analyzers.Declarations(n)
	case *syntax.ResourceDefaults:
		typeName = n.Type
		attributes = n.Attributes
	case *syntax.Collector:
		typeName = n.Type
		attributes = n.Attributes
	case *syntax.ResourceOverride:
		typeName = n.Target.(*syntax.Access).X
		attributes = n.Attributes
	}
	if t, ok := typeName.(*syntax.TypeName); ok {
		return []analyzers.Declaration{{Name: names.Canonical(t.Value), Attributes: attributes}}
	}
	return nil
}

const maxSlips = 3

func checkAttributes(pass *analyzers.Pass, s *analyzers.Source, d analyzers.Declaration) {
	if len(d.Attributes)+len(d.Defaults) == 0 {
		return
	}
	target, severity := typeOf(pass, d)
	if target == nil {
		return
	}
	if d.NameNode == nil {
		severity = rules.Warning // a default or a collector fails only once it meets a resource
	}
	unknown := index.Filter(slices.Concat(d.Attributes, d.Defaults), func(a *syntax.Attribute) bool { return a.Name != "*" && !target.Accepts(a.Name) })
	for _, a := range unknown {
		name := syntax.Span{Start: a.Start, End: a.Start + len(a.Name)}
		finding := analyzers.Finding{
			At: s.At(name), Key: a.Name, Severity: severity, Explains: analyzers.Explanation{Code: compiler.UnknownParameter, Name: a.Name},
			Message: fmt.Sprintf("%s has no attribute %s, so the compile fails here", d.Name, a.Name), Remedy: "remove it",
		}
		// So many are no slips: the declaration was written for another version of the class, which is one cause.
		if len(unknown) > maxSlips {
			finding.Group = s.Path + " " + d.Name
		}
		if near := humanize.Closest(a.Name, slices.Values(slices.Concat(target.Attributes, restype.Metaparameters))); near != "" {
			finding.Remedy = "did you mean " + near + "?"
			finding.Fixes = s.At(name).Replace(near, "Use "+near)
		}
		pass.Report(finding)
	}
}

// typeOf returns the attributes of what is declared, or nil, and how sure a problem in them is.
func typeOf(pass *analyzers.Pass, d analyzers.Declaration) (*restype.Type, rules.Severity) {
	// The compiler's type has the attributes of the server's version.
	if restype.Core(d.Name) != nil && !d.IsClass {
		return pass.Compiler.NativeType(d.Name), rules.Error
	}
	if definition := pass.ClassOrDefine(d.Name); definition != nil && !definition.HasRival && definition.Node != nil && isDefine(definition) != d.IsClass {
		t := &restype.Type{Name: d.Name}
		for _, param := range definition.Params() {
			t.Attributes = append(t.Attributes, param.Name)
		}
		return t, rules.Error
	}
	if d.IsClass {
		return nil, ""
	}
	return pass.Compiler.NativeType(d.Name), rules.Warning
}
