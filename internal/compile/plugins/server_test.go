package plugins_test

import (
	"fmt"
	"strings"
	"testing"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/environment"
)

func TestNothingOfTheServerIsMadeUp(t *testing.T) {
	for _, body := range []string{
		"Puppet.version", "Puppet::PUPPETVERSION", "Puppet.version.split('.')[1]", "Puppet.version.to_f > 8.5",
		"Puppet::Util::Package.versioncmp(Puppet.version, '8.5.0')", "Gem::Version.new(Puppet.version) > Gem::Version.new('8.5')",
		"8.5 < Puppet.version.to_f", "8.1 == Puppet.version.to_f", "(8.0..8.5).cover?(Puppet.version.to_f)", "Puppet.version.to_f + 1",
		"Gem::Version.new('8.5') <= Gem::Version.new(Puppet.version)", "Gem::Version.new('8.5') == Gem::Version.new(Puppet.version)",
		"Gem::Requirement.new('> 8.5').satisfied_by?(Gem::Version.new(Puppet.version))", "Puppet.version.to_f.to_s",
		"case Puppet.version.to_f when 8.1 then 1 else 2 end", "[Puppet.version.to_f, 8.5].max", "Puppet.version.to_f != 8.1",
		"Puppet[:vardir]", "Puppet.settings[:certname]", "Facter.value(:fqdn)", "ENV['HOME']", "Socket.gethostname",
		"Puppet.version.strip", "Puppet.version.sub('8', '9')",
		"RUBY_VERSION", "RUBY_VERSION >= '3.1.3'", "Gem::Version.new(RUBY_VERSION) < Gem::Version.new('3.1.5')",
		"Time.at(0).hour", "java.lang.System.getProperty('user.dir')",
	} {
		t.Run(body, func(t *testing.T) { mustBeUnknown(t, withFunction(body, "")) })
	}
}

func TestWhatEveryServerHas(t *testing.T) {
	for body, want := range map[string]string{
		"RUBY_PLATFORM + ' ' + RUBY_ENGINE":                                               "java jruby",
		"Puppet[:strict].to_s":                                                            "error",
		"RUBY_VERSION >= '1.9' && RUBY_VERSION.to_f < 3.2":                                "true",
		"Gem::Version.new(RUBY_VERSION) >= Gem::Version.new('2.7')":                       "true",
		"[RUBY_VERSION.to_i, Puppet.version.to_i].join(' ')":                              "3 8",
		`Gem::Version.new(Puppet.version.sub(/ PE.*/, "").strip) > Gem::Version.new("4")`: "true",
		`Puppet.version.sub(/\..*/, "")`:                                                  "8",
		"Puppet.version.to_i":                                                             "8",
		"org.apache.commons.codec.digest.Crypt.crypt('secret'.to_java_bytes, '$1$salt')":  "$1$salt$ez2vlPGdaLYkJam5pWs/Y1",
	} {
		if result, got := compile(t, withFunction(body, "")); got == nil || value.Display(got) != want {
			t.Errorf("%s: got %v, error %v", body, got, result.Err)
		}
	}
}

// The values under Puppet 7 are those of Ruby 2.6.
func TestYAMLFollowsTheServersRuby(t *testing.T) {
	const document = `"a: &x\n- :b\nc: *x\n"`
	for body, want := range map[string]map[int]string{
		"YAML.load(" + document + ", 'f')":                          {7: `{"a"=>[:b], "c"=>[:b]}`},
		"YAML.load(" + document + ")":                               {7: `{"a"=>[:b], "c"=>[:b]}`, 8: "Psych::BadAlias"},
		"YAML.load('!ruby/regexp /a/')":                             {7: "/a/", 8: "Psych::DisallowedClass"},
		"YAML.load('')":                                             {7: "false", 8: "nil"},
		"YAML.safe_load(" + document + ", [Symbol], [], true, 'f')": {7: `{"a"=>[:b], "c"=>[:b]}`, 8: "ArgumentError"},
		"YAML.safe_load(" + document + ", [Symbol])":                {7: "Psych::BadAlias", 8: "ArgumentError"},
	} {
		for major, want := range want {
			tree := environmentOf(withFunction(body+".inspect\nrescue => e\ne.class.name", ""), files.Access{}).Tree
			result, got := compileWith(t, compiler.New(environment.New(tree, environment.Config{PuppetVersion: major}), compiler.Options{}))
			if got == nil || value.Display(got) != want {
				t.Errorf("%s under Puppet %d: got %v, error %v, want %s", body, major, got, result.Err, want)
			}
		}
	}
}

func TestFilteredFilesAreUnknown(t *testing.T) {
	const function = "modules/m/lib/puppet/functions/m/f.rb"
	for path, body := range map[string]string{
		"modules/m/files/key":  "File.read('modules/m/files/key')",
		"modules/m/lib/key.rb": "require 'key'; KEY",
		function:               "",
	} {
		origins := map[value.Digest]bool{}
		for _, ciphertext := range []string{"one", "two"} {
			repo := withFunction(body, "")
			repo[path] = "\x00GITCRYPT\x00" + ciphertext
			_, unknown := mustBeUnknown(t, repo)
			origins[unknown.Origin] = true
		}
		if len(origins) != 2 {
			t.Errorf("a change to %s does not change the result", path)
		}
	}
}

func TestAFileOfTheServerIsNamed(t *testing.T) {
	for _, body := range []string{"File.read(args[0])", "File.exist?(args[0]) ? 1 : 2", "YAML.load_file(args[0])", "Pathname.new(args[0]).read"} {
		_, unknown := mustBeUnknown(t, withFunction(body, "'/etc/site/a.yaml'"))
		if cause := unknown.Cause; !strings.Contains(cause.Why, "/etc/site/a.yaml") || cause.Flag != "--path-map /etc/site=DIR" || !strings.Contains(cause.Remedy, "--path-map") {
			t.Errorf("%s: %+v", body, cause)
		}
		_, unknown = mustBeUnknown(t, withFunction(body, "Sensitive('/etc/hunter2/a').unwrap"))
		if shown := fmt.Sprint(*unknown.Cause); strings.Contains(shown, "hunter2") {
			t.Errorf("%s: %s", body, shown)
		}
	}
}
