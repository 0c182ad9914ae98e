package hiera

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var unknownParameter = analyzers.New(analyzers.Doc{
	ID:       "hiera/unknown-parameter",
	Severity: rules.Warning,
	Summary:  "A key looks like a class parameter, but there is no such parameter",
	Why: `Hiera never complains about a key, so a misspelt name, a missing colon or a parameter that was renamed leaves the
class at its default. Defined types take nothing from Hiera, and a module's data can set only that module's keys.
A wrong attribute in a hash that resources are made from is reported where a node is seen to fail on it.`,
	Quiet: "A key that any code or data could look up by name, one that holds a YAML anchor, and one whose module is not installed.",
	Bad: `
-- modules/app/manifests/init.pp --
class app (Integer $port = 80) {}
-- data/common.yaml --
app::prot: 8080`,
	Good: `
-- data/common.yaml --
app::port: 8080`,
}, func(pass *analyzers.Pass) {
	c := shared.Of(pass)
	findings := map[trace.Input][]analyzers.Finding{}
	for _, e := range c.entries() {
		finding, ok := c.unknownParameter(e)
		input := (trace.Input{Kind: trace.Key, Name: e.key})
		if ok && e.isForeign() {
			pass.Report(finding)
		} else if ok {
			findings[input] = append(findings[input], finding)
		}
	}
	reportUnless(pass, findings)
	c.reportAttributes(pass, compiler.UnknownParameter, "correct the name, or remove the key")
}, shared)

// isForeign reports whether the entry is in a module's data without being one of its keys.
func (e entry) isForeign() bool { return e.file.module != "" && moduleOf(e.key) != e.file.module }

func (c *corpus) unknownParameter(e entry) (finding analyzers.Finding, ok bool) {
	finding = analyzers.Finding{At: e.at(), Key: e.key, Remedy: "remove the key"}
	if e.isForeign() && !e.hasAnchor() {
		finding.Message = e.key + " is not a key of module " + e.file.module + ", so Puppet ignores it in that module's data"
		finding.Remedy = "move it to the environment's data"
		return finding, true
	}
	if !strings.Contains(e.key, ":") && !c.nestsParameters(e) || strings.Contains(e.key, ".") || c.parameter(e.key) != nil || e.hasAnchor() || c.isAskedFor(e.key) && !c.nestsParameters(e) {
		return finding, false
	}
	owner, name := c.owner(e.key)
	likely := c.likelyParameter(e.key, owner)
	switch {
	case likely == "" && c.mayBeComputed(e.key):
		return finding, false
	case c.nestsParameters(e):
		finding.Message = "class " + e.key + " takes no parameters from a hash under its name"
		likely = e.key + "::" + e.Value.Pairs[0].Key.Text
	case owner == nil && likely != "":
		finding.Message = e.key + " names no class parameter"
	case owner == nil || owner.Node == nil:
		return finding, false
	case isClass(owner):
		finding.Message = "class " + strings.TrimSuffix(e.key, "::"+name) + " has no parameter " + name
		if likely == "" && len(e.Value.Pairs) > 0 && c.IsClass(e.key) {
			finding.Remedy = "give each parameter of class " + e.key + " a key of its own, as " + e.key + "::NAME"
		}
	default:
		finding.Message = strings.TrimSuffix(e.key, "::"+name) + " is a defined type, which takes no parameters from Hiera"
		finding.Remedy = "pass " + name + " where the resource is declared"
	}
	finding.Message += ", and nothing looks the key up, so it does nothing"
	if likely != "" {
		finding.Remedy = "did you mean " + likely + "?"
	}
	return finding, true
}

// nestsParameters reports whether an entry has the name of a class, holds its parameters, and is not looked up.
func (c *corpus) nestsParameters(e entry) bool {
	return len(e.Value.Pairs) > 0 && c.parameter(e.key+"::"+e.Value.Pairs[0].Key.Text) != nil &&
		len(c.lookups(e.key)) == 0 && !c.usage().dugInto[e.key] && len(c.usage().referrers[e.key]) == 0
}

func isClass(d *analyzers.Definition) bool {
	_, ok := d.Node.(*syntax.Class)
	return ok
}

// likelyParameter returns the key of the parameter that a key is probably a slip for, or "".
func (c *corpus) likelyParameter(key string, owner *analyzers.Definition) string {
	segments := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(key), "-", "_"), func(r rune) bool { return r == ':' })
	if len(segments) < 2 {
		return ""
	}
	tidy := strings.Join(segments, "::")
	last := segments[len(segments)-1]
	if c.parameter(tidy) != nil {
		return tidy
	}
	if owner != nil && isClass(owner) {
		var names []string
		for _, param := range owner.Params() {
			names = append(names, param.Name)
		}
		class := strings.TrimSuffix(tidy, last)
		if name := humanize.Closest(last, slices.Values(names)); name != "" {
			return class + name
		}
		if parent := owner.Node.(*syntax.Class).Parent; c.parameter(parent+"::"+last) != nil {
			return parent + "::" + last
		}
	}
	if owner != nil {
		return ""
	}
	return c.inLikelyClass(strings.TrimSuffix(tidy, "::"+last), last)
}

// inLikelyClass looks for a class of nearly the given name that has the parameter.
func (c *corpus) inLikelyClass(class, name string) string {
	module, rest, _ := strings.Cut(class+"::", "::")
	if c.Env.Module(trace.Untracked, module) == nil {
		if c.Env.Lacks(trace.Untracked, module) {
			return ""
		}
		var modules []string
		for _, m := range c.Env.Modules(trace.Untracked) {
			modules = append(modules, m.Name)
		}
		if key := humanize.Closest(module, slices.Values(modules)) + "::" + rest + name; c.parameter(key) != nil {
			return key
		}
		return ""
	}
	var classes []string
	for _, key := range c.module(module).parameters() {
		if other, ok := strings.CutSuffix(key, "::"+name); ok {
			classes = append(classes, strings.TrimPrefix(other, module))
		}
	}
	if likely := humanize.Closest(strings.TrimPrefix(class, module), slices.Values(classes)); likely != "" {
		return module + likely + "::" + name
	}
	return ""
}
