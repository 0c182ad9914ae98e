package factpath

import "puppet-impact/analyzers"

// Scopes is the shared work that lists the scopes of the manifests and the EPP templates which are to be checked.
var Scopes = analyzers.NewShared("scopes", "lists the scopes of the code, with their variables", func(pass *analyzers.Pass) []*Scope {
	return ScopesOf(pass.Manifests(), pass.Templates())
})
