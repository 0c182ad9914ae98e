package hiera

import (
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/rules"
)

var unusedKey = analyzers.New(analyzers.Doc{
	ID:       "unused/key",
	Severity: rules.Note,
	Summary:  "Nothing looks up a key",
	Why:      "The key is no class parameter, and no code or data names it, so editing it changes nothing. Remove it, unless another tool reads it.",
	Quiet: "A key that an interpolated name could match, one that holds a YAML anchor, one whose module is not installed, " +
		"one without a module in a file that a backend function reads, and repos of data alone.",
	Bad: `
node default {}
-- data/common.yaml --
backup_host: backup.example.com`,
	Good: `notice(lookup('backup_host'))`,
}, func(pass *analyzers.Pass) {
	c := shared.Of(pass)
	if !slices.ContainsFunc(pass.AllFiles(), isCode) {
		return
	}
	findings := map[trace.Input][]analyzers.Finding{}
	for _, e := range c.entries() {
		if c.isUnused(e) {
			input := trace.Input{Kind: trace.Key, Name: e.key}
			findings[input] = append(findings[input], analyzers.Finding{
				At: e.at(), Key: e.key, Message: "nothing looks up " + e.key + ", so it has no effect", Remedy: "remove it, unless another tool reads it",
			})
		}
	}
	reportUnless(pass, findings)
}, shared)

func (c *corpus) isUnused(e entry) bool {
	if owner, _ := c.owner(e.key); owner != nil || e.hasAnchor() || c.isAskedFor(e.key) || c.mayBeComputed(e.key) {
		return false
	}
	// A backend function may take the keys at the top of its file for anything, such as groups of nodes.
	if level := e.file.Level; level != nil && level.Parser() == nil && moduleOf(e.key) == "" {
		return false
	}
	if module := moduleOf(e.key); module != "" && c.Env.Lacks(trace.Untracked, module) {
		return false
	}
	_, isMisspelt := c.unknownParameter(e)
	_, isDotted := c.dotted(e)
	return !isMisspelt && !isDotted
}
