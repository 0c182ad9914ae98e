package style

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func reader(files map[string]string) ReadFile {
	return func(name string) (string, error) {
		text, ok := files[name]
		if !ok {
			return "", fs.ErrNotExist
		}
		return text, nil
	}
}

// changes lists the checks that are not as they are by default, as "+name" and "-name".
func changes(c *Config) string {
	var list []string
	for _, check := range all {
		if on := c.Enabled(check); on && check.Set != Default {
			list = append(list, "+"+check.Name)
		} else if !on && check.Set == Default {
			list = append(list, "-"+check.Name)
		}
	}
	return strings.Join(list, " ")
}

func TestRepoSettings(t *testing.T) {
	for _, c := range []struct {
		name, rc, rakefile string
		checks             string
		want               Config
	}{
		{
			name:   "abbreviations, comments and CRLF",
			rc:     "\ufeff# Why.\r\n--rel\r\n\r\n--no-legacy_facts\r\n--no-double-q\r\n--80\r\n--fail-on \r\n--log-format=%{line} %{check}\r\n",
			checks: "-double_quoted_strings +80chars -legacy_facts",
			want:   Config{Relative: true, FailOnWarnings: true, LogFormat: "%{line} %{check}"},
		},
		{
			name: "checks of plugins",
			rc:   "--no-strict_indent-check\n--no-parameter_documentation\n--no-wmf_styleguide\n--file_ensure-check\n--load=own.rb\n",
			want: Config{Notes: []string{"the checks in own.rb are written in Ruby, and were not run"}}, checks: "+file_ensure",
		},
		{
			name: "a Rakefile's forms",
			rakefile: `
require 'puppet-lint/tasks/puppet-lint'
PuppetLint.configuration.send('disable_140chars')
PuppetLint.configuration.send(:disable_class_parameter_defaults)
PuppetLint.configuration.disable_documentation
PuppetLint.configuration.relative = true
EXCLUDED = %w[pkg/**/*.pp].freeze
lint = PuppetLint.configuration
lint.top_scope_variables = ['site']
%w[hard_tabs file_mode].each { |check| lint.send("disable_#{check}") }
PuppetLint::RakeTask.new :lint do |config|
  config.disable_checks = ['variable_scope']
  config.ignore_paths = EXCLUDED
  config.ignore_paths += ['spec/**/*.pp']
  config.ignore_paths << 'a.pp'
  config.pattern = 'site/**/*.pp'
  config.fail_on_warnings = true
end
PuppetLint::RakeTask.new(:lint_fix) { |config| config.fix = true }`,
			checks: "-variable_scope -documentation -file_mode -140chars -hard_tabs",
			want: Config{
				Relative: true, FailOnWarnings: true, TopScopeVariables: []string{"site"},
				IgnorePaths: []string{"pkg/**/*.pp", "spec/**/*.pp", "a.pp"}, Patterns: []string{"site/**/*.pp"},
			},
		},
		{
			name: "what a Rakefile computes",
			rakefile: `PuppetLint.configuration.ignore_paths = File.readlines('skip')
PuppetLint.configuration.send('disable_140chars') if ENV['CI']
task(:strict) { PuppetLint.configuration.fail_on_warnings = true }
PuppetLint.configuration.fix = true`,
			want: Config{Notes: []string{
				"Rakefile:1: the setting ignore_paths for puppet-lint was not read: it is computed, conditional or unknown",
				"Rakefile:2: the setting disable_140chars for puppet-lint was not read: it is computed, conditional or unknown",
				"Rakefile:3: the setting fail_on_warnings for puppet-lint was not read: it is computed, conditional or unknown",
				"Rakefile:4: the setting fix for puppet-lint was not read: it is computed, conditional or unknown",
			}},
		},
		{
			name:     "a library's lint task",
			rakefile: "begin\n  require 'voxpupuli/test/rake'\nrescue LoadError\nend\n",
			want:     Config{Presets: []string{"voxpupuli/test/rake"}},
		},
	} {
		files := map[string]string{"Rakefile": c.rakefile}
		if c.rc != "" {
			files[RCFile] = c.rc
		}
		var got Config
		if found, err := got.ReadRepo(reader(files)); err != nil || !found {
			t.Errorf("%s: found is %t, with the error %v", c.name, found, err)
		}
		if diff := cmp.Diff(c.want, got, cmpopts.IgnoreUnexported(Config{})); diff != "" || changes(&got) != c.checks {
			t.Errorf("%s: the checks are %q, want %q\n%s", c.name, changes(&got), c.checks, diff)
		}
	}
}

func TestRefusedSettings(t *testing.T) {
	for rc, want := range map[string]string{
		"--no-d":                                "unknown flag: --no-d",
		"--error-level=fatal":                   "expected warning, error or all",
		"--config=../other.rc":                  "outside the repo",
		"--config=missing.rc":                   "does not exist",
		"--config=loop.rc":                      "includes itself",
		"--codeclimate-report-file=/tmp/report": "outside the repo",
	} {
		_, err := new(Config).ReadRepo(reader(map[string]string{RCFile: rc, "loop.rc": "--config=./" + RCFile}))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", rc, err, want)
		}
	}
}

func TestConfigured(t *testing.T) {
	if Configured(reader(map[string]string{"Rakefile": "require 'rspec'\n# PuppetLint is gone.\n"})) {
		t.Error("a Rakefile without puppet-lint counts")
	}
}

func TestIgnorePaths(t *testing.T) {
	config := Config{IgnorePaths: []string{"spec/**/*.pp", "modules/*", "./a.pp"}}
	for name, want := range map[string]bool{
		"spec/a.pp": true, "./spec/b/c.pp": true, "modules/a/manifests/init.pp": true, "a.pp": true, "site/a.pp": false,
	} {
		if config.Ignores(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
