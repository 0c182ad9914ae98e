package style

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// RCFile is the name of puppet-lint's file of flags, in a repo and in the user's home folder.
const RCFile = ".puppet-lint.rc"

// Config holds puppet-lint's settings. The zero value is its defaults.
type Config struct {
	// switched holds the checks that were turned on or off.
	switched map[*Check]bool
	// Relative lets the module's folder have any name, for autoloader_layout.
	Relative bool
	// TopScopeVariables are no facts, so top_scope_facts lets them pass.
	TopScopeVariables []string
	// IgnorePaths are patterns of files to skip. Without any, manifests in folders below vendor/ are skipped.
	IgnorePaths []string
	// Patterns are the files that a Rakefile's lint task checks.
	Patterns []string

	// These concern only the style command.
	Fix, FailOnWarnings, ShowIgnored, WithContext, WithFilename, JSON, SARIF bool
	ErrorLevel, LogFormat, CodeClimateFile                                   string

	// Notes say which settings could not be read or followed.
	Notes []string
	// Presets are the libraries that a Rakefile requires and that give its lint task settings of their own.
	Presets []string
}

// Enabled reports whether a check is on.
func (c *Config) Enabled(check *Check) bool {
	if on, ok := c.switched[check]; ok {
		return on
	}
	return check.Set == Default
}

// Switch turns a check on or off.
func (c *Config) Switch(check *Check, on bool) {
	if c.switched == nil {
		c.switched = map[*Check]bool{}
	}
	c.switched[check] = on
}

func (c *Config) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.Notes, text) {
		c.Notes = append(c.Notes, text)
	}
}

// Ignores reports whether a path, with forward slashes, matches IgnorePaths. On puppet-lint's command line
// a "*" also matches slashes, and in a Rakefile "**/" may match nothing, so both readings count.
func (c *Config) Ignores(name string) bool {
	if c.IgnorePaths == nil {
		return doublestar.MatchUnvalidated("vendor/*/**/*.pp", name)
	}
	hideSlashes := strings.NewReplacer("/", "\x00")
	return slices.ContainsFunc(c.IgnorePaths, func(pattern string) bool {
		pattern = path.Clean(pattern)
		name := path.Clean(name)
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(hideSlashes.Replace(pattern), hideSlashes.Replace(name))
	})
}

// ReadFile returns the text of a file, or an error for fs.ErrNotExist.
type ReadFile func(name string) (string, error)

// ReadRepo adds the settings that a repo has in its .puppet-lint.rc and its Rakefile. It reports
// whether it found any: that is, whether the repo uses puppet-lint.
func (c *Config) ReadRepo(read ReadFile) (found bool, err error) {
	// The repo may be someone else's, so its settings reach no file outside it.
	confined := func(name string) (string, error) {
		if !fs.ValidPath(path.Clean(name)) {
			return "", fmt.Errorf("%s is outside the repo", name)
		}
		return read(path.Clean(name))
	}
	report := c.CodeClimateFile
	err = c.ReadRC(RCFile, confined)
	if c.CodeClimateFile != report && !fs.ValidPath(path.Clean(c.CodeClimateFile)) {
		return true, fmt.Errorf("%s: the report %s is outside the repo; name it on the command line", RCFile, c.CodeClimateFile)
	}
	found = !errors.Is(err, fs.ErrNotExist)
	if found && err != nil {
		return true, err
	}
	text, err := read("Rakefile")
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	if err != nil {
		return found, err
	}
	return c.readRakefile(text) || found, nil
}

// Configured reports whether a repo has settings for puppet-lint, or a Rakefile that runs it.
func Configured(read ReadFile) bool {
	found, _ := new(Config).ReadRepo(read)
	return found
}
