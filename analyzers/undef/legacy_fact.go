package undef

import (
	"path"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var legacyFact = analyzers.New(analyzers.Doc{
	ID:       "undef/legacy-fact",
	Severity: rules.Warning,
	Summary:  "Code reads a legacy fact, which Puppet 8 agents do not send",
	Why: `Unless include_legacy_facts is on, a Puppet 8 agent leaves out the flat facts such as osfamily and fqdn. Reading
one as a variable then fails the compile; through $facts or in ERB it is silently undef. Use the structured fact.

The finding is only a note under Puppet 7, or while every node still sends the fact. If on every node the structured
fact has the same value, --fix makes the change.`,
	Bad:  `notify { "I am ${facts['fqdn']}": }`,
	Good: `notify { "I am ${facts['networking']['fqdn']}": }`,
}, func(pass *analyzers.Pass) {
	var uses []flow.Use
	for _, use := range flows.Of(pass).of(flow.Free, flow.LegacyFact) {
		use.Name = names.Relative(use.Name)
		if inventory.IsLegacyFact(use.Name) && (use.Kind == flow.LegacyFact || isTopScope(pass, use)) {
			uses = append(uses, use)
		}
	}
	differs := watchModern(pass, uses)
	wasRead := pass.WatchReads()
	pass.AfterNodes(func() {
		for _, use := range uses {
			_, differ := differs.Load(use.Name)
			finding := legacyFinding(pass, use, differ)
			finding.Unreached = !wasRead(inputOf(use)) && TopScope.Of(pass).nodes > 0
			pass.Report(finding)
		}
	})
}, flows, TopScope)

// isTopScope reports whether a variable with the name of a legacy fact can only be that fact.
func isTopScope(pass *analyzers.Pass, use flow.Use) bool {
	if use.Elsewhere || TopScope.Of(pass).Sets(use.Name) {
		return false
	}
	if use.ERB == nil {
		return !inTemplate(pass, use) || strings.Contains(use.Source.Source(use.Node), "::") || !mayBeArgument(pass, use)
	}
	for _, other := range flows.Of(pass).uses[flow.Visible] {
		if other.At == use.At {
			return false
		}
	}
	return true
}

// watchModern returns the set that gathers the legacy facts which on some node are not their structured fact.
func watchModern(pass *analyzers.Pass, uses []flow.Use) *sync.Map {
	paths := map[string][]string{}
	differs := new(sync.Map)
	for _, use := range uses {
		paths[use.Name] = strings.Split(inventory.ModernFact(use.Name), ".")
	}
	pass.EachNode(func(node *analyzers.Node) {
		for name, keys := range paths {
			legacy := dig(node.Facts, name)
			modern := dig(node.Facts, keys...)
			overridden := node.Parameters != nil && node.Parameters.Field(name) != nil
			if overridden || legacy == nil || modern == nil || value.DigestOf("", legacy) != value.DigestOf("", modern) {
				differs.Store(name, true)
			}
		}
	})
	return differs
}

// inputOf returns what the trace of a node has if the node loads the code of a use.
func inputOf(use flow.Use) trace.Input {
	switch path.Ext(use.At.File) {
	case ".pp":
		return trace.Input{Kind: trace.Manifest, Path: use.At.File}
	case ".epp":
		return trace.Input{Kind: trace.EPP, Path: use.At.File}
	}
	return trace.Input{Kind: trace.ERB, Path: use.At.File}
}

func dig(v value.Value, keys ...string) value.Value {
	for _, key := range keys {
		hash, ok := v.(*value.Hash)
		if !ok {
			return nil
		}
		v = hash.Field(key)
	}
	return v
}

func legacyFinding(pass *analyzers.Pass, use flow.Use, differs bool) analyzers.Finding {
	t := TopScope.Of(pass)
	finding := analyzers.Finding{
		At: use.At, Key: use.Name, Explains: analyzers.Explanation{Code: compiler.UnknownVariable},
		Message: use.Name + " is a legacy fact, which Puppet 8 agents do not send", Remedy: "use the structured fact instead",
	}
	switch {
	case pass.Env.PuppetVersion == 7 || pass.SendsLegacyFacts() || t.nodes > 0 && t.having[use.Name] >= t.nodes:
		finding.Severity = rules.Note
	case use.Kind == flow.Free && use.ERB == nil:
		finding.Message += ", so the compile fails"
	default:
		finding.Message += ", so it is undef"
	}
	if modern := inventory.ModernFact(use.Name); modern != "" {
		keys := "['" + strings.ReplaceAll(modern, ".", "']['") + "']"
		finding.Remedy = "use @facts" + keys
		if use.ERB == nil {
			finding.Remedy = "use $facts" + keys
			finding.Fixes = use.Source.At(use.Node).Replace(factsExpression(use, keys), "Use $facts"+keys)
			finding.SafeFix = !differs && t.nodes > 0 && !pass.SomeNodes
		}
	}
	return finding
}

// factsExpression returns an access to $facts that fits where a use stands, in a string or out of one.
func factsExpression(use flow.Use, keys string) string {
	written := use.Source.Source(use.Node)
	start := use.Node.Range().Start
	inBraces := strings.HasSuffix(strings.TrimRight(use.Source.Text[:start], " "), "${")
	if _, isCall := use.Node.(*syntax.Call); !isCall && !strings.HasPrefix(written, "$") {
		return "facts" + keys
	}
	bare := false
	use.Source.Inspect(func(n syntax.Node) bool {
		if text, ok := n.(*syntax.Interpolation); ok && !inBraces {
			for _, part := range text.Parts {
				bare = bare || part == use.Node
			}
		}
		return !bare
	})
	if bare {
		return "${facts" + keys + "}"
	}
	return "$facts" + keys
}
