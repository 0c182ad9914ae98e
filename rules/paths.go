package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Purpose is what a file is for. It decides how an edit is compared, and whether catalogs can vouch for it.
type Purpose uint8

// The purposes.
const (
	Unknown Purpose = iota
	Documentation
	ToolSettings
	EnvironmentConf
	Puppetfile
	HieraConfig
	HieraData
	// Manifest is any Puppet code that a compile can load: classes, functions and type aliases.
	Manifest
	Template
	ServedFile
	RubyFunction
	Fact
	// Plugin is Ruby that agents run: types, providers and their libraries.
	Plugin
	ModuleMetadata
	// Task is also a plan or a script of a module.
	Task
	// ModuleOther is the rest of a module, which its code may read by name.
	ModuleOther
	// Tooling works outside Puppet: CI definitions, tests, scripts and OpenTofu code.
	Tooling
	// UnplacedData looks like Hiera data, though no hierarchy that is available names it.
	UnplacedData
)

// Audience is whose data a level of the hierarchy holds.
type Audience uint8

// The audiences, from narrow to wide.
const (
	OneNode Audience = iota + 1
	Group
	EveryNode
)

// Place is where a file lies in one revision.
type Place struct {
	Path string
	// Purpose is set if the settings, environment.conf or a hiera.yaml give this very path one.
	// Manifest then means a main manifest.
	Purpose Purpose
	// Level and Audience describe the widest level of the hierarchy that can name the file.
	Level    string
	Audience Audience
	// Location is the path of that level which names it, if the level has several.
	Location string
	// PerEnvironment says that a path which every node reads has the environment's name in it.
	PerEnvironment bool
	// Module is the module that holds the file, and InModule its path there.
	Module, InModule string
	// InEnvironment is its path in the environment's folder, if it lies there.
	InEnvironment string
}

// Class is what the path rules say about a file.
type Class struct {
	Level   Level
	Purpose Purpose
	Reason  string
}

// Placed reports whether the purpose is known from the layout, rather than guessed from the name.
func (c Class) Placed() bool {
	return c.Purpose != Unknown && c.Purpose != Tooling && c.Purpose != UnplacedData
}

// Classify applies the path rules.
func Classify(p Place) Class {
	switch p.Purpose {
	case ToolSettings:
		return Class{LevelDanger, p.Purpose, "the settings of this tool, which decide what it reports"}
	case EnvironmentConf:
		return Class{LevelDanger, p.Purpose, "environment.conf, which decides what code every node loads"}
	case HieraConfig:
		return Class{LevelDanger, p.Purpose, "the Hiera hierarchy, which decides what data every node gets"}
	case Manifest:
		return Class{LevelDanger, p.Purpose, "a main manifest, which every node evaluates"}
	case Puppetfile:
		return Class{LevelWarning, p.Purpose, "the Puppetfile, which picks the modules and their versions"}
	case ServedFile:
		return Class{LevelWarning, p.Purpose, "a file in a mount of the file server"}
	case HieraData:
		return classifyData(p)
	}
	if p.Module != "" {
		return classifyInModule(p)
	}
	for _, rule := range environmentRules {
		if rule.matches(p.InEnvironment) {
			return rule.class
		}
	}
	for _, rule := range repoRules {
		if rule.matches(p.Path) {
			return rule.class
		}
	}
	return Class{LevelWarning, Unknown, "a file of unknown purpose"}
}

func classifyData(p Place) Class {
	level := fmt.Sprintf(" (level %q)", p.Level)
	if p.Location != "" {
		level = fmt.Sprintf(" (level %q, path %q)", p.Level, p.Location)
	}
	switch p.Audience {
	case OneNode:
		return Class{LevelLimited, HieraData, "data of one node" + level}
	case Group:
		return Class{LevelWarning, HieraData, "data of a group of nodes" + level}
	case EveryNode:
		if p.PerEnvironment {
			return Class{LevelDanger, HieraData, "data that every node of an environment reads" + level}
		}
		return Class{LevelDanger, HieraData, "data that every node reads" + level}
	}
	return Class{LevelWarning, HieraData, "data of module " + p.Module}
}

func classifyInModule(p Place) Class {
	for _, rule := range moduleRules {
		class := rule.class
		if rule.matches(p.InModule) {
			class.Reason += " of module " + p.Module
			return class
		}
	}
	return Class{LevelWarning, ModuleOther, "a file of module " + p.Module}
}

type pathRule struct {
	patterns []string
	class    Class
}

func (r pathRule) matches(name string) bool {
	return slices.ContainsFunc(r.patterns, func(pattern string) bool {
		if base, anywhere := strings.CutPrefix(pattern, "**/"); anywhere && !strings.Contains(base, "/") {
			return doublestar.MatchUnvalidated(base, path.Base(name))
		}
		return doublestar.MatchUnvalidated(pattern, name)
	})
}

// Plain .txt is not here: it is as often a list that a script reads.
var documentation = []string{
	"**/*.{md,markdown,rst,adoc,asciidoc,rdoc}",
	"**/{README,LICENSE,LICENCE,COPYING,NOTICE,AUTHORS,CONTRIBUTORS,MAINTAINERS,CHANGELOG,CHANGES,HISTORY,TODO}{,.txt}",
	"{doc,docs}/**/*.{txt,html,css,pdf,png,jpg,jpeg,gif,svg,webp,drawio,dot}",
}

var editorFiles = []string{"**/{.editorconfig,.mailmap,.gitignore,.git-blame-ignore-revs}", "{.vscode,.idea}/**"}

var toolFiles = []string{"**/{.fixtures.yml,.sync.yml,.rubocop*.yml,.puppet-lint.rc,.rspec,.yamllint*,.pdkignore,.ruby-version,tox.ini,CODEOWNERS,renovate.json}"}

var dataFiles = []string{"**/{data,hieradata*,hiera}/**/*.{yaml,yml,eyaml,json}"}

var placeholders = []string{"**/{.gitkeep,.keep}"}

// The first rule that matches applies.
var moduleRules = []pathRule{
	{[]string{"files/**"}, Class{LevelWarning, ServedFile, "a served file"}},
	{[]string{"templates/**"}, Class{LevelWarning, Template, "a template"}},
	{[]string{"{manifests,functions,types}/**/*.pp"}, Class{LevelWarning, Manifest, "Puppet code"}},
	{[]string{"hiera.yaml"}, Class{LevelWarning, HieraConfig, "the Hiera hierarchy"}},
	{[]string{"metadata.json"}, Class{LevelWarning, ModuleMetadata, "the metadata"}},
	{[]string{"lib/puppet/{functions,parser/functions}/**/*.rb"}, Class{LevelWarning, RubyFunction, "a Ruby function"}},
	{[]string{"lib/facter/**", "facts.d/**"}, Class{LevelWarning, Fact, "a custom fact"}},
	{[]string{"lib/puppet/type/**"}, Class{LevelWarning, Plugin, "a resource type"}},
	{[]string{"lib/puppet/provider/**"}, Class{LevelWarning, Plugin, "a provider"}},
	{[]string{"lib/**"}, Class{LevelWarning, Plugin, "a plugin"}},
	{[]string{"{tasks,plans,scripts}/**"}, Class{LevelWarning, Task, "a task, plan or script"}},
	{documentation, Class{LevelSafe, Documentation, "documentation"}},
	{slices.Concat(editorFiles, placeholders), Class{LevelSafe, Documentation, "a file for git or editors"}},
	{slices.Concat([]string{"{spec,tests,test,examples,.github}/**", "{Rakefile,Gemfile,Gemfile.lock,Dockerfile,Vagrantfile}"}, toolFiles), Class{LevelWarning, Tooling, "a test or tool"}},
	{dataFiles, Class{LevelWarning, UnplacedData, "data"}},
}

var environmentRules = []pathRule{
	{[]string{"{functions,types}/**/*.pp"}, Class{LevelWarning, Manifest, "Puppet code of the environment"}},
	{[]string{"lib/puppet/{functions,parser/functions}/**/*.rb"}, Class{LevelWarning, RubyFunction, "a Ruby function of the environment"}},
}

var repoRules = []pathRule{
	// A module may lie on a module path that only the server knows.
	{[]string{"**/{files,templates}/**"}, Class{LevelWarning, Unknown, "a file that may be served or rendered, though it is not on the module path"}},
	{documentation, Class{LevelSafe, Documentation, "documentation"}},
	{slices.Concat(editorFiles, placeholders), Class{LevelSafe, Documentation, "a file for git or editors, which Puppet does not read"}},
	{[]string{"**/*.{tf,tofu,tfvars,tfstate}{,.json}", "**/.terraform.lock.hcl", "**/terragrunt.hcl"}, Class{LevelWarning, Tooling, "OpenTofu code"}},
	{[]string{
		"{.github,.gitlab,.circleci,.buildkite,.forgejo,.gitea,.woodpecker,.ci,ci}/**",
		"**/{.gitlab-ci,.travis,.drone,.woodpecker,azure-pipelines,bitbucket-pipelines,.pre-commit-config}.{yml,yaml}", "**/Jenkinsfile*",
	}, Class{LevelWarning, Tooling, "a CI definition"}},
	{[]string{"{scripts,bin,tools,hooks}/**", "**/*.{sh,bash,py,ps1}", "**/{Rakefile,Makefile,Gemfile,Gemfile.lock}"},
		Class{LevelWarning, Tooling, "a script that CI or the server may run"}},
	{[]string{".gitmodules"}, Class{LevelWarning, Unknown, "the list of git submodules"}},
	{[]string{"**/spec/**"}, Class{LevelWarning, Tooling, "a test that CI may run"}},
	{[]string{"**/hiera*.{yaml,yml}"}, Class{LevelDanger, Unknown, "a Hiera hierarchy that the server may use"}},
	{dataFiles, Class{LevelWarning, UnplacedData, "data, but no hierarchy here names it"}},
	{toolFiles, Class{LevelWarning, Tooling, "the settings of a development tool"}},
}
