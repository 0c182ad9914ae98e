package style

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// layoutChecks are the checks of Vox Pupuli's plugins that fmt makes needless. Their flags have no effect.
var layoutChecks = []string{"strict_indent", "trailing_comma", "manifest_whitespace_"}

// unknownCheck is the hidden flag that stands for --no-NAME-check, where NAME is no check of ours.
const unknownCheck = "no-unknown-check"

// AddFlags defines puppet-lint's flags, but for those that turn a check on or off.
// The files that --config names are read with read.
func (c *Config) AddFlags(flags *pflag.FlagSet, read ReadFile) {
	list := func(set func([]string)) func(string) error {
		return func(value string) error {
			set(strings.Split(value, ","))
			return nil
		}
	}
	skipRuby := func(value string) error {
		c.note("the checks in %s are written in Ruby, and were not run", value)
		return nil
	}
	flags.FuncP("config", "c", "read more flags from `FILE`", func(name string) error { return c.ReadRC(name, read) })
	flags.BoolVarP(&c.Fix, "fix", "f", c.Fix, "edit the files; some fixes change the catalog")
	flags.BoolVar(&c.FailOnWarnings, "fail-on-warnings", c.FailOnWarnings, "exit with 1 for a warning too")
	flags.Func("error-level", "show only one `KIND` of finding: warning, error or all", c.setErrorLevel)
	flags.BoolVar(&c.ShowIgnored, "show-ignored", c.ShowIgnored, "also show what control comments hide")
	flags.BoolVar(&c.WithContext, "with-context", c.WithContext, "show the line of each finding")
	flags.BoolVar(&c.WithFilename, "with-filename", c.WithFilename, "show the file's name, even for one file")
	flags.StringVar(&c.LogFormat, "log-format", c.LogFormat,
		"write each finding as `FORMAT`, with %{path}, %{filename}, %{fullpath}, %{line}, %{column}, %{kind}, %{KIND}, %{check} and %{message}")
	flags.BoolVar(&c.JSON, "json", c.JSON, "write JSON")
	flags.BoolVar(&c.SARIF, "sarif", c.SARIF, "write SARIF")
	flags.StringVar(&c.CodeClimateFile, "codeclimate-report-file", c.CodeClimateFile, "also write a Code Climate report to `FILE`")
	flags.BoolVar(&c.Relative, "relative", c.Relative, "let the module's folder have any name")
	flags.Func("only-checks", "run only these `CHECKS`, separated by commas", list(c.onlyChecks))
	flags.Func("ignore-paths", "skip the files that match these `PATTERNS`, separated by commas", list(func(l []string) { c.IgnorePaths = l }))
	flags.Func("top-scope-variables", "let top_scope_facts pass these `NAMES`, separated by commas", list(func(l []string) { c.TopScopeVariables = l }))
	flags.BoolFunc("voxpupuli", "also run the checks of Vox Pupuli's plugins", func(string) error {
		c.addVoxPupuli()
		return nil
	})
	flags.FuncP("load", "l", "accepted, but the Ruby checks in `FILE` are not run", skipRuby)
	flags.Func("load-from-puppet", "accepted, but the Ruby checks in `MODULEPATH` are not run", skipRuby)
}

func (c *Config) setErrorLevel(level string) error {
	for _, known := range []string{"all", "warning", "error"} {
		if level != "" && strings.HasPrefix(known, level) {
			c.ErrorLevel = known
			return nil
		}
	}
	return errors.New("expected warning, error or all")
}

// addVoxPupuli turns on the plugins' checks, but for those that the settings have turned off.
func (c *Config) addVoxPupuli() {
	for _, check := range all {
		if _, switched := c.switched[check]; check.Set == VoxPupuli && !switched {
			c.Switch(check, true)
		}
	}
}

// onlyChecks turns all other checks off. As in puppet-lint, it does not turn on one of its optional checks.
func (c *Config) onlyChecks(names []string) {
	for _, check := range all {
		c.Switch(check, slices.Contains(names, check.Name) && (check.Set != Optional || c.Enabled(check)))
	}
	for _, name := range names {
		c.noteIfUnknown(name)
	}
}

func (c *Config) noteIfUnknown(name string) {
	switch {
	case checkNamed(name) != nil:
	case slices.ContainsFunc(layoutChecks, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
		c.note("%s was not checked; `puppet-impact fmt --check` covers layout", name)
	default:
		c.note("there is no check named %s", name)
	}
}

func checkNamed(name string) *Check {
	if i := slices.IndexFunc(all, func(check *Check) bool { return check.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// Parse applies a command line to the flags of AddFlags and any others in the set. It adds the flags
// --NAME-check and --no-NAME-check, and accepts abbreviations.
func (c *Config) Parse(flags *pflag.FlagSet, args []string) error {
	for _, check := range all {
		for prefix, on := range map[string]bool{"": true, "no-": false} {
			flags.BoolFunc(prefix+check.Name+"-check", "", func(string) error {
				c.Switch(check, on)
				return nil
			})
		}
	}
	var known []string
	flags.VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	flags.Bool(unknownCheck, false, "")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(expand(name, known))
	})
	flags.SetOutput(io.Discard)
	return flags.Parse(args)
}

// expand returns the flag that a name abbreviates, or the name itself if there is none or several.
//
// As in Ruby's option parser, each word may be cut short, later words may be left out, and "-" equals "_":
// "no-double-q" stands for "no-double_quoted_strings-check". Of several flags, one wins if it is the start
// of all the others, so "rel" is "relative".
func expand(name string, known []string) string {
	if slices.Contains(known, name) {
		return name
	}
	words := flagWords(name)
	var matches []string
	for _, candidate := range known {
		full := flagWords(candidate)
		if len(words) <= len(full) && slices.EqualFunc(full[:len(words)], words, strings.HasPrefix) {
			matches = append(matches, candidate)
		}
	}
	if len(matches) == 0 {
		// To turn off a plugin's check that we lack is to ask for what already holds.
		if strings.HasPrefix(name, "no-") && (strings.HasSuffix(name, "-check") || strings.Contains(name, "_")) {
			return unknownCheck
		}
		return name
	}
	shortest := slices.MinFunc(matches, func(a, b string) int { return len(a) - len(b) })
	if slices.ContainsFunc(matches, func(other string) bool { return !strings.HasPrefix(other, shortest) }) {
		return name
	}
	return shortest
}

func flagWords(name string) []string { return strings.Split(strings.ReplaceAll(name, "_", "-"), "-") }

// ReadRC applies a file that has one flag on each line. Blank lines and comments are skipped.
func (c *Config) ReadRC(name string, read ReadFile) error {
	text, err := read(name)
	if err != nil {
		return err
	}
	var args []string
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			args = append(args, line)
		}
	}
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	c.AddFlags(flags, func(other string) (string, error) {
		if path.Clean(other) == path.Clean(name) {
			return "", errors.New("the file includes itself")
		}
		return read(other)
	})
	flags.Bool("no-config", false, "")
	if err := c.Parse(flags, args); err != nil {
		// The cause is not wrapped: a missing file that this one names must not pass for this one's absence.
		return fmt.Errorf("%s: %s", name, err.Error())
	}
	return nil
}
