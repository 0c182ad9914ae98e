package undef

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var defaultMismatch = analyzers.New(analyzers.Doc{
	ID:       "undef/default-mismatch",
	Severity: rules.Warning,
	Summary:  "A parameter's default is not of its type",
	Why: `The compile fails wherever the default is used, with a message about the type rather than the missing value.
If the parameter is optional, make its type Optional. If it is required, drop the default. The finding is an error where
a node is seen to fail.`,
	Quiet: "A parameter that data or every caller supplies, a text that only a pattern refuses, and a default that is " +
		"computed, unless a node is seen to fail.",
	Bad:  `class app (String $token = undef) {}`,
	Good: `class app (Optional[String] $token = undef) {}`,
}, func(pass *analyzers.Pass) {
	for _, s := range index.Parsed(pass.Manifests(), pass.Templates()) {
		checkDefaults(pass, &analyzers.Definition{Source: s}, "")
		for _, definition := range s.Definitions {
			if signature := syntax.SignatureOf(definition); signature != nil {
				checkDefaults(pass, &analyzers.Definition{Source: s, Node: definition}, signature.Name)
			}
		}
	}
	for _, use := range flows.Of(pass).of(flow.Defaulted) {
		if s := supply.Of(pass); !s.alwaysPassed(use.Owner, use.Name) && len(s.filesSetting(use.Owner+"::"+use.Name)) == 0 {
			how, related := source(use.Origin)
			reportUndef(pass, use, analyzers.Finding{
				Message: "the default of $" + use.Name + " is undef" + how + ", which its type refuses, so the compile fails unless it is given a value",
				Remedy:  "make the type Optional, or give the default a value", Related: related,
				Explains: analyzers.Explanation{Code: compiler.TypeMismatch, Name: use.Owner + "::" + use.Name},
			})
		}
	}
	eachFailure(pass, compiler.TypeMismatch, func(node *analyzers.Node, failure *compiler.Error) { reportSeenDefault(pass, node, failure) })
}, flows, supply, TopScope)

// reportSeenDefault reports a class parameter that a node fails on, though neither data nor a declaration gives it a value.
func reportSeenDefault(pass *analyzers.Pass, node *analyzers.Node, failure *compiler.Error) {
	s := supply.Of(pass)
	class, param := classOf(pass, failure.Name)
	if param == nil || param.Default == nil || failure.Related == nil || len(node.Classes) > 0 || !missed(pass, node, failure.Name, s.filesSetting(failure.Name)) {
		return
	}
	mayPass := func(d declaration) bool { return d.mayGive(param.Name) }
	if u := s.usageOf(syntax.SignatureOf(class.Node).Name); u == nil || !slices.ContainsFunc(u.declarations, mayPass) {
		pass.Report(analyzers.Finding{
			At: class.Source.At(param), Key: param.Name, Node: node, Explains: analyzers.Explanation{Code: failure.Code, Name: failure.Name},
			Message: "the default of $" + param.Name + " is not of its type, so the compile fails: " + failure.Message,
			Remedy:  "change the type or the default",
		})
	}
}

func checkDefaults(pass *analyzers.Pass, d *analyzers.Definition, owner string) {
	s := d.Source
	_, isClass := d.Node.(*syntax.Class)
	for _, param := range d.Params() {
		defaults := defaultsOf(pass, d, param)
		if len(defaults) != 1 || param.Type == nil || param.Rest {
			continue
		}
		kind, what := kindOfLiteral(defaults[0])
		if kind == 0 || admits(pass, param.Type, kind, defaults[0]) {
			continue
		}
		finding := analyzers.Finding{
			Message:  fmt.Sprintf("$%s defaults to %s, which its type refuses, so the compile fails unless it is given a value", param.Name, what),
			Remedy:   "change the type or the default, or drop the default if the parameter is required",
			Explains: analyzers.Explanation{Code: compiler.TypeMismatch, Name: param.Name},
		}
		if isClass {
			finding.Explains.Name = owner + "::" + param.Name
		}
		if kind == flow.Undef {
			finding.Remedy = "make the type Optional, or drop the default if the parameter is required"
			finding.Fixes = append(s.At(param.Type).Replace("Optional["+s.Source(param.Type)+"]", "Make it optional"),
				s.At(syntax.Span{Start: param.NameSpan.End, End: param.End}).Replace("", "Make it required")...)
		}
		// "String $token = undef" is a common way to say that a parameter is required, and does no harm until code leaves it out.
		origin := &flow.Origin{Kind: flow.Parameter, Name: param.Name, Owner: owner, IsClass: isClass}
		mayBeInData := isClass && !showsAllData(pass, hieraKey(origin))
		if kind == flow.Undef && (mayBeInData || hasUnseenCallers(pass, origin)) {
			finding.Severity = rules.Note
		}
		reportUndef(pass, flow.Use{Kind: flow.Defaulted, At: s.At(param), Name: param.Name, Source: s, Owner: owner, Origin: origin, Always: true}, finding)
	}
}

func kindOfLiteral(e syntax.Expr) (flow.Kinds, string) {
	switch e.(type) {
	case *syntax.Undef:
		return flow.Undef, "undef"
	case *syntax.Bool:
		return flow.Boolean, "a boolean"
	case *syntax.Int:
		return flow.Integer, "an integer"
	case *syntax.Float:
		return flow.Float, "a float"
	case *syntax.String, *syntax.Name, *syntax.Interpolation:
		return flow.String, "a string"
	case *syntax.Array:
		return flow.Array, "an array"
	case *syntax.Hash:
		return flow.Hash, "a hash"
	}
	return 0, ""
}

func admits(pass *analyzers.Pass, t syntax.Expr, kind flow.Kinds, literal syntax.Expr) bool {
	shape := flow.ShapeOf(pass.Repo, t)
	text, isText := index.Literal(literal)
	if shape.Kinds&kind == 0 {
		return kind == flow.Boolean && len(shape.Switches) > 0 || kind == flow.String && len(shape.Words) > 0 && (!isText || slices.Contains(shape.Words, text))
	}
	// Matching every text against its patterns would cost more than all the rest.
	if name, isBare := t.(*syntax.TypeName); isBare && !strings.Contains(name.Value, "::") || text != "" {
		return true
	}
	if v := analyzers.Constant(literal); v != nil {
		exact := pass.TypeOf(t)
		return exact == nil || exact.Accepts(v)
	}
	return true
}
