package puppetfile_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/project/puppetfile"
)

const example = `forge 'https://forge.example.com'
mod 'PuppetLabs/stdlib', '9.4.1'
mod 'acme-latest', :latest
mod 'acme/typed', type: 'forge', version: '1.0.0'
moduledir 'vendor/'
host = 'git.example.com'
%w[a b].each { |name| mod name, git: "https://#{host}/#{name}", tag: 'v1' }
mod 'data',
  :git => 'git@example.com:data', :branch => :control_branch,
  :default_branch => 'main', :install_path => ''
mod 'tracking', git: 'r', ref: 'develop', install_path: 'site'
mod 'pinned', type: 'git', source: 'r', version: '2098a17'
mod 'own', local: true
`

func TestParse(t *testing.T) {
	type pin = puppetfile.Pin
	want := []*puppetfile.Module{
		{Name: "stdlib", Line: 2, Dir: "modules", Pin: pin{Source: "forge", Origin: "PuppetLabs-stdlib", Version: "9.4.1"}},
		{Name: "latest", Line: 3, Dir: "modules", Pin: pin{Source: "forge", Origin: "acme-latest"}},
		{Name: "typed", Line: 4, Dir: "modules", Pin: pin{Source: "forge", Origin: "acme-typed", Version: "1.0.0"}},
		{Name: "a", Line: 7, Dir: "vendor", Pin: pin{Source: "git", Origin: "https://git.example.com/a", Version: "v1"}},
		{Name: "b", Line: 7, Dir: "vendor", Pin: pin{Source: "git", Origin: "https://git.example.com/b", Version: "v1"}},
		{Name: "data", Line: 8, Dir: ".", Pin: pin{Source: "git", Origin: "git@example.com:data", ControlBranch: true, DefaultBranch: "main"}},
		{Name: "tracking", Line: 11, Dir: "site", Pin: pin{Source: "git", Origin: "r", Version: "develop", Branch: true}},
		{Name: "pinned", Line: 12, Dir: "vendor", Pin: pin{Source: "git", Origin: "r", Version: "2098a17"}},
		{Name: "own", Line: 13, Dir: "vendor", Pin: pin{Source: "local"}},
	}
	for _, text := range []string{example, "\ufeff" + strings.ReplaceAll(example, "\n", "\r\n")} {
		file, err := puppetfile.Parse("Puppetfile", text)
		if diff := cmp.Diff(want, file.Modules); diff != "" || err != nil {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	var floating []string
	for _, module := range want {
		if module.Floats() {
			floating = append(floating, module.Name)
		}
	}
	if diff := cmp.Diff([]string{"latest", "data", "tracking"}, floating); diff != "" {
		t.Error(diff)
	}
}

func TestProblems(t *testing.T) {
	for line, want := range map[string]struct {
		message     string
		unsupported bool
	}{
		"mod 'other/first', '2.0.0'":                    {message: "declared on line 1"},
		"mod 'a/b', '>= 1.0'":                           {message: "no version"},
		"mod 'a/b', '1.02.0'":                           {message: "no version"},
		"mod 'a/b', '1.0.0-01'":                         {message: "no version"},
		"mod 'a/b', ':latest'":                          {message: "no version"},
		"mod 'a/b', :present":                           {message: "no version"},
		"mod 'a/b', ''":                                 {message: "no version"},
		"mod 'a/b', '1.0.0', install_path: 'x'":         {message: "not both"},
		"mod 'b', git: 'r', install_path: '/opt'":       {message: "within the environment"},
		"forge.cacheTtl '1d'":                           {message: "argument"},
		"mod 'a/b' if @librarian.basedir":               {unsupported: true},
		"mod 'b', '1.0.0'":                              {message: "needs its owner"},
		"mod 'a/b-c'":                                   {message: "must have the form"},
		"mod 'b', path: '../b'":                         {message: "no source"},
		"mod 'b', git: 'r', install_path: '../outside'": {message: "within the environment"},
		"mod 'a/b', ENV.fetch('V')":                     {unsupported: true},
		"mod 'a/b', ENV.to_h['V']":                      {unsupported: true},
		"mood 'a/b'":                                    {message: "mood"},
		"mod 'a/b', `hostname`":                         {unsupported: true},
	} {
		file, err := puppetfile.Parse("Puppetfile", "mod 'a/first'\n"+line)
		problem, ok := errors.AsType[*puppetfile.Error](err)
		if !ok || problem.Line != 2 || !strings.Contains(problem.Message, want.message) || problem.Unsupported != want.unsupported || file.Module("first") == nil {
			t.Errorf("%s gives %#v, want %+v after one module", line, err, want)
		}
	}
}

func TestEnvironmentIsEmpty(t *testing.T) {
	file, err := puppetfile.Parse("Puppetfile", `require 'yaml'
host = ENV['HOST'] || 'example.com'
mod 'a', git: "https://#{host}/a", tag: ENV.fetch('TAG', 'v1')
mod 'acme/b' if ENV.key?('HOST')`)
	if err != nil || len(file.Modules) != 1 {
		t.Fatal(file, err)
	}
	got := append([]string{file.Modules[0].Origin, file.Modules[0].Version}, file.Variables...)
	if diff := cmp.Diff([]string{"https://example.com/a", "v1", "HOST", "TAG"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestG10k(t *testing.T) {
	const text = `forge.baseUrl https://forge.example.com/api # ours
forge.cacheTtl 4h
mod 'acme/summed', '1.20.0-rc1+b.01', :sha256sum => 'abc'
mod 'acme/any', :present
mod 'linked',
  :git => 'r', :link => 'true',
  :ignore-unreachable => true, :fallback => 'next|main'
# mod 'old', :link => true
`
	type pin = puppetfile.Pin
	want := &puppetfile.File{
		Modules: []*puppetfile.Module{
			{Name: "summed", Line: 3, Dir: "modules", Pin: pin{Source: "forge", Origin: "acme-summed", Version: "1.20.0-rc1+b.01"}},
			{Name: "any", Line: 4, Dir: "modules", Pin: pin{Source: "forge", Origin: "acme-any"}},
			{Name: "linked", Line: 5, Dir: "modules", Pin: pin{Source: "git", Origin: "r", ControlBranch: true, DefaultBranch: "next|main"}},
		},
		G10k: []puppetfile.G10kFeature{
			{Line: 1, Name: "forge.baseUrl"}, {Line: 2, Name: "forge.cacheTtl"}, {Line: 3, Name: ":sha256sum"}, {Line: 6, Name: ":link"}, {Line: 7, Name: ":fallback"},
		},
	}
	for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		file, err := puppetfile.Parse("Puppetfile", text)
		if diff := cmp.Diff(want, file); diff != "" || err != nil {
			t.Errorf("%v\n%s", err, diff)
		}
	}
}

func TestEnvironmentName(t *testing.T) {
	file, err := puppetfile.ParseIn("staging", "Puppetfile", `mod 'a', git: 'r', branch: @librarian.environment_name
mod 'acme/b', '1.0.0' if @librarian.environment.name == 'production'`)
	if err != nil || len(file.Modules) != 1 || file.Modules[0].Version != "staging" || !file.ReadsEnvironmentName {
		t.Errorf("got %+v, %v", file, err)
	}
}

func TestRedact(t *testing.T) {
	if got := puppetfile.Redact("see https://ci:can@ry@example.com/a@b"); got != "see https://example.com/a@b" {
		t.Error(got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(example)
	f.Fuzz(func(t *testing.T, text string) {
		if file, _ := puppetfile.Parse("Puppetfile", text); file == nil {
			t.Error("there must always be a result")
		}
	})
}
