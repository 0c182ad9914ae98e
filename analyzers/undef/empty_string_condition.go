package undef

import (
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var emptyStringCondition = analyzers.New(analyzers.Doc{
	ID:       "undef/empty-string-condition",
	Severity: rules.Warning,
	Summary:  "A condition takes the empty string and undef for each other",
	Why: `The empty string is true, and is not equal to undef. So "if $x" always holds for a value that defaults to '',
and "$x != ''" always holds for one that defaults to undef. empty() is true for both.`,
	Quiet: "A value that the code sets to undef or false on some path, and an if that tests the value a second time.",
	Bad: `
class app (String $proxy = '') {
  if $proxy {
    file { '/etc/profile.d/proxy.sh': content => "export http_proxy=${proxy}\n" }
  }
}`,
	Good: `
class app (Optional[String[1]] $proxy = undef) {
  if $proxy {
    file { '/etc/profile.d/proxy.sh': content => "export http_proxy=${proxy}\n" }
  }
}`,
}, func(pass *analyzers.Pass) {
	for _, use := range flows.Of(pass).of(flow.EmptyTested) {
		if !pass.IsSetOutsideHierarchy(hieraKey(use.Origin)) {
			reportEmpty(pass, use.At, spelled(use), use.Origin.At())
		}
	}
	for _, use := range flows.Of(pass).of(flow.ComparedToEmpty) {
		how, related := source(use.Origin)
		reportUndef(pass, use, analyzers.Finding{
			Message: spelled(use) + " can be undef" + how + ", which is not equal to '', so this test takes it for a real value",
			Remedy:  "test it with empty(), which is true for both", Related: related,
		})
	}
	reportEmptyData(pass)
	reportEmptyArguments(pass)
	reportEmptyAttributes(pass)
}, flows, supply, TopScope)

// reportEmptyData finds the class parameters that data sets to the empty string as if that switched them off.
func reportEmptyData(pass *analyzers.Pass) {
	report := func(entries []index.Entry) {
		for _, entry := range entries {
			if text, ok := entry.Value.Value.(*value.String); !ok || text.Text != "" {
				continue
			}
			if class, param := classOf(pass, entry.Name); param != nil {
				reportGivenEmpty(pass, class, param.Name, entry.At())
			}
		}
	}
	for _, f := range pass.DataFilesAmong(pass.Files("")) {
		report(index.Filter(f.Entries(), func(e index.Entry) bool { return pass.KeyScope(f.Path, e.Name) != analyzers.KeyUntouched }))
	}
	if pass.Scope == nil {
		return
	}
	// The data of a class in scope may be out of scope. Few files have an empty string at all.
	withEmpty := sync.OnceValue(func() []*index.DataFile {
		return index.Filter(pass.AllData(), func(f *index.DataFile) bool {
			return strings.Contains(pass.Text(f.Path), "''") || strings.Contains(pass.Text(f.Path), `""`)
		})
	})
	// For a few manifests it is cheaper to look at their tests first, and mostly to read no data.
	const fewManifests = 20
	emptyData := func(class string) (entries []index.Entry) {
		for _, f := range index.Filter(withEmpty(), func(f *index.DataFile) bool { return strings.Contains(pass.Text(f.Path), class+"::") }) {
			entries = append(entries, index.Filter(f.Entries(), func(e index.Entry) bool { return strings.HasPrefix(e.Name, class+"::") })...)
		}
		return entries
	}
	for _, s := range index.Parsed(pass.Manifests()) {
		for _, class := range index.Filter(pass.Definitions(s.Path), func(d *analyzers.Definition) bool { return d.Kind == index.Class && len(d.Params()) > 0 }) {
			isTaken := func(param *syntax.Param) bool { return flow.TakenForSet(class.Node, param.Name) != nil }
			if len(pass.Manifests()) > fewManifests || slices.ContainsFunc(class.Params(), isTaken) {
				report(emptyData(class.Name))
			}
		}
	}
}

// reportEmptyArguments finds the parameters of EPP templates that are handed a parameter whose default is the empty string.
func reportEmptyArguments(pass *analyzers.Pass) {
	for file, calls := range flows.Of(pass).renderings {
		for _, call := range calls {
			for _, argument := range call.Arguments {
				param := handedOn(pass.ClassOrDefine(call.Owner), argument.Value, isEmptyString)
				if template := pass.Source(file); param != nil && template.File != nil {
					if tested := flow.TakenForSet(template.Body, argument.Name); tested != nil {
						reportEmpty(pass, template.At(tested), "$"+argument.Name, call.Source.At(param))
					}
				}
			}
		}
	}
}

// reportEmptyAttributes finds the parameters of the repo's classes and defines that a declaration sets to the empty string.
func reportEmptyAttributes(pass *analyzers.Pass) {
	for _, s := range index.Parsed(pass.Manifests()) {
		if !strings.Contains(s.Text, "=> ''") {
			continue
		}
		s.Inspect(func(n syntax.Node) bool {
			for _, d := range declaredBy(n) {
				for _, attribute := range d.Attributes {
					if isEmptyString(attribute.Value) {
						reportGivenEmpty(pass, pass.ClassOrDefine(d.Name), attribute.Name, s.At(attribute))
					}
				}
			}
			return true
		})
	}
}

func reportGivenEmpty(pass *analyzers.Pass, d *analyzers.Definition, name string, given analyzers.Range) {
	// The flow analysis reports a default that is empty.
	if d == nil || d.Param(name) == nil || isEmptyString(d.Param(name).Default) {
		return
	}
	if tested := flow.TakenForSet(d.Node, name); tested != nil {
		reportEmpty(pass, d.Source.At(tested), "$"+name, given)
	}
}

func isEmptyString(e syntax.Expr) bool {
	text, ok := e.(*syntax.String)
	return ok && text.Value == ""
}

func reportEmpty(pass *analyzers.Pass, at analyzers.Range, variable string, origin analyzers.Range) {
	pass.Report(analyzers.Finding{
		At: at, Key: strings.TrimLeft(variable, "$@"),
		Message: variable + " can be '', which is true and is not undef, so this test does not tell it from a real value",
		Remedy:  "test it with empty(), or use undef for no value",
		Related: origin.Related("the empty string comes from here"),
	})
}
