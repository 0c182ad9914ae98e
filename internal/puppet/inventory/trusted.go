package inventory

import (
	"strings"

	"puppet-impact/internal/base/value"
)

// Trusted returns $trusted as a server makes it from the node's certificate.
func (n *Node) Trusted() *value.Hash {
	var domain value.Value = value.Undef
	host, rest, dotted := strings.Cut(n.Name, ".")
	if dotted {
		domain = value.Str(rest)
	}
	entry := func(key string, v value.Value) value.Entry { return value.Entry{Key: value.Str(key), Value: v} }
	return value.NewHash(
		entry("authenticated", value.Str("remote")), entry("certname", value.Str(n.Name)),
		entry("extensions", n.Extensions), entry("hostname", value.Str(host)), entry("domain", domain),
		entry("external", value.EmptyHash),
	)
}
