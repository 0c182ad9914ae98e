// Package settings reads .puppet-impact.yaml, in which a repo says what its files do not show.
package settings

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/rules"
)

// FileName is the name of the file that holds a repo's settings.
const FileName = ".puppet-impact.yaml"

// Version is the version of that file's format which this program reads and writes.
const Version = 1

// Settings are what a repo says about itself. The repo is not trusted, so no setting runs a program,
// reaches a server, names a key or leads out of the repo. The zero value is the defaults.
//
// Paths are relative to the top of the repo, though the file gives them relative to itself.
type Settings struct {
	// File is where the settings are from, or "" for the defaults.
	File string

	// PuppetVersion is zero if it is not set.
	PuppetVersion PuppetVersion
	// Strict, StrictVariables and IncludeLegacyFacts are Puppet's settings of those names. Each is zero if
	// it is not set.
	Strict             string
	StrictVariables    *bool
	IncludeLegacyFacts *bool
	// ServerFacts state $server_facts, and ServerSettings the variables of $settings.
	ServerFacts, ServerSettings map[string]value.Value

	// Environment is the environment's name, and EnvironmentDir its folder.
	Environment    string
	EnvironmentDir string
	GlobalHiera    string
	// BaseModulePath is nil unless it is stated.
	BaseModulePath []string
	// PathMap maps the server's absolute paths into the repo.
	PathMap []files.Mount
	// FileMounts gives the folder of each mount in fileserver.conf.
	FileMounts map[string]string

	// Facts is a folder or file of facts, and ENCAnswers a folder of an ENC's answers.
	Facts      string
	ENCAnswers string
	// Extensions and External stand for those parts of $trusted on each node whose facts do not carry them.
	// Each is nil if it is not stated.
	Extensions, External *value.Hash
	// UnsetVariables are variables of the hierarchy, such as "facts.cluster", that no node has. Each is
	// written without a leading "::".
	UnsetVariables []string
	// Nodes are the declared nodes.
	Nodes []DeclaredNode

	// AbsentKeys are all the top-level keys of the Hiera data that is not available here. It is nil if they
	// are not stated. AbsentKeysFile names a file that lists more of them, which Read adds.
	AbsentKeys     []string
	AbsentKeysFile string

	// FunctionStubs gives what a function returns, and CallStubs what it returns for certain arguments.
	FunctionStubs map[string]value.Value
	CallStubs     []CallStub
	// KeyStubs gives the value of a Hiera key. MergedKeyStubs are merged with the data as its highest Hiera
	// level would be.
	KeyStubs, MergedKeyStubs map[string]value.Value

	// Severities override those of rules, in the order in which they are written. SeverityOf applies them.
	Severities []SeverityOverride
	// IgnorePaths are patterns of files whose findings are not reported. Ignores applies them.
	IgnorePaths []string
	// IgnoreChanges hide known noise in catalog differences.
	IgnoreChanges []IgnoredChange
	Policies      []Policy

	// base is set by Stricter.
	base *Settings
}

// CallStub is what a function returns for certain arguments.
type CallStub struct {
	Function  string
	Arguments []value.Value
	Result    value.Value
}

// DeclaredNode is an entry of the setting nodes. Either Name and Like are set, or Classes is.
type DeclaredNode struct {
	Line int
	// Name is the certname of a node that has the facts and classification of the real node Like.
	Name, Like string
	// Classes are names or patterns such as "role::*", in lower case. Each class that matches is tried alone.
	Classes []string
	// OS names the systems to try each class on, such as "debian-12". It may be empty.
	OS []string
	// Parameters become top-scope variables, as an ENC's do. It may be nil.
	Parameters *value.Hash
}

// SeverityOverride sets the severity of the rules whose ID matches a pattern, such as "hiera/*".
type SeverityOverride struct {
	Pattern  string
	Severity rules.Severity
	Line     int
}

// IgnoredChange matches differences in which all of its fields that are set match.
type IgnoredChange struct {
	Type, Tag string
	Title     string
	Parameter string
}

// SeverityOf returns the severity that a rule has under these settings, where standard is the one that it
// has without any. The last override that matches wins.
func (s *Settings) SeverityOf(id string, standard rules.Severity) rules.Severity {
	severity := standard
	for _, override := range s.Severities {
		// "*" sets the severity of the rules that are on. It does not turn on a whole family, such as style/.
		if override.matches(id) && (standard != rules.Off || !strings.HasPrefix(override.Pattern, "*")) {
			severity = override.Severity
		}
	}
	if s.base != nil {
		return higher(severity, s.base.SeverityOf(id, standard))
	}
	return severity
}

func (o SeverityOverride) matches(id string) bool {
	matched, _ := path.Match(o.Pattern, id)
	return matched || o.Pattern == "*"
}

// CheckRules returns an error if an override matches neither one of the given rule IDs nor a policy.
func (s *Settings) CheckRules(ids []string) error {
	ids = slices.Clone(ids)
	for _, policy := range s.Policies {
		ids = append(ids, policy.RuleID())
	}
	for _, override := range s.Severities {
		if !slices.ContainsFunc(ids, override.matches) {
			return &Error{s.File, override.Line, unknownName("rule", override.Pattern, ids, "`puppet-impact rules` lists them")}
		}
	}
	return nil
}

// Ignores reports whether IgnorePaths matches a file of the repo, or a folder above it.
func (s *Settings) Ignores(name string) bool {
	if s.base != nil && !s.base.Ignores(name) {
		return false
	}
	return slices.ContainsFunc(s.IgnorePaths, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}
