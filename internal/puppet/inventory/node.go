// Package inventory holds what a server knows of a node before it compiles: its facts, its certificate
// and the answer of the ENC.
package inventory

import "puppet-impact/internal/base/value"

// Node is what the server knows of one node before it compiles. It is immutable.
type Node struct {
	// Name is the certname.
	Name string
	// Facts are as the agent sent them, without "trusted". The compiler adds clientcert, clientversion
	// and clientnoop where they are absent. It is never nil.
	Facts *value.Hash
	// Extensions are those of the certificate, for $trusted. It is never nil.
	Extensions *value.Hash
	// ExtensionsUnknown says that the facts do not carry the extensions, so any that Extensions lacks may exist.
	ExtensionsUnknown bool
	// External is $trusted['external'], or nil if the facts do not carry it, which makes it unknown.
	External *value.Hash
	// StandIn says that the node is made up. Its evidence lowers no level, and its failure is a warning.
	StandIn bool
	Classification
}

// Classification is an ENC's answer. It is zero without an ENC.
type Classification struct {
	// Classes are declared in this order, after the main manifests and the node block.
	Classes []Class
	// Parameters become top-scope variables, and win over facts of the same name. It may be nil.
	Parameters *value.Hash
	// Environment is the one that the ENC assigns, or "".
	Environment string
}

// Class is a class that an ENC assigns. Without Parameters it is included, else declared like a resource.
type Class struct {
	Name       string
	Parameters *value.Hash
}
