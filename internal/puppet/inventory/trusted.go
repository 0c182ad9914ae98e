package inventory

import (
	"strings"

	"puppet-impact/internal/base/value"
)

var (
	noExtensions = &value.Cause{
		What: "$trusted['extensions']", Why: "the node's facts do not carry its certificate's extensions",
		Remedy:  "take the facts from PuppetDB, which has them under trusted, or state them in the settings",
		Setting: value.Setting{Section: "trusted", Key: "extensions", Value: "{}"},
	}
	noExternal = &value.Cause{
		What: "$trusted['external']", Why: "the node's facts do not carry it",
		Remedy:  "take the facts from PuppetDB, which has it under trusted, or state it in the settings",
		Setting: value.Setting{Section: "trusted", Key: "external", Value: "{}"},
	}
)

// Trusted returns $trusted as a server makes it from the node's certificate. What the facts do not carry is unknown.
func (n *Node) Trusted() *value.Hash {
	var domain value.Value = value.Undef
	host, rest, dotted := strings.Cut(n.Name, ".")
	if dotted {
		domain = value.Str(rest)
	}
	var extensions value.Value = n.Extensions
	if n.ExtensionsUnknown {
		extensions = value.NewPartialHash(noExtensions, n.Extensions)
	}
	var external value.Value = n.External
	if n.External == nil {
		external = value.NewPartialHash(noExternal, value.EmptyHash)
	}
	entry := func(key string, v value.Value) value.Entry { return value.Entry{Key: value.Str(key), Value: v} }
	return value.NewHash(
		entry("authenticated", value.Str("remote")), entry("certname", value.Str(n.Name)),
		entry("extensions", extensions), entry("hostname", value.Str(host)), entry("domain", domain),
		entry("external", external),
	)
}
