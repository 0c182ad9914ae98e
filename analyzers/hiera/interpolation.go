package hiera

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var interpolation = analyzers.New(analyzers.Doc{
	ID:       "undef/hiera-interpolation",
	Severity: rules.Warning,
	Summary:  "An interpolation in Hiera names something that is not there",
	Why: `A missing fact or key becomes the empty string, and an undefined variable fails the compile under Puppet 8. In a
hiera.yaml the level silently stops matching. Text that only looks like an interpolation, such as a Grok pattern or an
Apache log format, needs its percent sign written as %{literal('%')}.`,
	Quiet: "Without facts, any name that could be a custom fact. Keys, where a source that is absent here may have them, such as a" +
		" level for secrets that has no file.",
	Bad: `
-- data/common.yaml --
log_host: "logs.%{facts.networking.domian}"`,
	Good: `
-- data/common.yaml --
log_host: "logs.%{facts.networking.domain}"`,
}, func(pass *analyzers.Pass) {
	k := usersOfKeys.Of(pass)
	var mentions []*mention
	references := map[trace.Input][]reference{}
	for _, e := range inScope.Of(pass).entries {
		e.Texts(func(n *datafile.Node) {
			for token := range hierasim.Tokens(n.Text) {
				at := tokenAt(pass.Repo, e.File, n, token)
				if token.IsVariable() && !isEscape(pass, n.Text, token) {
					mentions = append(mentions, newMention(token.Argument, at, &e, n))
				} else if token.IsLookup() {
					references[inputOf(e)] = append(references[inputOf(e)], reference{e, at, token.Argument})
				}
			}
		})
	}
	checkReferences(pass, references)
	mentions = append(mentions, slices.DeleteFunc(mentionsInConfigs(pass), (*mention).isLegacy)...)
	watch(pass, mentions, func(m *mention) {
		if why := k.whyUndefined(pass, m); why != "" {
			pass.Report(undefinedFinding(pass, m, why))
		}
	})
}, inScope, usersOfKeys, undef.TopScope)

// isEscape knows the old way to write %{: with a variable that is not set in between, which Puppet 7 allows.
func isEscape(pass *analyzers.Pass, text string, token hierasim.Token) bool {
	return pass.Env.PuppetVersion == 7 && strings.HasSuffix(text[:token.Start], "%") && strings.HasPrefix(text[token.End:], "{")
}

// tokenAt returns the line of a token, which in a block of text is not that of its scalar.
func tokenAt(repo *analyzers.Repo, f *index.DataFile, n *datafile.Node, token hierasim.Token) analyzers.Range {
	line := n.Line + 1 + strings.Count(n.Text[:token.Start], "\n")
	if strings.Contains(n.Text, "\n") {
		if column := strings.Index(repo.Line(f.Path, line), n.Text[token.Start:token.End]); column >= 0 {
			return repo.AtLine(f.Path, line, column+1)
		}
	}
	return f.At(n)
}

var trustedKeys = []string{"authenticated", "certname", "domain", "hostname", "extensions", "external"}

// whyUndefined ends the sentence "it names X, which ...", or returns "".
func (k *keyUsers) whyUndefined(pass *analyzers.Pass, m *mention) string {
	top := undef.TopScope.Of(pass)
	switch {
	case m.having.Load() > 0 && m.readers == nil:
		return ""
	case m.refused.Load() && !m.malformed && !m.isLegacy() && !strings.Contains(m.root, "::"):
		return "is not set where the key is looked up"
	case m.malformed:
		return "is not the name of a variable"
	case m.root == "trusted" && !m.viaFacts && !m.isExtension():
		if len(m.segments) == 0 || slices.Contains(trustedKeys, value.Display(m.segments[0])) {
			return ""
		}
		return "$trusted does not have"
	case !m.viaFacts && strings.Contains(m.root, "::"):
		return whyNotInClass(k.Repo, m.root)
	case strings.HasPrefix(m.root, "client") || !m.viaFacts && !m.isExtension() && k.codeMaySet(top, m):
		return ""
	case m.isLegacy() && pass.Env.PuppetVersion != 7 && !pass.SendsLegacyFacts():
		return "is a legacy fact that Puppet 8 agents do not send"
	case m.readers != nil:
		return "some nodes that read it do not have"
	case m.seen.Load() > 0 && !pass.SomeNodes && (!top.MayHave(m.root) || m.entry != nil && len(m.segments) > 0 && !m.isExtension()):
		return "no node has"
	}
	return ""
}

func (k *keyUsers) codeMaySet(top *undef.Top, m *mention) bool {
	isFact := top.Having(m.root) > 0 && len(m.segments) > 0
	return !isFact && (top.Sets(m.root) || !strings.HasPrefix(m.text, "::") && k.own(m.root).variables[m.root])
}

func whyNotInClass(repo *analyzers.Repo, variable string) string {
	owner, name := ownerOf(repo, variable)
	if owner == nil || !isClass(owner) || owner.Node.(*syntax.Class).Parent != "" {
		return ""
	}
	u := newUsage()
	syntax.Inspect(owner.Node, func(n syntax.Node) bool {
		u.addBinding(n)
		return true
	})
	if u.variables[name] {
		return ""
	}
	return "that class does not set"
}

func undefinedFinding(pass *analyzers.Pass, m *mention, why string) analyzers.Finding {
	finding := analyzers.Finding{At: m.at, Key: m.text, Nodes: m.readers, Remedy: "correct the name"}
	if m.entry == nil {
		finding.Message = "the level names %{" + m.text + "}, which " + why + ", so it matches no file that it should"
		return finding
	}
	shown := "%{" + m.text + "}"
	effect := "becomes the empty string"
	finding.HideValue = !mayShow(pass.Repo, *m.entry, m.scalar)
	// What is no variable's name is a part of the value that only looks like an interpolation.
	if finding.HideValue && m.malformed {
		shown = "something"
	}
	if !m.viaFacts && len(m.segments) == 0 && pass.Env.PuppetVersion != 7 {
		effect = "fails the lookup"
		finding.Explains = failsLookup(*m.entry)
	}
	finding.Key = m.entry.Name + " " + shown
	finding.Group = shown + " " + why
	finding.Message = m.entry.Name + " interpolates " + shown + ", which " + why + ", so it " + effect
	switch modern := inventory.ModernFact(m.root); {
	case !m.viaFacts && len(pass.Holders(m.root)) > 0:
		finding.Remedy = "that is a key: write %{lookup('" + m.text + "')}"
	case m.malformed:
		finding.Remedy = "write a fact as %{facts.os.family}, and a percent sign that is meant as text as %{literal('%')}"
	case m.isLegacy() && modern != "":
		finding.Remedy = "use %{facts." + modern + "}"
	}
	return finding
}
