package settings_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/settings"
	"puppet-impact/rules"
)

const everySetting = `version: 1
puppet_version: 7.23
environment: staging
environment_dir: .
global_hiera: config/hiera.yaml
basemodulepath: ../shared
facts: spec/facts/
enc_answers: spec/enc
path_map:
  /etc/puppetlabs/puppet/hieradata/: hieradata
file_mounts: {files: files}
stubs:
  functions: {dns_a: [192.0.2.1]}
  keys: {"db::password": canary}
rules:
  hiera/*: note
  hiera/unused-key: off
ignore_paths: [legacy, "**/*.old.pp"]
ignore_changes:
  - {type: File, title: /etc/motd*, parameter: content}
`

func TestSettings(t *testing.T) {
	want := &settings.Settings{
		File: "puppet/.puppet-impact.yaml", PuppetVersion: settings.PuppetVersion{Major: 7, Minor: 23, HasMinor: true},
		Environment: "staging", EnvironmentDir: "puppet", GlobalHiera: "puppet/config/hiera.yaml",
		BaseModulePath: []string{"shared"}, Facts: "puppet/spec/facts", ENCAnswers: "puppet/spec/enc",
		PathMap:       []files.Mount{{From: "/etc/puppetlabs/puppet/hieradata", To: "puppet/hieradata"}},
		FileMounts:    map[string]string{"files": "puppet/files"},
		Severities:    []settings.SeverityOverride{{"hiera/*", rules.Note, 16}, {"hiera/unused-key", rules.Off, 17}},
		IgnorePaths:   []string{"puppet/legacy", "puppet/**/*.old.pp"},
		IgnoreChanges: []settings.IgnoredChange{{Type: "File", Title: "/etc/motd*", Parameter: "content"}},
	}
	for _, text := range []string{everySetting, "\ufeff" + strings.ReplaceAll(everySetting, "\n", "\r\n")} {
		got, err := settings.Parse(want.File, text)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(settings.Settings{}, "FunctionStubs", "KeyStubs"), cmpopts.IgnoreUnexported(settings.Settings{})); diff != "" {
			t.Error(diff)
		}
		if !value.Eql(got.FunctionStubs["dns_a"], value.Strings([]string{"192.0.2.1"})) || !value.HasSecret(got.KeyStubs["db::password"]) {
			t.Errorf("the stubs are %v and %v", got.FunctionStubs, got.KeyStubs)
		}
	}
	for id, severity := range map[string]rules.Severity{"hiera/unused-key": rules.Off, "hiera/other": rules.Note, "undef/other": rules.Error} {
		if got := want.SeverityOf(id, rules.Error); got != severity {
			t.Errorf("%s has severity %s, want %s", id, got, severity)
		}
	}
	if !want.Ignores("puppet/legacy/a/b.pp") || !want.Ignores("puppet/a/b.old.pp") || want.Ignores("puppet/legacy2/b.pp") {
		t.Error("a pattern covers what it matches and what is below that, and no more")
	}
	if err := want.CheckRules([]string{"hiera/unused-keys"}); err == nil || !strings.Contains(err.Error(), `:17: unknown rule "hiera/unused-key"; did you mean`) {
		t.Errorf("got %v", err)
	}
}

func TestEmptySettings(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n", "---\n", "stubs:\nrules:\n"} {
		if got, err := settings.Parse("s", text); err != nil || !cmp.Equal(got, &settings.Settings{File: "s"}, cmpopts.IgnoreUnexported(settings.Settings{})) {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\npupet_version: 7":    `s:2: unknown setting "pupet_version"; did you mean "puppet_version"?`,
		"enc: ./classify":                 `unknown setting "enc"`,
		"novel: 1\nversion: 2":            "s:2: this program reads version 1",
		"puppet_version: 6":               "7 or 8",
		"facts: a\nfacts: b":              "set twice",
		"facts:a":                         "space after the colon",
		"facts: [a, b]":                   "expected a word or a path",
		"facts: /etc":                     "not a path within the repo",
		"global_hiera: ../hiera.yaml":     "not a path within the repo",
		`facts: 'a\b'`:                    "forward slashes",
		"path_map: {/etc/keys: /root}":    "not a path within the repo",
		"path_map: {data: hieradata}":     "absolute path on the server",
		"rules: {undef/x: fatal}":         "error, warning, note or off",
		"ignore_changes: [{}]":            "hide every change",
		"ignore_changes: [{titel: /etc}]": `did you mean "title"?`,
		"ignore_paths: ['[a']":            "not a valid pattern",
		"facts: [":                        "fix the YAML",
	} {
		if _, err := settings.Parse("s", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(everySetting)
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := settings.Parse("s", text); err == nil && (!files.InRepo(s.Facts) || strings.HasPrefix(s.Facts, "../")) {
			t.Errorf("the facts are outside the repo: %s", s.Facts)
		}
	})
}
