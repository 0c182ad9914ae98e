// Package settings reads .puppet-impact.yaml, in which a repo says what its files do not show.
package settings

import (
	"path"
	"slices"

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

	// PuppetVersion is 7, 8, or 0 if it is not set.
	PuppetVersion int
	// Environment is the environment's name, and EnvironmentDir its folder.
	Environment    string
	EnvironmentDir string
	GlobalHiera    string
	BaseModulePath []string
	// Facts is a folder or file of facts, and ENCAnswers a folder of an ENC's answers.
	Facts      string
	ENCAnswers string
	// PathMap maps the server's absolute paths into the repo.
	PathMap []files.Mount
	// FileMounts gives the folder of each mount in fileserver.conf.
	FileMounts map[string]string

	// FunctionStubs gives what a function returns, and KeyStubs the value of a Hiera key.
	FunctionStubs map[string]value.Value
	KeyStubs      map[string]value.Value

	// Severities override those of rules, in the order in which they are written.
	Severities []SeverityOverride
	// IgnorePaths are patterns of files whose findings are not reported.
	IgnorePaths []string
	// IgnoreChanges hide known noise in catalog differences.
	IgnoreChanges []IgnoredChange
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

// SeverityOf returns the severity that a rule has under these settings. The last override that matches wins.
func (s *Settings) SeverityOf(id string, standard rules.Severity) rules.Severity {
	for _, override := range slices.Backward(s.Severities) {
		if override.matches(id) {
			return override.Severity
		}
	}
	return standard
}

func (o SeverityOverride) matches(id string) bool {
	matched, _ := path.Match(o.Pattern, id)
	return matched || o.Pattern == "*"
}

// CheckRules returns an error if an override matches none of the given rule IDs.
func (s *Settings) CheckRules(ids []string) error {
	for _, override := range s.Severities {
		if !slices.ContainsFunc(ids, override.matches) {
			return &Error{s.File, override.Line, unknownName("rule", override.Pattern, ids, "`puppet-impact rules` lists them")}
		}
	}
	return nil
}

// Ignores reports whether IgnorePaths matches a file of the repo, or a folder above it.
func (s *Settings) Ignores(name string) bool {
	return slices.ContainsFunc(s.IgnorePaths, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}
