package meaning

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/rules"
)

var redacted = analyzers.New(analyzers.Doc{
	ID:       "value/redacted",
	Severity: rules.Warning,
	Summary:  "The words that stand for a Sensitive value reach the node in its place",
	Why: `A string, an ERB template or a function such as join turns a Sensitive value into the words "Sensitive [value redacted]".
The agent then writes those words as the password. It often starts with a convert_to in lookup_options, far from the code.

Call unwrap on the value and wrap the result in Sensitive(), or use an EPP template, which does both by itself.`,
	Quiet: "The message of a notify, and the titles of resources other than an exec's command.",
	Bad: `
$password = Sensitive('example')
file { '/etc/db.ini': content => "password=${password}\n" }`,
	Good: `
$password = Sensitive('example')
file { '/etc/db.ini': content => Sensitive("password=${password.unwrap}\n") }`,
}, func(pass *analyzers.Pass) {
	pass.EachNode(func(node *analyzers.Node) {
		if node.Catalog == nil {
			return
		}
		for _, r := range node.Catalog.Resources {
			if r.Kind != catalog.Native || r.Type == "Notify" {
				continue
			}
			if attribute := redactedAttribute(r); attribute != "" && restype.IsSettled(r) {
				pass.Report(analyzers.Finding{
					At: pass.At(pass.BlameAttribute(node.Catalog, r, attribute)), Key: r.Type + " " + attribute, Node: node,
					Message: "the " + attribute + " of " + r.ShownRef() + " has the words that stand for a Sensitive value, and not the value",
					Remedy:  "unwrap the value where it becomes text, or render it with EPP",
				})
			}
		}
	})
})

// redactedAttribute returns the first attribute that has the placeholder, or "".
func redactedAttribute(r *catalog.Resource) string {
	if r.Type == "Exec" && r.Param("command") == nil && strings.Contains(r.Title, value.Redacted) {
		return "command"
	}
	for _, param := range r.Params {
		if _, isRelationship := restype.RelationshipOf(param.Name); !isRelationship && hasPlaceholder(param.Value) {
			return param.Name
		}
	}
	return ""
}

func hasPlaceholder(v value.Value) bool {
	switch v := v.(type) {
	case *value.String:
		return strings.Contains(v.Text, value.Redacted)
	case *value.Sensitive:
		return hasPlaceholder(v.Value)
	case *value.Unknown:
		return slices.ContainsFunc(v.Parts, func(part value.Value) bool { return part.Kind() == value.KindString && hasPlaceholder(part) })
	case *value.Deferred:
		return v.Arguments != nil && hasPlaceholder(v.Arguments)
	case *value.Array:
		return slices.ContainsFunc(v.Items, hasPlaceholder)
	case *value.Hash:
		return slices.ContainsFunc(v.Entries, func(e value.Entry) bool { return hasPlaceholder(e.Value) })
	}
	return false
}
